"""A line of notes laid out in bars, as every written format needs it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import lcm
from typing import NamedTuple

from melseg.core.context import Key, Metre
from melseg.core.melody import Melody
from melseg.core.part import Mark, Part
from melseg.core.types import TIME_EPSILON, Floats
from melseg.export.scores.errors import UnwritableError
from melseg.export.scores.rhythm import Value, bar_values, played_timing

MAX_BARS = 100_000
_FINEST_DIVISION = 2000
_AT_THE_END = int(Mark.FERMATA | Mark.BREATH | Mark.SLUR_STOP)
_FREE_BARS = (Metre(0.0, 0.0, 4.0, 0, 4),)


class Measure(NamedTuple):
    """A bar as it is printed. `numerator` is 0 in free metre; `key` is given where it changes."""

    start: Fraction
    stop: Fraction
    downbeat: Fraction
    number: int
    numerator: int
    denominator: int
    key: Key | None = None

    @property
    def signature(self) -> tuple[int, int]:
        return self.numerator, self.denominator

    @property
    def beat(self) -> Fraction:
        is_compound = self.numerator % 3 == 0 and self.numerator > 0 and self.denominator > 4
        return Fraction(12, self.denominator) if is_compound else Fraction(1)


@dataclass(slots=True)
class Head:
    """One printed note, or a rest if `note` is None. `tie` counts the heads of a note before it."""

    onset: float
    value: Value
    note: int | None
    beat: int  #: of the bar, from 0
    is_on_beat: bool
    opens_tuplet: bool
    closes_tuplet: bool
    tie: int = 0
    is_last: bool = True


@lru_cache(maxsize=4096)
def exact(time: float) -> Fraction:
    """The fraction that a time stands for."""
    fraction = Fraction(time).limit_denominator(_FINEST_DIVISION)
    if abs(fraction - time) > TIME_EPSILON:
        raise played_timing(time)
    return fraction


def measures(melody: Melody) -> list[Measure]:
    """The bars from time 0 to the end. A change of key is moved to the next bar line."""
    if melody.onset[0] < -TIME_EPSILON:
        raise UnwritableError("the first note starts before time 0")
    runs = melody.metre or _FREE_BARS
    end = _written_end(melody)
    starts = [Fraction(0), *(min(max(exact(run.onset), Fraction(0)), end) for run in runs[1:]), end]
    bars: list[Measure] = []
    for run, (start, stop) in zip(runs, pairwise(starts), strict=True):
        length, first = exact(run.bar_length), exact(run.downbeat)
        if not length or len(bars) + (stop - start) / length > MAX_BARS:
            raise UnwritableError(f"there would be more than {MAX_BARS:,} bars")
        while start < stop:
            count = (start - first) // length
            downbeat = first + count * length
            line = min(downbeat + length, stop)
            bars.append(
                Measure(start, line, downbeat, run.bar + count, run.numerator, run.denominator)
            )
            start = line
    lines = [bar.start for bar in bars]
    for order, key in enumerate(melody.key):
        if (index := bisect_left(lines, key.onset - TIME_EPSILON) if order else 0) < len(bars):
            bars[index] = bars[index]._replace(key=key)
    return bars


def _written_end(melody: Melody) -> Fraction:
    """The length of a last rest is no reason to refuse a melody, so it is rounded."""
    last = exact(float(melody.offset[-1]))
    if melody.end - last < TIME_EPSILON:
        return last
    return max(last, Fraction(round(melody.end * 4), 4))


def heads(onset: Floats, offset: Floats, bars: Sequence[Measure]) -> list[list[Head]]:
    """The notes and rests of each bar, for notes that do not overlap."""
    lines = zip(*((bar.start, bar.stop, bar.downbeat) for bar in bars), strict=True)
    times = [*(list(map(exact, own.tolist())) for own in (onset, offset)), *lines]
    # In whole ticks, which compare many times faster than fractions.
    scale = lcm(*{time.denominator for own in times for time in own})
    starts, stops, *bar_ticks = (
        [t.numerator * scale // t.denominator for t in own] for own in times
    )
    edges = sorted({*starts, *stops})
    written, ties = [], [0] * len(starts)
    for bar, first, last, downbeat in zip(bars, *bar_ticks, strict=True):
        points = [first, *edges[bisect_right(edges, first) : bisect_left(edges, last)], last]
        latest = [bisect_right(starts, point) - 1 for point in points[:-1]]
        notes = [
            n if n >= 0 and at < stops[n] else None for n, at in zip(latest, points, strict=False)
        ]
        rhythm = tuple(point - downbeat for point in points), tuple(n is None for n in notes)
        row, origin = [], downbeat / scale
        for own in bar_values(*rhythm, scale, bar.beat):
            if own.value is None:
                raise played_timing(origin + own.place)
            row.append(head := Head(origin + own.place, own.value, notes[own.span], *own[4:]))
            if head.note is not None:
                head.tie = ties[head.note]
                head.is_last = own.ends_span and points[own.span + 1] == stops[head.note]
                ties[head.note] += 1
        written.append(row)
    if 0 in ties:
        raise played_timing(float(onset[ties.index(0)]))
    return written


def beams(row: Sequence[Head]) -> list[list[int]]:
    """The places in `row` of each run of two or more short notes that share a beat."""
    runs: list[list[int]] = [[]]
    beat = None
    for place, head in enumerate(row):
        is_short = head.note is not None and head.value.base < 1
        is_new_beat = head.beat != beat and head.value.tuplet == 1
        if not is_short or is_new_beat or head.opens_tuplet or row[place - 1].closes_tuplet:
            runs.append([])
        if is_short:
            runs[-1].append(place)
        beat = head.beat
    return [run for run in runs if len(run) > 1]


def head_marks(notes: Melody | Part, note: int | None, head: Head) -> int:
    """The marks that one head of a note shows: pauses and slur ends go on the last of a tie."""
    if note is None or notes.marks is None:
        return 0
    marks = int(notes.marks[note])
    return (marks & _AT_THE_END if head.is_last else 0) | (0 if head.tie else marks & ~_AT_THE_END)


def phrase_ends(boundaries: Sequence[int], count: int) -> tuple[set[int], set[int]]:
    """The first notes and the last notes of the phrases among `count` notes."""
    return {0, *boundaries}, {note - 1 for note in (*boundaries, count)}


class Sign(NamedTuple):
    """A head with what a one-line text format writes around it."""

    head: Head
    bar: Measure
    opens_bar: bool
    opens_phrase: bool
    closes_phrase: bool
    bpm: float | None  #: a new tempo; one that changes within a note waits for the next head


def signs(melody: Melody, boundaries: Sequence[int]) -> list[Sign]:
    """Every note and rest of a melody, in order."""
    bars = measures(melody)
    firsts, lasts = phrase_ends(boundaries, len(melody))
    changes = [change.onset - TIME_EPSILON for change in melody.tempo[1:]]
    found, held = [], None
    for bar, row in zip(bars, heads(melody.onset, melody.offset, bars), strict=True):
        for head in row:
            bpm = melody.tempo[bisect_right(changes, head.onset)].bpm if melody.tempo else None
            opens, closes = (
                head.note in firsts and not head.tie,
                head.note in lasts and head.is_last,
            )
            found.append(
                Sign(head, bar, head is row[0], opens, closes, bpm if bpm != held else None)
            )
            held = bpm
    return found
