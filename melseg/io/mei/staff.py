"""The notes of one staff, read a bar at a time."""

from collections import defaultdict
from collections.abc import Mapping
from math import isnan, nan, remainder
from typing import NamedTuple, TypeAlias

from melseg.core.errors import ReadError
from melseg.core.types import TIME_EPSILON
from melseg.io.barred import Place, WrittenPart
from melseg.io.mei import values
from melseg.io.signatures import transposed_fifths
from melseg.io.written_notes import PAUSES
from melseg.io.xml_tree import XML_ID, Element, optional_number

_WHOLE_BARS = ("mRest", "mSpace", "multiRest")
_SIGNATURES = frozenset(("meterSigGrp", *values.SIGNATURES))
_EVENTS = frozenset((*values.TIMED, *_WHOLE_BARS, *_SIGNATURES))
_SIGN_ATTRIBUTES = frozenset(("fermata", "artic", "slur", "syl"))
_STEPS = 1024  # in a quarter note: every value outside a tuplet is a whole number of them

_Attributes: TypeAlias = dict[str, str]
#: An element of a layer: its time, length, layer and tag, then itself and its attributes.
_Timed: TypeAlias = tuple[float, float, str, str, Element, _Attributes]


class Event(NamedTuple):
    """A note, chord or rest. Rests and grace notes have no `heads`.

    `voice` holds the heads of its layer's notes and chords, of which `turn` came before it.
    """

    place: Place
    staff: "Staff"
    layer: str
    heads: range
    voice: list[range]
    turn: int


class Movement(NamedTuple):
    """What the staves of a movement share. `events` is filled in by id as they are read.

    A movement that `states_sounds` uses accid.ges, so an accidental holds for its own note only.
    """

    tuplets: dict[Element, float]
    tie_ends: set[str]
    states_sounds: bool
    events: dict[str | None, Event]


class Staff(WrittenPart):
    """`slurs` are those written as attributes. `seen` holds each <note> and <rest> read."""

    def __init__(self, movement: Movement) -> None:
        super().__init__()
        self.metre = self.next_metre = (0, 4)
        self.events: list[Event] = []
        self.slurs: list[tuple[Event, Event]] = []
        self.seen: list[str] = []
        self._movement = movement
        self._stated: dict[str, str] = {}
        self._key: Mapping[str, str] = {}
        self._key_accidentals: dict[str, str] = {}
        self._bar_accidentals: dict[tuple[str, str], str] = {}
        self._last_accidentals: dict[tuple[str, str], str | None] = {}
        self._transposition = (0.0, 0)
        self._voices: dict[str, list[range]] = defaultdict(list)
        self._open_slurs: dict[str, Event] = {}
        self._grace_syllable = ""

    def define(self, stated: Mapping[str, str], time: float = 0.0) -> None:
        """Take up the settings of a definition or signature."""
        self._stated.update(stated)
        if stated.keys() & {"meter.count", "meter.sym"}:
            self.next_metre = values.metre(stated, self.metre[1])
            self.metre = self.metre if time else self.next_metre
        if "trans.semi" in stated:
            semitones = optional_number(stated["trans.semi"]) or 0.0
            steps = optional_number(stated.get("trans.diat"))
            self._transposition = semitones, transposed_fifths(semitones, steps)
        if "key.sig" in stated:
            self._key_accidentals = values.key_accidentals(stated)
        if stated.keys() & {"key.sig", "key.pname"}:
            self._key = stated
        if self._key and (self._key is stated or "trans.semi" in stated):
            self.keys[len(self.bars), time] = values.key(self._key, self._transposition[1])
        program = optional_number(stated.get("midi.instrnum"))
        if self.program is None and program is not None and 0 <= program < 128:
            self.program = int(program)

    def read_bar(self, staff: Element) -> float:
        """Read a <staff>, and give how much of the bar it fills."""
        timed: list[_Timed] = []
        layers = [child for child in staff if child.tag == "layer"]
        ends = [
            self._time(layer, layer.get("n") or str(n), timed) for n, layer in enumerate(layers, 1)
        ]
        if len(layers) > 1:  # an accidental or a key holds for the later notes of every layer
            timed.sort(key=lambda event: round(event[0], 6))
        self._bar_accidentals.clear()
        for time, length, layer, tag, element, stated in timed:
            if tag in _SIGNATURES:
                self.define(values.settings(element), time)
                continue
            event = self._read_event(element, tag, stated, (len(self.bars), time), length, layer)
            if len(element) or self._grace_syllable or not _SIGN_ATTRIBUTES.isdisjoint(stated):
                self._read_signs(element, event)
        return max(ends, default=0.0)

    def _time(self, layer: Element, number: str, timed: list[_Timed]) -> float:
        """Add a layer's events to `timed`. A missing `dur` or `oct` is that of the note before."""
        time = 0.0
        dur = self._stated.get("dur.default")
        octave = self._stated.get("oct.default") or self._stated.get("octave.default", "")
        for event in layer:
            tag, length = event.tag, 0.0
            if tag not in _EVENTS:
                continue
            stated = valued = values.attributes(event)
            if tag == "note":
                octave = stated.setdefault("oct", octave)
            elif tag == "chord":
                for note in event.iterchildren("note"):
                    note.set("oct", octave := note.get("oct", octave))
                    if "dur" not in valued or note.get("grace"):
                        valued = values.attributes(note) | stated
            if tag in values.TIMED and "grace" not in valued:
                dur = valued.get("dur") or dur
                length = self._length(event, valued, dur)
            elif tag in _WHOLE_BARS and "dur" in stated and not self.metre[0]:
                length = self._length(event, stated, stated["dur"])
            timed.append((time, length, number, tag, event, stated))
            time += length
            if time * _STEPS % 1 and abs(remainder(time, 1 / _STEPS)) < TIME_EPSILON:
                time = round(time * _STEPS) / _STEPS
        return time

    def _length(self, event: Element, stated: _Attributes, dur: str | None) -> float:
        share = self._movement.tuplets.get(event, nan if "tuplet" in stated else 1.0)
        if isnan(share) or "dur" not in stated:
            pulses = optional_number(stated.get("dur.ppq"))
            if pulses and (quarter := optional_number(self._stated.get("ppq"))):
                return abs(pulses / quarter)
            if isnan(share):
                raise ReadError("a tuplet has no num and numbase")
            if dur is None and event.tag != "space":
                raise ReadError(f"a <{event.tag}> has no dur")
        return 0.0 if dur is None else values.length(dur, stated.get("dots", "0")) * share

    def _read_event(
        self,
        element: Element,
        tag: str,
        stated: _Attributes,
        place: Place,
        length: float,
        layer: str,
    ) -> Event:
        first = len(self.heads) // 6
        in_chord = {}
        if tag == "note":
            self._read_note(stated, place, length, layer)
        elif tag == "chord":
            is_held = stated.get(XML_ID) in self._movement.tie_ends
            for note in element.iterchildren("note"):
                own, head = values.attributes(note), len(self.heads) // 6
                own.setdefault("tie", stated.get("tie", "") + "t" * is_held)
                has_length = length and own.get("dur") not in (None, stated.get("dur"))
                lasts = self._length(element, stated | own, own["dur"]) if has_length else length
                self._read_note(own, place, lasts, layer)
                in_chord[own.get(XML_ID)] = range(head, len(self.heads) // 6)
        else:
            self.seen.append(tag)
        voice = self._voices[layer]
        heads = range(first, len(self.heads) // 6)
        event = Event(place, self, layer, heads, voice, len(voice))
        self.events.append(event)
        self._movement.events[stated.get(XML_ID)] = event
        if heads:
            voice.append(heads)
        for id, heads in in_chord.items():
            self._movement.events[id] = Event(place, self, layer, heads, voice, event.turn)
        return event

    def _read_note(self, stated: _Attributes, place: Place, length: float, layer: str) -> None:
        self.seen.append("note")
        tie = stated.get("tie", "").replace("m", "it")
        pitch = self._pitch(stated, "t" in tie or stated.get(XML_ID) in self._movement.tie_ends)
        if pitch and length:
            if "i" in tie:
                self.note_signs.tie_starts[len(self.heads) // 6] = layer
            if "t" in tie:
                self.note_signs.tie_stops[len(self.heads) // 6] = layer
            self.heads += (*place, length, *pitch, len(self.events))
        elif pitch and tie:
            self.tied_graces.append((place, pitch[0]))

    def _pitch(self, stated: _Attributes, is_held: bool) -> tuple[float, int] | None:
        """The sounding pitch and spelling, or None for a drum."""
        name, octave = stated.get("pname", ""), stated["oct"]
        played_name, played_octave = stated.get("pname.ges", name), stated.get("oct.ges", octave)
        if not played_name or not played_octave:
            if self._stated.get("clef.shape") == "perc":
                return None
            raise ReadError(f"a <note> has no {'oct' if played_name else 'pname'}")
        printed, played = stated.get("accid"), stated.get("accid.ges")
        if played_name != name:  # the sound is stated in full
            return values.pitch(played_name, played, played_octave)
        line = name.lower(), octave
        implied = self._implied(line, printed, is_held)
        self._last_accidentals[line] = accidental = played or implied
        pitch, spelling = values.pitch(name, accidental, played_octave)
        semitones, fifths = self._transposition
        if semitones and semitones == 12 * (int(played_octave) - (optional_number(octave) or 0)):
            return pitch, spelling  # oct.ges has made the transposition already
        return pitch + semitones, spelling + fifths

    def _implied(self, line: tuple[str, str], printed: str | None, is_held: bool) -> str | None:
        in_key = self._key_accidentals.get(line[0])
        if printed:
            holds = printed == in_key or not self._movement.states_sounds
            self._bar_accidentals[line] = printed if holds else "n"
            return printed
        usual = self._bar_accidentals.get(line, in_key)
        return self._last_accidentals.get(line, usual) if is_held else usual

    def _read_signs(self, element: Element, event: Event) -> None:
        """A grace note's syllable is kept for the note that it leads to."""
        marks, syllable = 0, ""
        for sign in element.iter():
            tag = sign.tag
            if tag == "verse":
                if self.is_first_verse(sign.get("n", "1")):
                    syllable = syllable or values.syllable(sign)
            elif tag == "syl":
                if sign.getparent() is element:
                    syllable = syllable or values.syllable(sign)
            elif sign is element or tag in ("note", "artic"):
                marks |= values.marks(sign)
                syllable = syllable or sign.get("syl", "").strip()
                if slurs := sign.get("slur"):
                    self._pair_slurs(slurs.split(), event)
        if marks:
            self.mark(event, marks)
        syllable, self._grace_syllable = syllable or self._grace_syllable, ""
        if syllable and event.heads:
            self.note_signs.lyrics.update(dict.fromkeys(event.heads, syllable))
        elif element.tag in ("note", "chord"):
            self._grace_syllable = syllable

    def _pair_slurs(self, ends: list[str], event: Event) -> None:
        for end in ends:
            if "t" in end and (start := self._open_slurs.pop(end.strip("t"), None)):
                self.slurs.append((start, event))
        self._open_slurs.update({end.strip("i"): event for end in ends if "i" in end})

    def mark(self, event: Event, marks: int) -> None:
        """Put `Mark` flags on the whole of a note or chord, or a pause on the note before."""
        if event.heads:
            self.mark_heads(event.voice[event.turn], marks)
        elif marks & PAUSES:
            self.pauses.append((event.place, marks & PAUSES))

    def mark_heads(self, heads: range, marks: int) -> None:
        """Put `Mark` flags on some noteheads."""
        for head in heads:
            self.note_signs.marks[head] = self.note_signs.marks.get(head, 0) | marks
