"""Putting parts that were read bar by bar on one timeline.

Times are a bar's index and the quarter notes since it began, because a bar's length is known only
once every part has been read.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np

from melseg.core.context import Bar, Key, Metre, Tempo, metre_from_bars
from melseg.core.part import Part
from melseg.io.repeats import Sign, SignKind, play_order, real_changes, unfold
from melseg.io.score import ReadOptions, Score
from melseg.io.written_notes import NoteSigns, sounding_part
from melseg.io.xml_tree import whole_numbers

Place: TypeAlias = tuple[int, float]
BAR_END = float("inf")


class WrittenBar(NamedTuple):
    """`filled` is how much of the bar the part's notes and rests take up."""

    number: str
    numerator: int
    denominator: int
    filled: float
    has_notes: bool


class WrittenPart:
    """Everything written in one part, for a reader to fill in."""

    def __init__(self) -> None:
        self.name = ""
        self.program: int | None = None
        self.bars: list[WrittenBar] = []
        #: Six numbers a notehead: bar, time, duration, pitch, spelling and origin.
        self.heads: list[float] = []
        self.note_signs = NoteSigns()
        self.tied_graces: list[tuple[Place, float]] = []
        self.pauses: list[tuple[Place, int]] = []
        self.dynamics: dict[Place, int] = {}
        self.tempo: dict[Place, float] = {}
        self.keys: dict[Place, Key] = {}
        self.phrases: list[Place] = []
        self.jumps: list[tuple[Place, SignKind, tuple[int, ...]]] = []
        self._verse: str | None = None

    def is_first_verse(self, number: str) -> bool:
        """The first verse is the one numbered 1 or, until that appears, the first one met."""
        if self._verse is None or number == "1":
            self._verse = number
        return number == self._verse


class _TimedPart:
    """A part, and the times of its bar lines."""

    def __init__(self, written: WrittenPart, bar_lines: list[float]) -> None:
        self.written = written
        self.bar_lines = bar_lines

    def time(self, place: Place) -> float:
        bar, since = place
        return min(self.bar_lines[bar] + since, self.bar_lines[bar + 1])


def score_from_parts(readers: Sequence[WrittenPart], title: str, options: ReadOptions) -> Score:
    """The score that the parts make, unfolded if that is asked for."""
    if not readers:
        return Score(parts=())
    timed = _align(readers)
    pitched = [part for part in timed if part.written.heads] or timed
    score = Score(
        parts=tuple(map(_part, timed)),
        end=max(part.bar_lines[-1] for part in timed),
        tempo=_tempo(timed),
        metre=_metre(max(pitched, key=lambda part: len(part.written.bars))),
        key=_key(pitched[0]),
        title=title,
    )
    if not options.unfold:
        return score
    signs = [
        Sign(part.time(place), kind, numbers)
        for part in timed
        for place, kind, numbers in part.written.jumps
    ]
    return unfold(score, play_order(signs, score.end))


def _align(readers: Sequence[WrittenPart]) -> list[_TimedPart]:
    """Parts share their bar lines, unless their time signatures give bars of other lengths."""
    metres = [tuple(map(_full_length, reader.bars)) for reader in readers]
    groups: dict[tuple[float, ...], list[list[WrittenBar]]] = {}
    for reader, metre in zip(readers, metres, strict=True):
        groups.setdefault(metre, []).append(reader.bars)
    lines = {
        metre: [0.0, *accumulate(_bar_lengths(parts, metre))] for metre, parts in groups.items()
    }
    return [_TimedPart(reader, lines[metre]) for reader, metre in zip(readers, metres, strict=True)]


def _full_length(bar: WrittenBar) -> float:
    return 4 * bar.numerator / bar.denominator


def _bar_lengths(parts: list[list[WrittenBar]], metre: tuple[float, ...]) -> list[float]:
    """A bar lasts as long as its fullest part; an empty one lasts as its time signature says."""
    filled = ([bar.filled for bar in bars] for bars in parts)
    lengths = [max(bar) or full for full, *bar in zip(metre, *filled, strict=True)]
    if lengths:  # some programs give the silent parts of a pickup a whole bar's rest
        lengths[0] = max(
            (bars[0].filled for bars in parts if bars[0].has_notes), default=lengths[0]
        )
    return lengths


def _part(timed: _TimedPart) -> Part:
    written = timed.written
    table = np.array(written.heads, dtype=np.float64).reshape(-1, 6).T.copy()
    bar, spelling, origin = table[[0, 4, 5]].astype(np.int64)
    heads = Part(
        onset=np.array(timed.bar_lines)[bar] + table[1],
        duration=table[2],
        pitch=table[3],
        spelling=spelling,
        origin=origin,
        name=written.name,
        program=written.program,
        phrase_onsets=sorted(map(timed.time, written.phrases)) or None,
    )
    pauses = [(timed.time(place), mark) for place, mark in written.pauses]
    dynamics = [(timed.time(place), level) for place, level in written.dynamics.items()]
    signs = written.note_signs
    signs.tied_graces = [(timed.time(place), pitch) for place, pitch in written.tied_graces]
    return sounding_part(heads, signs, pauses, dynamics)


def _tempo(parts: list[_TimedPart]) -> tuple[Tempo, ...]:
    marks = {
        part.time(place): bpm
        for part in reversed(parts)
        for place, bpm in sorted(part.written.tempo.items())
    }
    return real_changes(Tempo(time, bpm) for time, bpm in marks.items())


def _key(part: _TimedPart) -> tuple[Key, ...]:
    keys = sorted(part.written.keys.items())
    return real_changes(key._replace(onset=part.time(place)) for place, key in keys)


def _metre(part: _TimedPart) -> tuple[Metre, ...]:
    bars = [
        Bar(onset, bar.numerator, bar.denominator, _bar_number(bar.number))
        for onset, bar in zip(part.bar_lines, part.written.bars, strict=False)
    ]
    return metre_from_bars(bars, part.bar_lines[-1])


def _bar_number(printed: str) -> int | None:
    """Numbers such as "X1" are those of bars that are not counted."""
    if printed.isdecimal() and len(printed) < 10:
        return int(printed)
    return whole_numbers(printed)[0] if printed[:1].isdecimal() else None
