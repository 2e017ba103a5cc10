"""A melody as a new MusicXML score."""

from collections import deque
from collections.abc import Sequence
from math import lcm

import numpy as np
from lxml import etree

from melseg.core.context import Tempo
from melseg.core.melody import Melody
from melseg.core.part import Part
from melseg.core.types import TIME_EPSILON
from melseg.export.scores.musicxml_notes import StaffWriter, Voice, add
from melseg.export.scores.notation import Head, Measure, heads, measures, phrase_ends
from melseg.export.scores.spelling import is_low, signature_of
from melseg.io.xml_tree import Element

#: How the ids of melseg's own phrase brackets start, so that a later run can replace them.
BRACKET_ID = "melseg-phrase"
_PRINTED_TEMPO_CHANGE = 0.15  # smaller changes are played, but would only clutter the page
_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)


def melody_to_musicxml(
    melody: Melody,
    boundaries: Sequence[int] = (),
    *,
    is_phrased: bool = False,
    program: int | None = None,
    accompaniment: Sequence[Part] = (),
) -> bytes:
    """One staff for the melody, over any other parts.

    Phrases are marked if there are `boundaries`; `is_phrased` marks a single phrase too.
    The <note> that starts note i has the id "n{i}", and its tied continuations "n{i}t1" and so on.
    Raises `UnwritableError` for timing that note values cannot show.
    """
    root = etree.Element("score-partwise", version="4.0")
    if melody.title:
        add(root, "movement-title", melody.title)
    part_list = add(root, "part-list")
    bars = measures(melody)
    marked = boundaries if len(boundaries) or is_phrased else None
    staves: list[tuple[Melody | Part, str, int | None]] = [(melody, melody.part, program)]
    staves += [(part, part.name, part.program) for part in accompaniment]
    for number, (notes, name, instrument) in enumerate(staves, 1):
        _add_header(part_list, f"P{number}", name, instrument)
        _add_staff(add(root, "part", id=f"P{number}"), notes, melody, bars, marked)
    return etree.tostring(
        root, encoding="UTF-8", xml_declaration=True, pretty_print=True, doctype=_DOCTYPE
    )


def phrase_mark(kind: str, phrase: int | str, staff: str | None = None) -> list[Element]:
    """The "start" or "stop" of a phrase: a grouping for programs, and a bracket for the eye."""
    grouping = etree.Element("grouping", {"type": kind, "member-of": "phrases"})
    direction = etree.Element("direction", placement="above", id=f"{BRACKET_ID}-{phrase}-{kind}")
    add(add(direction, "direction-type"), "bracket", type=kind, number="6", line_end="down")
    if staff:
        add(direction, "staff", staff)
    return [grouping, direction]


def _add_header(part_list: Element, part_id: str, name: str, program: int | None) -> None:
    header = add(part_list, "score-part", id=part_id)
    add(header, "part-name", name)
    if program is not None:
        add(add(header, "score-instrument", id=f"{part_id}-I1"), "instrument-name", name)
        add(add(header, "midi-instrument", id=f"{part_id}-I1"), "midi-program", program + 1)


def _voices(notes: Melody | Part, bars: list[Measure]) -> list[Voice]:
    """Notes that start and end together are a chord; a chord joins the first voice that is free."""
    chords: dict[tuple[float, float], list[int]] = {}
    offset = notes.onset + notes.duration
    spans = list(zip(notes.onset.round(7).tolist(), offset.round(7).tolist(), strict=True))
    for note in np.lexsort((-notes.pitch, notes.onset)).tolist():
        chords.setdefault(spans[note], []).insert(0, note)
    lines: list[list[list[int]]] = [[]]
    for (onset, _), chord in chords.items():
        free = (line for line in lines if not line or offset[line[-1][0]] < onset + TIME_EPSILON)
        if (line := next(free, None)) is None:
            lines.append(line := [])
        line.append(chord)
    lowest = ([chord[0] for chord in line] for line in lines)
    rows = (heads(notes.onset[line], offset[line], bars) for line in lowest)
    return list(map(Voice, lines, rows))


def _add_staff(
    part: Element,
    notes: Melody | Part,
    melody: Melody,
    bars: list[Measure],
    boundaries: Sequence[int] | None,
) -> None:
    voices = _voices(notes, bars)
    lengths = {head.value for voice in voices for row in voice.rows for head in row}
    divisions = lcm(*(value.length.denominator for value in lengths))
    writer = StaffWriter(notes, melody.key, divisions)
    signs = _MelodySigns(melody, boundaries, divisions) if notes is melody else None
    for index, bar in enumerate(bars):
        measure = add(part, "measure", number=str(bar.number))
        if bar.start > bar.downbeat:
            measure.set("implicit", "yes")
        _add_attributes(measure, bar, bars[index - 1] if index else None, notes, divisions)
        writer.accidentals.open_bar(bar.key)
        for number, voice in enumerate(voices, 1):
            if number > 1:
                if all(head.note is None for head in voice.rows[index]):
                    continue
                add(add(measure, "backup"), "duration", (bar.stop - bar.start) * divisions)
            for head, elements in writer.elements(voice, number, index):
                if signs is None:
                    measure.extend(elements)
                else:
                    signs.add_note(measure, head, elements[0])
    add(add(measure, "barline", location="right"), "bar-style", "light-heavy")


def _add_attributes(
    measure: Element, bar: Measure, before: Measure | None, notes: Melody | Part, divisions: int
) -> None:
    attributes = etree.Element("attributes")
    if before is None:
        add(attributes, "divisions", divisions)
    if bar.key is not None:
        key = add(attributes, "key")
        add(key, "fifths", signature_of(bar.key))
        if bar.key.mode:
            add(key, "mode", bar.key.mode)
    if before is None or before.signature != bar.signature:
        time = add(attributes, "time")
        if bar.numerator:
            add(time, "beats", bar.numerator)
            add(time, "beat-type", bar.denominator)
        else:
            add(time, "senza-misura")
    if before is None:
        clef = add(attributes, "clef")
        add(clef, "sign", "F" if is_low(notes) else "G")
        add(clef, "line", 4 if is_low(notes) else 2)
    if len(attributes):
        measure.append(attributes)


class _MelodySigns:
    """What only the melody's staff carries: note ids, tempo marks and phrase marks."""

    def __init__(self, melody: Melody, boundaries: Sequence[int] | None, divisions: int) -> None:
        ends = (set(), set()) if boundaries is None else phrase_ends(boundaries, len(melody))
        self._firsts, self._lasts = ends
        self._phrase = 0
        self._divisions = divisions
        self._tempo = deque(melody.tempo)
        self._printed_bpm = 0.0

    def add_note(self, measure: Element, head: Head, element: Element) -> None:
        while self._tempo and self._tempo[0].onset < head.onset + head.value.length - TIME_EPSILON:
            self._add_tempo(measure, self._tempo.popleft(), head.onset)
        if head.note is not None:
            element.set("id", f"n{head.note}t{head.tie}" if head.tie else f"n{head.note}")
        if head.note in self._firsts and not head.tie:
            self._phrase += 1
            measure.extend(phrase_mark("start", self._phrase))
        measure.append(element)
        if head.note in self._lasts and head.is_last:
            measure.extend(phrase_mark("stop", self._phrase))

    def _add_tempo(self, measure: Element, tempo: Tempo, now: float) -> None:
        parent = measure
        if abs(tempo.bpm - self._printed_bpm) > _PRINTED_TEMPO_CHANGE * self._printed_bpm:
            self._printed_bpm = tempo.bpm
            parent = add(measure, "direction", placement="above")
            metronome = add(add(parent, "direction-type"), "metronome")
            add(metronome, "beat-unit", "quarter")
            add(metronome, "per-minute", round(tempo.bpm))
        sound = add(parent, "sound", tempo=f"{tempo.bpm:.10g}")
        if tempo.onset > now + TIME_EPSILON:
            add(sound, "offset", (tempo.onset - now) * self._divisions, sound="yes")
