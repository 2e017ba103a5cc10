import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from zipfile import ZipFile

import music21
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from melseg.core.context import Key, Metre, Tempo
from melseg.core.errors import ReadError
from melseg.core.part import Mark
from melseg.io import musicxml
from melseg.io.line import to_melody
from melseg.io.mei import read_scores
from melseg.io.music21_objects import from_music21
from melseg.io.score import NotMusicError, ReadOptions
from tests.io.musicxml.builders import rows


def note(name, extra="", dur=4):
    return f'<note pname="{name}" oct="4" dur="{dur}" {extra}/>'


def bar(notes, signs="", extra=""):
    return f'<measure {extra}><staff n="1"><layer>{notes}</layer></staff>{signs}</measure>'


def mei(*movements, key="0"):
    opening = (
        f'<scoreDef><staffGrp><staffDef n="1"><label>Voice</label><keySig sig="{key}"/>'
        '<meterSig count="2" unit="4"/></staffDef></staffGrp></scoreDef>'
    )
    body = "".join(
        f"<mdiv><score>{opening}<section>{bars}</section></score></mdiv>" for bars in movements
    )
    return f'<mei xmlns="{music21.mei.base.MEI_NS[1:-1]}"><music><body>{body}</body></music></mei>'


def read(text, **options):
    return list(read_scores(text.encode(), ReadOptions(**options)))


def test_notes_phrases_and_fermatas():
    first = bar(note("c", 'xml:id="1"') + note("d", 'tie="i"'), '<fermata startid="#1"/>')
    second = bar(note("d", 'tie="t"') + note("e", 'xml:id="2"'), '<phrase startid="#2"/>')
    third = bar(note("f") + note("g", 'fermata="above"'), '<phrase staff="1" tstamp="2"/>')
    (score,) = read(mei(first + second + third))
    melody, (annotation,) = to_melody(score)
    assert rows(melody) == [(0, 1, 60), (1, 2, 62), (3, 1, 64), (4, 1, 65), (5, 1, 67)]
    assert melody.marks.tolist() == [Mark.FERMATA, 0, 0, 0, Mark.FERMATA]
    assert annotation.boundaries == [2, 4]
    assert (melody.part, melody.metre, melody.key) == ("Voice", (Metre.of(2, 4),), (Key(0, 0),))


def test_endings_are_read_and_can_be_unfolded():
    first = bar(note("d", dur=2), extra='right="rptend"')
    second = bar(note("e", dur=2))
    text = mei(
        f'{bar(note("c", dur=2))}<ending n="1">{first}</ending><ending n="2">{second}</ending>'
    )
    assert read(text)[0].parts[0].pitch.tolist() == [60, 62, 64]
    assert read(text, unfold=True)[0].parts[0].pitch.tolist() == [60, 62, 60, 64]


def test_editorial_markup_and_long_rests():
    edited = f"<choice><sic>{note('c')}</sic><corr>{note('d')}</corr></choice>"
    text = mei(bar('<multiRest num="3"/>') + bar(f"{edited}<supplied>{note('e')}</supplied>"))
    assert rows(read(text)[0].parts[0]) == [(6, 1, 62), (7, 1, 64)]


def test_accidentals_are_implied_where_the_file_never_states_them():
    bars = bar(note("f") + note("c", 'accid="s" tie="i"')) + bar(note("c", 'tie="t"') + note("c"))
    assert read(mei(bars, key="1s"))[0].parts[0].pitch.tolist() == [66, 61, 60]


def test_a_bad_movement_does_not_stop_the_others():
    bad, good = read(mei(bar("<mRpt/>", extra='n="7"'), bar(note("c"))))
    assert str(bad).startswith("movement 1, bar 7: <mRpt>")
    assert (good.id, len(good.parts[0])) == ("2", 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (mei(bar(f"{note('c')}<unknown>{note('d')}</unknown>")), "only 1 of 2 notes"),
        (mei(bar('<note pname="c" oct="4"/>')), "no dur"),
        (mei(bar(note("c", dur=3))), "cannot be read"),
        ('<!DOCTYPE mei [<!ENTITY a "b">]>' + mei(bar(note("c"))), "entities"),
        (mei(), "no <score>"),
        (mei(bar('<unknown><rest dur="4"/></unknown>')), "only 0 of 1 rests"),
        (mei(f"<unknown>{bar('')}</unknown>"), "only 0 of 1 bars"),
        (mei(bar('<note dur="4" loc="2"/>', extra='n="3"')), "bar 3: a <note> has no pname"),
        (mei(bar(note("c", 'accid="koron"'))), 'accid="koron"'),
        (mei(bar(note("c", 'tuplet="i1"'))), "no num and numbase"),
        (mei(bar(note("c"), '<tupletSpan num="3" tstamp="1"/>')), "does not name its notes"),
        (mei('<measure n="2" copyof="#a"/>'), "bar 2: <measure> abbreviates"),
        (mei(bar('<multiRest num="99999"/>')), "more than 10,000 bars of rest"),
        ("<mei><music><mdiv><parts/></mdiv></music></mei>", "separate <parts>"),
    ],
    ids=range(14),
)
def test_notes_are_never_lost_in_silence(text, message):
    with pytest.raises(ReadError, match=message):
        read(text)


def test_other_xml_is_not_music():
    with pytest.raises(NotMusicError):
        read("<svg/>")


@pytest.mark.parametrize("name", ["test_file.mei", "notes_in_utf16.mei"])
def test_rewriting_changes_no_note_that_music21_reads_itself(name):
    path = Path(music21.__file__).parent / "mei" / "test" / name
    (score,) = read_scores(path.read_bytes(), ReadOptions())
    stream = music21.converter.parse(path, forceSource=True, storePickle=False)
    (direct,) = from_music21(stream, ReadOptions())
    assert list(map(rows, score.parts)) == list(map(rows, direct.parts))


def part_of(bars, **layout):
    return read(mei(bars, **layout))[0].parts[0]


def holding(name, inside, extra=""):
    return note(name, extra).replace("/>", f">{inside}</note>")


def times(part):
    return [pytest.approx(row[:2], abs=1e-5) for row in rows(part)]


def test_lengths_from_dots_defaults_and_the_note_before():
    bare = '<note pname="e"/>'
    chord = f'<chord dur="4">{bare}{note("g", dur=2)}</chord>'
    defaults = '<scoreDef dur.default="8" oct.default="5"/>'
    bars = bar(bare + holding("c", "<dot/>")) + bar(note("d", 'dots="1"') + bare) + bar(chord)
    assert rows(part_of(defaults + bars)) == [
        *((0, 0.5, 76), (0.5, 1.5, 60), (2, 1.5, 62), (3.5, 1, 64)),
        *((4.5, 1, 76), (4.5, 2, 67)),
    ]


@pytest.mark.parametrize("span", ['startid="#a" endid="#c"', 'plist="#a #b #c"'])
def test_a_tuplet_span_crosses_a_bar_line(span):
    a, b, c = (note(name, f'xml:id="{name}"') for name in "abc")
    bars = bar(a + b, f'<tupletSpan num="3" numbase="2" {span}/>') + bar(c + note("d"))
    assert times(part_of(bars)) == [(0, 2 / 3), (2 / 3, 2 / 3), (4 / 3, 2 / 3), (2, 1)]


def test_a_tremolo_shares_its_length():
    tremolo = f"<fTrem>{note('c', dur=2)}{note('e', dur=2)}</fTrem>"
    assert rows(part_of(bar(tremolo))) == [(0, 1, 60), (1, 1, 64)]


def test_pulses_stand_in_for_a_missing_ratio():
    notes = note("c", 'dur.ppq="2"') * 3
    bars = '<scoreDef ppq="3"/>' + bar(f"<tuplet>{notes}</tuplet>")
    assert part_of(bars).duration.tolist() == pytest.approx([2 / 3] * 3)


def test_an_accidental_holds_for_later_notes_in_every_layer():
    upper, lower = note("f") + note("f"), note("f", dur=8) + note("f", 'accid="s"', 8)
    part = part_of(bar(f"{upper}</layer><layer>{lower}") + bar(note("f")))
    assert part.pitch.tolist() == [65, 65, 66, 66, 65]


def test_the_key_holds_in_a_file_that_states_some_sounds():
    flat = holding("b", '<accid accid.ges="f"/>')
    part = part_of(bar(note("f") + flat + note("c", 'accid="s"') + note("c")), key="1s")
    assert (part.pitch.tolist(), part.spelling.tolist()) == ([66, 70, 61, 60], [6, -2, 7, 0])


def test_an_unusual_key_signature():
    key = '<keySig><keyAccid pname="g" accid="s"/></keySig>'
    assert part_of(bar(note("g") + key + note("g") + note("f"))).pitch.tolist() == [67, 68, 65]


@pytest.mark.parametrize(
    ("move", "sound", "pitch", "spelling"),
    [
        ('trans.semi="-2" trans.diat="-1"', "", 58, -2),
        ('trans.semi="-2" trans.diat="-1"', 'pname.ges="b" accid.ges="f" oct.ges="3"', 58, -2),
        ('trans.semi="-2"', 'oct.ges="5"', 70, -2),
        ('trans.semi="-12"', 'oct.ges="3"', 48, 0),
        ("", 'accid="1qs"', 60.5, 0),
    ],
)
def test_sounding_pitch(move, sound, pitch, spelling):
    (score,) = read(mei(f'<staffDef n="1" {move}/>' + bar(note("c", sound))))
    assert (score.parts[0].pitch[0], score.parts[0].spelling[0]) == (pitch, spelling)
    assert score.key == (Key(0, spelling),)


def test_an_octave_line_shifts_notes_once():
    line = '<octave staff="1" tstamp="2" tstamp2="1m+1" dis="8" dis.place="above"/>'
    for extra in ("", 'oct.ges="5"'):
        bars = bar(note("c") + note("d", extra), line) + bar(note("e", extra) + note("f"))
        assert part_of(bars).pitch.tolist() == [60, 74, 76, 65]


def test_drums_take_time_but_give_no_notes():
    drum = '<clef shape="perc"/><note dur="4" loc="4"/><clef shape="G"/>'
    assert rows(part_of(bar(drum + note("c")))) == [(1, 1, 60)]


def test_pickup_and_changes_of_metre_key_and_tempo():
    change = '<scoreDef meter.count="2+1" meter.unit="8" keysig="3f" key.mode="minor"/>'
    pickup = bar(note("c"), '<tempo midi.bpm="90"/>', 'n="0"')
    last = bar(note("e", 'dots="1"'), '<tempo tstamp="1" mm="40" mm.unit="4" mm.dots="1"/>')
    (score,) = read(mei(pickup + bar("<mRest/>") + change + last))
    assert rows(score.parts[0]) == [(0, 1, 60), (3, 1.5, 63)]
    assert score.metre == (Metre.of(2, 4, pickup=1), Metre(3, 3, 1.5, 3, 8, 2))
    assert score.key == (Key(0, 0), Key(3, -3, 0, "minor"))
    assert score.tempo == (Tempo(0, 90), Tempo(3, 60))


def test_signatures_after_the_last_note_change_nothing():
    bars = bar(note("c", dur=2) + '<meterSig count="3" unit="4"/>')
    (score,) = read(mei(bars + '<scoreDef key.sig="2s" midi.bpm="60"/>'))
    assert (score.metre, score.key, score.tempo) == ((Metre.of(2, 4),), (Key(0, 0),), ())


def test_staves_share_their_bar_lines():
    def lower(notes):
        return f'<staff n="2"><layer>{notes}</layer></staff>'

    bars = bar(note("c"), lower("<mRest/>")) + bar(note("d", dur=2)) + bar("", lower(note("e")))
    assert list(map(rows, read(mei(bars))[0].parts)) == [[(0, 1, 60), (1, 2, 62)], [(3, 1, 64)]]


@pytest.mark.parametrize(
    ("first", "last", "signs"),
    [
        ('slur="i1"', 'slur="t1"', ""),
        ('xml:id="a"', 'xml:id="b"', '<slur startid="#a" endid="#b"/>'),
        ("", "", '<slur staff="1" tstamp="2" tstamp2="1m+1"/>'),
    ],
)
def test_three_ways_to_write_a_slur(first, last, signs):
    part = part_of(bar(note("c") + note("d", first), signs) + bar(note("e", last) + note("f")))
    assert part.marks.tolist() == [0, Mark.SLUR_START, Mark.SLUR_STOP, 0]


def test_a_tie_on_one_note_of_a_chord_keeps_its_accidental():
    def chord(extra):
        return f'<chord dur="2">{note("c", extra, 2)}{note("e", dur=2)}</chord>'

    first = bar(chord('xml:id="a" accid="s"'), '<tie startid="#a" endid="#b"/>')
    assert rows(part_of(first + bar(chord('xml:id="b"')))) == [(0, 2, 64), (0, 4, 61), (2, 2, 64)]


def test_articulations_pauses_and_dynamics():
    first = note("c", 'artic="ten-stacc"') + holding("d", '<artic artic="marc"/>')
    signs = '<breath tstamp="1.5"/><dynam tstamp="2">p</dynam>'
    part = part_of(bar(first, signs) + bar(note("e") + '<rest dur="4" fermata="above"/>'))
    light = Mark.TENUTO | Mark.STACCATO | Mark.BREATH
    assert part.marks.tolist() == [light, Mark.ACCENT, Mark.FERMATA]
    assert part.velocity.tolist() == [80, 49, 49]


def test_the_first_verse_also_under_a_grace_note():
    verses = '<verse n="1"><syl wordpos="i">A</syl></verse><verse n="2"><syl>No</syl></verse>'
    grace = holding("d", '<syl wordpos="m" con="d">ma</syl>', 'grace="acc"')
    last = holding("f", '<verse><syl wordpos="t">zing</syl></verse>')
    part = part_of(bar(holding("c", verses) + grace + note("e")) + bar(last + note("g", 'syl="O"')))
    assert list(part.lyrics) == ["A-", "ma-", "zing", "O"]


def test_an_ossia_leaves_the_main_staff():
    other = f"<oStaff><layer>{note('d')}</layer></oStaff>"
    text = bar(note("c")).replace("<staff", f"<ossia>{other}<staff")
    assert rows(part_of(text.replace("</staff>", "</staff></ossia>"))) == [(0, 1, 60)]


def test_music21_is_not_imported():
    code = (
        "import sys, melseg.io.mei as mei; from melseg.io.score import ReadOptions;"
        "list(mei.read_scores(sys.stdin.buffer.read(), ReadOptions()));"
        "sys.exit('music21' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], input=mei(bar(note("c"))).encode(), check=True)


_EVENTS = st.tuples(st.sampled_from("cdefgabr"), st.sampled_from([1, 4, 16]), st.integers(0, 2))
_GROUPS = st.tuples(
    st.sampled_from([(1, 1), (3, 2), (5, 4), (7, 8)]),
    st.sampled_from(["beam", "supplied", "unclear"]),
    st.lists(_EVENTS, min_size=1, max_size=4),
)


@seed(1)
@settings(max_examples=60, deadline=None)
@given(st.lists(st.lists(_GROUPS, min_size=1, max_size=3), min_size=1, max_size=4))
def test_any_rhythm_agrees_with_exact_fractions(bars):
    text, expected, time = "", [], Fraction(0)
    for groups in bars:
        layer = ""
        for (num, base), wrapper, events in groups:
            layer += f'<tuplet num="{num}" numbase="{base}"><{wrapper}>'
            for name, dur, dots in events:
                length = Fraction(4 * base, dur * num) * (2 - Fraction(1, 2**dots))
                if name == "r":
                    layer += f'<rest dur="{dur}" dots="{dots}"/>'
                else:
                    layer += note(name, f'dots="{dots}"', dur)
                    expected += [time, length, 60 + "c d ef g a b".index(name)]
                time += length
            layer += f"</{wrapper}></tuplet>"
        text += bar(layer)
    (score,) = read(mei(text))
    found = [value for row in rows(score.parts[0]) for value in row]
    assert [*found, score.end] == pytest.approx(list(map(float, [*expected, time])), abs=1e-5)


@pytest.mark.parametrize("name", ["01a", "03aa", "21d", "23a", "23d", "24a", "33b", "33d", "72a"])
def test_a_conversion_by_verovio_has_the_notes_of_its_musicxml(shared, name):
    import verovio

    with ZipFile(shared("data/musicxml-testsuite.zip")) as suite:
        data = suite.read(next(n for n in suite.namelist() if Path(n).name.startswith(f"{name}-")))
    toolkit = verovio.toolkit()
    toolkit.loadData(data.decode())
    scores = read(toolkit.getMEI())[0], next(musicxml.read_scores(data, ReadOptions()))
    ours, original = (sorted(row for part in s.parts for row in rows(part)) for s in scores)
    assert ours
    assert ours == original
