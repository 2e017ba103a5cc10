"""Files that once lost notes in silence or reached a detector with impossible values."""

import gzip
import json
import struct
from zipfile import ZipFile

import pytest

import melseg
from melseg.io import archive, limits, table, xml_tree
from melseg.io.abc import book
from melseg.io.midi import chunks
from tests.io.abc_corpus import CORPUS
from tests.io.test_reading import zipped

END = "00ff2f00"
C, D = "00903c40 60803c00", "00903e40 60803e00"
HEADER = "onset,duration,pitch\n"


def midi(*tracks, length=None):
    bodies = [bytes.fromhex(track + END) for track in tracks]
    heads = [b"MTrk" + struct.pack(">I", length or len(body)) for body in bodies]
    header = b"MThd" + struct.pack(">IHHH", 6, 1, len(tracks), 96)
    return header + b"".join(head + body for head, body in zip(heads, bodies, strict=True))


def musicxml(octave=4, duration=1, parts=1):
    note = f"<pitch><step>C</step><octave>{octave}</octave></pitch><duration>{duration}</duration>"
    bar = f"<measure><attributes><divisions>1</divisions></attributes><note>{note}</note></measure>"
    return f"<score-partwise>{f'<part>{bar}</part>' * parts}</score-partwise>"


def short(value):
    return "file" if not isinstance(value, str) or len(value) > 40 else None


@pytest.fixture
def saved(tmp_path):
    def save(content, name="tune"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    ("content", "pitches"),
    [
        (midi(C + END + D), [[60, 62]]),
        (midi(C + D, length=8), [[60, 62]]),
        (midi(C + D, length=19), [[60, 62]]),
        ("<!-- made from <mei> -->" + musicxml(), [[60]]),
        ("**kern\n4c\n*-\n\x1a", [[60]]),
        ("T:a\nK:C\nCD|\n\nT:b\nK:G\nFG|\n", [[60, 62], [66, 67]]),
        ("T:a\nK:C\nCD|\n\nX:2\nK:G\nFG|\n", [[60, 62], [66, 67]]),
        ("X:1\nK:C\n\u201cAm\u201dC c\u2019|\n", [[60, 84]]),
        ("K: G major\n" + HEADER + "0,1,60\n", [[60]]),
        (HEADER + "0,1,60\n" + HEADER + "1,1,62\n", [[60, 62]]),
        (HEADER + "0,1,60\n1,1e-300,62\n", [[60]]),
    ],
    ids=short,
)
def test_every_note_is_read(saved, content, pitches):
    assert [melody.pitch.tolist() for melody in melseg.read_all(saved(content))] == pitches


@pytest.mark.parametrize(
    ("track", "durations"),
    [
        ("00903c40 60903e40 10803c00 50803e00", [1, 1]),
        ("00b0407f 00903c40 30803c00 30903e40 60803e00 60b04000", [0.5, 1]),
        ("00903c40 60903e40 60803e00 00904040 60b04000", [1, 1, 1]),
    ],
    ids=["legato", "pedal", "never released"],
)
def test_where_played_notes_end(saved, track, durations):
    assert melseg.read(saved(midi(track))).duration.tolist() == durations


@pytest.mark.parametrize(
    "content", [midi(C), midi(C + D), musicxml(), "**kern\n4c\n4d\n*-"], ids=short
)
def test_one_or_two_notes_are_one_segment(run, saved, content):
    result = run("segment", saved(content), "-f", "jsonl")
    assert (result.status, len(json.loads(result.out)["segments"])) == (0, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("X:1\nT:a\nCDE|\nK:G\nFGA|\n", "line 3: there is music before the K: line"),
        ("X:1\nK:C\nC G2,|\n", "line 3: the sign , must stand next to"),
        ("X:1\nK:C\nC ^ F|\n", r"line 3: the sign \^ must stand next to"),
        (HEADER + "0,1,60\n1,1,62\n" + HEADER + "0,1,67\n", "line 5: time starts again"),
        ("onset,duration,pitch,velocity\n0,1,60,999\n", "line 2: velocity '999'"),
        (HEADER + "0,1,C" + "#" * 400 + "4\n", "impossible pitch"),
        ("**kern\n4c\n4" + "c" * 40 + "\n*-", "note 1 quarter notes into part 1 has an impossible"),
        ("KEY[A 04 G 4/4]\nMEL[" + "-" * 40 + "5 //]", "tune A: .* impossible pitch"),
        (musicxml(octave=999), "impossible pitch"),
        (musicxml(duration="1e-300"), "impossibly short"),
        (musicxml(duration="1e11"), "lasts more than 1,000,000,000 quarter notes"),
        (musicxml(parts=1001), "more than 1,000 parts"),
        (midi(*[C] * 1001), "more than 1,000 tracks"),
        ("X:1\nK:C\n" + "".join(f"V:{n}\nC\n" for n in range(1001)), "more than 1,000 voices"),
        (
            "part," + HEADER + "".join(f"{n},0,1,60\n" for n in range(1001)),
            "more than 1,000 parts",
        ),
        ("**kern\n" + "4c " * 400 + "\n*-", "line 2: a token is longer"),
        (gzip.compress(gzip.compress(midi(C))), "gzipped more than once"),
    ],
    ids=short,
)
def test_refusals(saved, content, message):
    with pytest.raises(melseg.ReadError, match=message):
        list(melseg.read_all(saved(content)))


@pytest.mark.parametrize(
    ("module", "limit", "content", "things"),
    [
        (table, "MAX_NOTES", HEADER + "0,1,60\n" * 7, "rows"),
        (chunks, "MAX_NOTES", midi("00ff010161" * 3, "00ff010161" * 3), "meta events"),
        (xml_tree, "MAX_XML_NODES", musicxml(), "XML elements"),
        (book, "MAX_TUNE_CHARACTERS", "X:1\nK:C\nC", "characters"),
    ],
    ids=short,
)
def test_limits_on_counts(saved, monkeypatch, module, limit, content, things):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(melseg.ReadError, match=f"more than 5 {things}"):
        melseg.read(saved(content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda tune: zipped({"a.abc": tune})])
def test_a_formats_limit_on_size_holds_however_it_is_packed(saved, monkeypatch, pack):
    monkeypatch.setitem(limits.MAX_FORMAT_BYTES, "abc", 2**20)
    with pytest.raises(melseg.ReadError, match="limit of 1 MB"):
        melseg.read(saved(pack(b"X:1\nK:C\nC" + b" " * 2**20)))


def test_only_music_is_read_from_a_folder_or_zip(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2**20)
    container = '<container><rootfile full-path="score.dat"/></container>'
    music = {"Licence to Sing.xml": musicxml(), "Licensed songs/a.mid": midi(C)}
    others = {
        "broken.xml": "<a><b></a>",
        "drawing.xml": '<!DOCTYPE svg [<!ENTITY x "y">]><svg/>',
        "plan.txt": "Notes\nK: Each song is in\n**kern or MIDI\n",
        "place.yml": "X: 1\nY: 2\n",
        "take.wav": bytes(2**21),
        "finale.musx": zipped({"META-INF/container.xml": container, "score.dat": b"\1\2\3"}),
    }
    (tmp_path / "all").mkdir()
    for name, content in (music | others).items():
        saved(content, f"all/{name}")
    for root in (tmp_path / "all", saved(zipped(music | others), "all.zip")):
        assert [m.source for m in melseg.read_all(root)] == [f"{root}/{name}" for name in music]


@pytest.mark.parametrize(
    "name", ["bach-chorales", "gttm", "lieder", "mtc-fs-inst", "pop909-midi", "salami", "spam"]
)
def test_a_sample_of_a_public_corpus_gives_a_result_for_each_score(run, shared, saved, name):
    with ZipFile(shared(f"data/{name}.zip")) as corpus:
        names = sorted(member for member in corpus.namelist() if not member.endswith("/"))
        sample = {member: corpus.read(member) for member in names[:: len(names) // 9]}
    path = saved(zipped({**sample, "z.mid": midi(C)}))
    scores = [n for n in sample if n.endswith((".krn", ".mid", ".mxl")) or "/MSC-" in n]
    result = run("segment", path, "-d", "lbdm", "-f", "jsonl")
    assert result.status == 0
    sources = {json.loads(line)["source"] for line in result.out.splitlines()}
    assert sources == {f"{path}/{member}" for member in [*scores, "z.mid"]}


def test_a_sample_of_music21s_corpus(run):
    files = sorted(path for path in CORPUS.rglob("*") if path.suffix in (".krn", ".mxl", ".xml"))
    sample = [path for path in files if path.stat().st_size < 50_000][::150]
    result = run("segment", *sample, "-f", "jsonl")
    assert result.status == 0
    sources = [json.loads(line)["source"] for line in result.out.splitlines()]
    assert sources == list(map(str, sample))
