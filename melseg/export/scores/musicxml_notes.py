"""The <note> elements of one staff."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from lxml import etree

from melseg.core.context import Key
from melseg.core.melody import Melody
from melseg.core.part import Mark, Part
from melseg.export.scores.notation import Head, beams, head_marks
from melseg.export.scores.spelling import Accidentals, written_pitches
from melseg.export.scores.words import one_line
from melseg.io.xml_tree import Element

_TYPE_NAMES = ("breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th")
_TYPES = {Fraction(8, 1 << halvings): name for halvings, name in enumerate(_TYPE_NAMES)}
_ACCIDENTALS = {
    **{-2: "flat-flat", -1.5: "three-quarters-flat", -1: "flat", -0.5: "quarter-flat"},
    **{0: "natural", 0.5: "quarter-sharp", 1: "sharp", 1.5: "three-quarters-sharp"},
    2: "double-sharp",
}
_ARTICULATIONS = {
    Mark.ACCENT: "accent",
    Mark.STACCATO: "staccato",
    Mark.TENUTO: "tenuto",
    Mark.BREATH: "breath-mark",
}
_SYLLABIC = (("single", "begin"), ("end", "middle"))


class Voice(NamedTuple):
    """The heads of each bar. A head's `note` is an index into `chords`, which lists its notes."""

    chords: Sequence[Sequence[int]]
    rows: list[list[Head]]


def add(parent: Element, tag: str, text: object = None, /, **attributes: str) -> Element:
    """Append an element. An underscore in an attribute's name stands for a hyphen."""
    element = etree.SubElement(parent, tag)
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), value)
    if text is not None:
        element.text = f"{text:.10g}" if isinstance(text, float) else one_line(str(text))
    return element


class StaffWriter:
    """Writes a staff's notes in order, and remembers accidentals and unfinished words."""

    def __init__(self, notes: Melody | Part, keys: Sequence[Key], divisions: int) -> None:
        self.accidentals = Accidentals()
        self._notes = notes
        self._pitches = written_pitches(notes, keys)
        self._divisions = divisions
        self._is_in_word = False

    def elements(
        self, voice: Voice, number: int, index: int
    ) -> Iterator[tuple[Head, list[Element]]]:
        """Each head of bar `index` in the voice with this `number`, beside its <note> elements."""
        row = voice.rows[index]
        beamed = {
            place: "begin" if place == run[0] else "end" if place == run[-1] else "continue"
            for run in beams(row)
            for place in run
        }
        for place, head in enumerate(row):
            chord = (None,) if head.note is None else voice.chords[head.note]
            written = [self._note(head, note, number, note != chord[0]) for note in chord]
            if place in beamed:
                add(written[0], "beam", beamed[place], number="1")
            for note, element in zip(chord, written, strict=True):
                self._add_notations(element, head, note, is_lowest=note == chord[0])
            if chord[0] is not None and not head.tie and self._notes.lyrics:
                self._add_lyric(written[0], self._notes.lyrics[chord[0]])
            yield head, written

    def _note(self, head: Head, note: int | None, voice: int, is_chord: bool) -> Element:
        element = etree.Element("note")
        if is_chord:
            add(element, "chord")
        if note is None:
            add(element, "rest")
        else:
            self._add_pitch(element, note)
        add(element, "duration", head.value.length * self._divisions)
        for kind in _ties(head):
            add(element, "tie", type=kind)
        add(element, "voice", voice)
        add(element, "type", _TYPES[head.value.base])
        for _ in range(head.value.dots):
            add(element, "dot")
        if note is not None and not head.tie:
            pitch = self._pitches[note]
            if self.accidentals.is_needed(pitch) and pitch.alteration in _ACCIDENTALS:
                add(element, "accidental", _ACCIDENTALS[pitch.alteration])
        if head.value.tuplet > 1:
            ratio = add(element, "time-modification")
            add(ratio, "actual-notes", head.value.tuplet)
            add(ratio, "normal-notes", head.value.normal)
        return element

    def _add_pitch(self, element: Element, note: int) -> None:
        letter, alteration, octave = self._pitches[note]
        pitch = add(element, "pitch")
        add(pitch, "step", letter)
        if alteration:
            add(pitch, "alter", alteration)
        add(pitch, "octave", octave)
        if self._notes.velocity is not None:
            element.set("dynamics", f"{self._notes.velocity[note] / 0.9:.2f}")

    def _add_notations(
        self, element: Element, head: Head, note: int | None, *, is_lowest: bool
    ) -> None:
        marks = head_marks(self._notes, note, head)
        if not marks and head.value.tuplet == 1 and not _ties(head):
            return
        notations = etree.Element("notations")
        for kind in _ties(head):
            add(notations, "tied", type=kind)
        for kind, is_there in (("start", head.opens_tuplet), ("stop", head.closes_tuplet)):
            if is_there and is_lowest:
                add(notations, "tuplet", type=kind)
        for kind, mark in (("stop", Mark.SLUR_STOP), ("start", Mark.SLUR_START)):
            if marks & mark:
                add(notations, "slur", type=kind)
        if signs := [name for mark, name in _ARTICULATIONS.items() if marks & mark]:
            add(notations, "articulations").extend(map(etree.Element, signs))
        if marks & Mark.FERMATA:
            add(notations, "fermata")
        if len(notations):
            element.append(notations)

    def _add_lyric(self, element: Element, syllable: str) -> None:
        if syllable:
            goes_on = syllable.endswith("-")
            lyric = add(element, "lyric", number="1")
            add(lyric, "syllabic", _SYLLABIC[self._is_in_word][goes_on])
            add(lyric, "text", syllable.removesuffix("-"))
            self._is_in_word = goes_on


def _ties(head: Head) -> list[str]:
    return ["stop"] * bool(head.tie) + ["start"] * (not head.is_last)
