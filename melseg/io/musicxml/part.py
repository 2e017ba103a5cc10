"""One pass over the bars of a part."""

from collections.abc import Iterable
from typing import TypeAlias

from melseg.core.errors import ReadError
from melseg.core.part import Mark
from melseg.io.barred import BAR_END, Place, WrittenBar, WrittenPart
from melseg.io.musicxml import values
from melseg.io.musicxml.cursor import Cursor
from melseg.io.written_notes import PAUSES, VELOCITIES
from melseg.io.xml_tree import Element, optional_number

_Details: TypeAlias = dict[str, list[Element]]

_NOTE_DETAILS = frozenset(
    ("chord", "grace", "cue", "time-modification", "tie", "notations", "lyric")
)


class PartReader(WrittenPart):
    """Everything written in one part. Repeat signs and jumps are gathered only if wanted."""

    def __init__(self, bars: Iterable[tuple[str, Element]], *, wants_jumps: bool) -> None:
        super().__init__()
        self._wants_jumps = wants_jumps
        self._cursor = Cursor()
        self._origin = -1
        self._signature = (0, 4)
        self._transpositions: dict[str | None, tuple[float, int]] = {}
        self._grace_opened_slur = False
        self._grace_syllable = ""
        for number, bar in bars:
            try:
                self._read_bar(number, bar)
            except ReadError as error:
                raise ReadError(error.cause, f"bar {number or len(self.bars) + 1}") from None

    @property
    def _here(self) -> Place:
        return len(self.bars), self._cursor.time

    def _read_bar(self, number: str, bar: Element) -> None:
        heads_before = len(self.heads)
        for child in bar:
            tag = child.tag
            if tag == "note":
                self._read_note(child)
            elif tag == "backup" or tag == "forward":
                for duration in child:
                    if duration.tag == "duration":
                        self._cursor.move(duration.text, is_backwards=tag == "backup")
            elif tag == "direction" or tag == "sound":
                self._read_direction(child)
            elif tag == "attributes":
                self._read_attributes(child)
            elif tag == "barline":
                self._read_barline(child)
            elif tag == "grouping" and values.opens_phrase(child):
                self.phrases.append(self._here)
        numerator, denominator = self._signature
        filled = self._cursor.close_bar(4 * numerator / denominator)
        has_notes = len(self.heads) > heads_before
        self.bars.append(WrittenBar(number, numerator, denominator, filled, has_notes))

    def _read_note(self, note: Element) -> None:
        """The hot loop: each child is visited once, and most notes have no details."""
        self._origin += 1
        duration = pitch = None
        details: _Details = {}
        for child in note[:]:  # type: ignore[index]  # a slice is quicker than lxml's iterator
            tag = child.tag
            if tag == "duration":
                duration = child.text
            elif tag == "pitch":
                pitch = _pitch(child)
            elif tag in _NOTE_DETAILS:
                details.setdefault(tag, []).append(child)
        if pitch and self._transpositions:
            pitch = self._transpose(note, *pitch)
        if "grace" in details:
            self._read_grace_note(details, pitch)
            return
        onset, length = self._cursor.place(
            note, duration, "chord" in details, "time-modification" in details
        )
        if "cue" in details:
            return
        if pitch is None or not length:
            if pause := _marks(details, []) & PAUSES:
                self.pauses.append(((len(self.bars), onset), pause))
            return
        if details or self._grace_opened_slur or self._grace_syllable:
            self._read_signs(note, details)
        if (percent := note.get("dynamics")) and (velocity := values.sound_velocity(percent)):
            self.note_signs.velocities[len(self.heads) // 6] = velocity
        self.heads += (len(self.bars), onset, length, *pitch, self._origin)

    def _transpose(self, note: Element, pitch: float, spelling: int) -> tuple[float, int]:
        moves = self._transpositions
        semitones, fifths = moves.get(note.findtext("staff", "1")) or moves.get(None, (0, 0))
        return pitch + semitones, spelling + fifths

    def _read_grace_note(self, details: _Details, pitch: tuple[float, int] | None) -> None:
        """Keep a grace note's slur and syllable for the note that it leads to."""
        ties = [tie.get("type") for tie in details.get("tie", ())]
        marks = _marks(details, ties)
        if pitch and ties:
            self.tied_graces.append((self._here, pitch[0]))
        if marks & Mark.SLUR_STOP:
            if not self._grace_opened_slur:
                self.pauses.append((self._here, Mark.SLUR_STOP.value))
            self._grace_opened_slur = False
        self._grace_opened_slur |= bool(marks & Mark.SLUR_START)
        self._grace_syllable = self._grace_syllable or self._syllable(details.get("lyric", ()))

    def _read_signs(self, note: Element, details: _Details) -> None:
        head, signs = len(self.heads) // 6, self.note_signs
        ties = [tie.get("type") for tie in details["tie"]] if "tie" in details else []
        marks = _marks(details, ties) if "notations" in details else 0
        if self._grace_opened_slur:
            marks = marks ^ Mark.SLUR_STOP if marks & Mark.SLUR_STOP else marks | Mark.SLUR_START
            self._grace_opened_slur = False
        if marks:
            signs.marks[head] = marks
        if ties:
            voice = next((voice.text for voice in note.iterchildren("voice")), None)
            if "start" in ties or "continue" in ties:
                signs.tie_starts[head] = voice
            if "stop" in ties or "continue" in ties:
                signs.tie_stops[head] = voice
        if "lyric" in details or self._grace_syllable:
            if text := self._syllable(details.get("lyric", ())) or self._grace_syllable:
                signs.lyrics[head] = text
            self._grace_syllable = ""

    def _syllable(self, lyrics: Iterable[Element]) -> str:
        for lyric in lyrics:
            if self.is_first_verse(lyric.get("number", "1")):
                return values.syllable(lyric)
        return ""

    def _read_attributes(self, attributes: Element) -> None:
        first: dict[str, Element] = {}  # later keys and times are those of lower staves
        for child in attributes:
            first.setdefault(child.tag, child)
            if child.tag == "transpose":
                if child.get("number") is None:
                    self._transpositions.clear()
                self._transpositions[child.get("number")] = values.transposition(child)
        if "divisions" in first:
            self._cursor.set_divisions(first["divisions"].text)
        if "time" in first and first["time"].get("number", "1") == "1":
            self._signature = values.time_signature(first["time"])
        if "key" in first and first["key"].get("number", "1") == "1":
            _, fifths = self._transpositions.get("1") or self._transpositions.get(None, (0, 0))
            self.keys[self._here] = values.key_signature(first["key"], fifths)

    def _read_direction(self, direction: Element) -> None:
        """<sound> comes last, so what is to be played overrides what is printed."""
        bar, time = self._here
        bpm = velocity = None
        is_accent = False
        for child in direction.iter("dynamics", "metronome", "offset", "sound"):
            tag = child.tag
            if tag == "dynamics":
                for sign in child:
                    velocity = VELOCITIES.get(sign.tag, velocity)
                    is_accent = sign.tag.startswith(("sf", "rf", "fz"))
            elif tag == "metronome":
                bpm = values.metronome_bpm(child)
            elif tag == "sound":
                bpm = optional_number(child.get("tempo")) or bpm
                if not is_accent:
                    velocity = values.sound_velocity(child.get("dynamics")) or velocity
            elif child.get("sound") == "yes":
                time = max(0.0, time + self._cursor.quarters(child.text))
        if bpm and bpm > 0:
            self.tempo[bar, time] = bpm
        if velocity:
            self.dynamics[bar, time] = velocity
        if self._wants_jumps:
            for kind in values.jump_signs(direction):
                # A jump is printed anywhere over its bar, but is taken at the bar line.
                self.jumps.append(((bar, time if kind in ("segno", "coda") else BAR_END), kind, ()))

    def _read_barline(self, barline: Element) -> None:
        bar, time = self._here
        place = bar, {"left": 0.0, "middle": time}.get(barline.get("location", ""), BAR_END)
        for child in barline:
            if child.tag == "fermata":
                self.pauses.append((place, Mark.FERMATA.value))
            elif self._wants_jumps and (sign := values.barline_sign(child)):
                # Without a location, a sign that opens a passage stands where it is written.
                is_unplaced = barline.get("location") is None and sign[0].endswith("_start")
                self.jumps.append((self._here if is_unplaced else place, *sign))


def _pitch(pitch: Element) -> tuple[float, int]:
    step = alter = octave = None
    for child in pitch[:]:  # type: ignore[index]
        tag = child.tag
        if tag == "step":
            step = child.text
        elif tag == "octave":
            octave = child.text
        elif tag == "alter":
            alter = child.text
    return values.written_pitch(step, alter, octave)


def _marks(details: _Details, ties: list[str | None]) -> int:
    marks = 0
    for notations in details.get("notations", ()):
        marks |= values.notation_marks(notations, ties)
    return marks
