"""Control events: signs that stand apart from the notes, and point to them by id or by beat."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from lxml import etree

from melseg.core.part import Mark
from melseg.io.barred import Place
from melseg.io.mei import values
from melseg.io.mei.staff import Event, Staff
from melseg.io.written_notes import VELOCITIES
from melseg.io.xml_tree import Element, optional_number, whole_numbers

_SIGNS = ("slur", "tie", "fermata", "breath", "caesura", "phrase", "tempo", "dynam", "octave")
_ROUNDING = 0.02  # in quarter notes: the beat of a triplet is written as 1.33
_MOST_AT_ONCE = 32  # how far back to look for the event that a beat stands for
_OCTAVE_SEMITONES = {"8": 12, "15": 24, "22": 36}


class Controls:
    """`bars` gives the index of each <measure>, of which one with a long rest makes several."""

    def __init__(
        self, staves: dict[str, Staff], events: dict[str | None, Event], bars: list[int]
    ) -> None:
        self._staves, self._events, self._bars = staves, events, bars
        self._shifts: dict[Staff, list[int]] = {}

    def apply(self, score: Element) -> None:
        """Put the signs of each <measure> on the notes."""
        if score.find(".//octave") is not None and score.find(".//note[@oct.ges]") is not None:
            etree.strip_elements(score, "octave")  # the notes state the shift themselves
        measure = -1
        for sign in score.iter("measure", *_SIGNS):
            if sign.tag == "measure":
                measure += 1
            else:
                self._read(sign, max(measure, 0))
        for staff in self._staves.values():
            for first, last in staff.slurs:
                _slur(first, last)
        for staff, changes in self._shifts.items():
            for head, shift in enumerate(accumulate(changes[:-1])):
                staff.heads[6 * head + 3] += shift

    def _read(self, sign: Element, measure: int) -> None:
        ids = values.ids(sign, "startid") or values.ids(sign, "plist")
        if ids and (first := self._events.get(ids[0])):
            self._put(sign, measure, first.staff, first.place, first)
            return
        for number in sign.get("staff", "").split() or list(self._staves)[:1]:
            beat = sign.get("tstamp", "1" if sign.tag == "tempo" else "")
            staff = self._staves.get(number)
            if staff and (place := self._place(staff, measure, beat)):
                is_between = sign.tag in ("breath", "caesura")
                first = None if is_between else _event_at(staff, place, sign.get("layer"))
                self._put(sign, measure, staff, place, first)

    def _put(
        self, sign: Element, measure: int, staff: Staff, place: Place, first: Event | None
    ) -> None:
        tag = sign.tag
        if tag == "phrase":
            staff.phrases.append(place)
        elif tag == "tempo":
            if bpm := values.bpm(values.settings(sign), staff.bars[place[0]].denominator):
                staff.tempo[place] = bpm
        elif tag == "dynam":
            if velocity := VELOCITIES.get(values.text(sign)):
                staff.dynamics[place] = velocity
        elif tag in ("fermata", "breath", "caesura"):
            mark = (Mark.FERMATA if tag == "fermata" else Mark.BREATH).value
            if first:
                staff.mark(first, mark)
            else:
                staff.pauses.append((place, mark))
        elif first and (last := self._last(sign, measure, staff)):
            if tag == "slur":
                _slur(first, last)
            elif tag == "octave":
                self._shift(sign, first, last)
            elif first.heads and last.heads:
                staff.note_signs.tie_starts.update(dict.fromkeys(first.heads, first.layer))
                last.staff.note_signs.tie_stops.update(dict.fromkeys(last.heads, first.layer))

    def _last(self, sign: Element, measure: int, staff: Staff) -> Event | None:
        """A `tstamp2` such as "1m+3" counts bar lines, then beats."""
        ids = values.ids(sign, "plist", "endid")
        if ids and (last := self._events.get(ids[-1])):
            return last
        crossed, _, beat = sign.get("tstamp2", "").rpartition("+")
        place = self._place(staff, measure + sum(whole_numbers(crossed)), beat)
        return place and _event_at(staff, place, sign.get("layer"))

    def _place(self, staff: Staff, measure: int, stamp: str) -> Place | None:
        """Beats count from 1, in the unit of the time signature."""
        if (beat := optional_number(stamp)) is None or measure >= len(self._bars):
            return None
        bar = self._bars[measure]
        place = bar, max(0.0, beat - 1) * 4 / staff.bars[bar].denominator
        near = _event_at(staff, place, None)
        return near.place if near and near.place >= (bar, place[1] - _ROUNDING) else place

    def _shift(self, sign: Element, first: Event, last: Event) -> None:
        """Note where an octave line starts and stops, among heads that are in time order."""
        staff, count = first.staff, len(first.staff.heads) // 6
        shift = _OCTAVE_SEMITONES.get(sign.get("dis", ""), 0)
        shift *= -1 if sign.get("dis.place") == "below" else 1
        if staff not in self._shifts:
            self._shifts[staff] = [0] * (count + 1)
        start = bisect_left(staff.events, first.place, key=_place_of)
        stop = bisect_right(staff.events, last.place, key=_place_of)
        if start < stop and sign.get("coll") is None:
            self._shifts[staff][staff.events[start].heads.start] += shift
            self._shifts[staff][staff.events[stop - 1].heads.stop] -= shift


def _place_of(event: Event) -> Place:
    return event.place


def _event_at(staff: Staff, place: Place, layer: str | None) -> Event | None:
    """The event that began last by `place`; of several, a note in the named or first layer."""
    stop = bisect_right(staff.events, (place[0], place[1] + _ROUNDING), key=_place_of)
    latest = staff.events[max(0, stop - _MOST_AT_ONCE) : stop]
    return max(
        latest,
        key=lambda event: (event.place[0], event.layer == layer, event.place, bool(event.heads)),
        default=None,
    )


def _slur(first: Event, last: Event) -> None:
    """An end on a grace note or rest moves inwards, to the nearest note."""
    stop = last.turn - (not last.heads)
    if (
        first.turn < len(first.voice)
        and stop >= 0
        and (first.voice is not last.voice or first.turn < stop)
    ):
        first.staff.mark_heads(first.voice[first.turn], Mark.SLUR_START.value)
        last.staff.mark_heads(last.voice[stop], Mark.SLUR_STOP.value)
