"""From lengths of time to note values: dots, tuplets, and ties for what no one value can show.

Times are exact fractions of a quarter note, counted from the bar's downbeat.
"""

from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise
from math import lcm
from typing import NamedTuple

from melseg.export.scores.errors import UnwritableError

SHORTEST = Fraction(1, 32)  # a 128th note
_LONGEST = Fraction(8)
_LARGEST_TUPLET = 31


class Value(NamedTuple):
    """A printed note value: `base` quarter notes and its dots, in a tuplet of `tuplet` or 1."""

    base: Fraction
    dots: int = 0
    tuplet: int = 1

    @property
    def normal(self) -> int:
        """The 2 of "3 in the time of 2"."""
        return 1 << (self.tuplet.bit_length() - 1)

    @property
    def printed(self) -> Fraction:
        return _lengths(self)[0]

    @property
    def length(self) -> Fraction:
        return _lengths(self)[1]


@cache
def _lengths(value: Value) -> tuple[Fraction, Fraction]:
    printed = value.base * (2 - Fraction(1, 1 << value.dots))
    return printed, printed * value.normal / value.tuplet


class Placed(NamedTuple):
    """A value in its bar. It is None for a span that no values fill."""

    span: int
    place: float  #: in quarter notes
    value: Value | None
    ends_span: bool
    beat: int
    is_on_beat: bool
    opens_tuplet: bool
    closes_tuplet: bool


def played_timing(time: float) -> UnwritableError:
    """The error for a time that notation cannot show."""
    return UnwritableError(
        f"the timing near quarter note {time:g} cannot be written in note values; "
        "write MIDI, or round it with --quantise"
    )


@lru_cache(maxsize=4096)  # most bars have the rhythm of an earlier one
def bar_values(
    ticks: tuple[int, ...], is_rest: tuple[bool, ...], ticks_per_quarter: int, beat: Fraction
) -> list[Placed]:
    """The values for the spans between `ticks`, each of which is a note or a rest."""
    times = [Fraction(tick, ticks_per_quarter) for tick in ticks]
    placed = []
    for points, tuplet in _groups(times):
        for start, stop in pairwise(points):
            span, time = bisect_right(times, start) - 1, start
            found = _values(start, stop - start, tuplet, beat, is_rest=is_rest[span])
            for value in found or (None,):
                end = stop if value is None else time + value.length
                brackets = tuplet > 1 and time == points[0], tuplet > 1 and end == points[-1]
                beats = time // beat, not time % beat
                placed.append(
                    Placed(span, float(time), value, end == times[span + 1], *beats, *brackets)
                )
                time = end
    return placed


def _groups(points: list[Fraction]) -> Iterator[tuple[list[Fraction], int]]:
    """Cut the times of a bar into plain lengths and whole tuplets, each with its tuplet number."""
    start = 0
    for stop, point in enumerate(points[1:], 1):
        if _odd_part(point.denominator) == 1 or stop == len(points) - 1:
            yield from _smallest_tuplets(points[start : stop + 1])
            start = stop


def _smallest_tuplets(points: list[Fraction]) -> Iterator[tuple[list[Fraction], int]]:
    first, last = points[0], points[-1]
    tuplet = _odd_part(lcm(*((point - first).denominator for point in points)))
    span = last - first
    is_even = all(((point - first) * tuplet / span).denominator == 1 for point in points)
    is_plain_span = _odd_part(span.numerator) == 1 or len(points) > tuplet
    if tuplet == 1 or span <= 1 or (is_even and is_plain_span):
        yield points, tuplet
        return
    grid = _power_below(span)
    cut = (first // grid + 1) * grid
    yield from _groups(sorted({*points, cut if cut < last else last - grid / 2}))


def _values(
    start: Fraction, length: Fraction, tuplet: int, beat: Fraction, *, is_rest: bool
) -> list[Value] | None:
    """The tied values that fill `length`, or None if none do."""
    left = length / Value(Fraction(1), 0, tuplet).length
    if tuplet > _LARGEST_TUPLET or (left / SHORTEST).denominator != 1:
        return None
    found = []
    while left:
        to_beat = -start % beat if tuplet == 1 and not start % SHORTEST else Fraction(0)
        value = _longest_value(left, most_dots=2)
        if value.printed != left or (is_rest and tuplet == 1):
            is_dotted = not is_rest or (beat.numerator == 3 and not to_beat and left >= beat)
            value = _longest_value(min(left, to_beat or left), most_dots=int(is_dotted))
        found.append(value._replace(tuplet=tuplet))
        left -= value.printed
        start += value.printed
    return found


def _longest_value(length: Fraction, most_dots: int) -> Value:
    base = min(_power_below(length), _LONGEST)
    dotted = (Value(base, dots) for dots in range(most_dots, -1, -1))
    return next(value for value in dotted if value.printed <= length)


def _power_below(length: Fraction) -> Fraction:
    power = Fraction(2) ** (length.numerator.bit_length() - length.denominator.bit_length())
    return power if power <= length else power / 2


def _odd_part(number: int) -> int:
    return number // (number & -number)
