"""What the network sees. Nothing depends on key, tempo, or where the bar lines fall.

Saved models depend on every column here, in order: a change needs a new `VERSION`, with the old
features kept for the models that users have trained.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from melseg import attributes
from melseg.attributes.echoes import echoes
from melseg.attributes.pulse import bars_elapsed, period
from melseg.attributes.signs import after_pause
from melseg.attributes.words import words
from melseg.core.batch import Batch
from melseg.core.types import Floats, Ints
from melseg.detectors.rules.lbdm import LBDM

VERSION = 1

_BAR_LAGS = (-4, -2, -1, 1, 2, 4)
_SLOTS_PER_BAR = 24
#: How many values each column of `symbols` can take.
SYMBOL_COUNTS = (25, 12, 24, 25)

_Columns = list[NDArray[np.generic]]


class Features(NamedTuple):
    """One row a note."""

    values: NDArray[np.float32]
    symbols: Ints  #: rows of one shared table of embeddings
    lags: Ints  #: notes to each place with which this one is compared; 0 for none


def features(notes: Batch) -> Features:
    """Describe each note and the gap before it."""
    unit = notes.spread(notes.median(attributes.ioi_after(notes)))
    gap = np.log1p(attributes.ioi(notes) / unit).clip(max=4)
    bar_columns, bar_lags = _bars_apart(notes, gap, unit)
    columns = [
        *_rhythm(notes, gap, unit),
        *_prominence(notes, gap),
        *_pitch(notes),
        *_place_in_piece(notes),
        *_place_in_cycles(notes, gap, unit),
        *bar_columns,
        *_repetition(notes, gap),
        *_signs(notes),
    ]
    values = np.array(columns, dtype=np.float32).clip(-5, 5).T
    return Features(values, _symbols(notes, unit), np.c_[bar_lags, echoes(notes).lag])


def _symbols(notes: Batch, unit: Floats) -> Ints:
    pitch = np.rint(notes.pitch - notes.spread(notes.pitch[notes.last]))
    is_minor = attributes.estimated_key(notes).is_minor
    degree = attributes.pitch_class(notes) - attributes.estimated_key(notes).tonic_pitch_class
    symbols = [
        np.rint(attributes.interval(notes)).clip(-12, 12) + 12,
        pitch % 12,
        degree % 12 + 12 * is_minor,
        np.rint(3 * np.log2(attributes.ioi_after(notes) / unit)).clip(-10, 14) + 10,
    ]
    return np.array(symbols, dtype=np.int64).T + np.cumsum((0, *SYMBOL_COUNTS[:-1]))


def _rhythm(notes: Batch, gap: Floats, unit: Floats) -> _Columns:
    length, rest = attributes.ioi_after(notes), attributes.rest(notes)
    log_length = np.log(length / unit)
    silent_share = rest / notes.previous(length, fill=1)
    return [
        gap,
        log_length,
        np.log(attributes.duration(notes) / unit + 1e-3),
        np.log1p(rest / unit),
        silent_share,
        silent_share > 0.01,
        silent_share > 0.32,
        notes.spread(notes.mean(silent_share > 0.01)),
        notes.change(log_length),
        notes.previous(notes.change(log_length)),
        gap - notes.spread(notes.max(gap)),
        gap - _local_mean(notes, gap, 8),
        _local_mean(notes, log_length, 16),
        notes.spread(notes.mean(log_length)),
        notes.spread(attributes.is_on_grid(notes)),
        3 * LBDM().profile_batch(notes),
    ]


def _local_mean(notes: Batch, values: Floats, reach: int) -> Floats:
    total, here = notes.cumsum(values), np.arange(notes.size)
    low, high = here - np.minimum(notes.index, reach), here + np.minimum(notes.remaining, reach)
    return (total[high] - total[low] + values[low]) / (high - low + 1)


def _prominence(notes: Batch, gap: Floats) -> _Columns:
    """How each gap and silence compares with the largest among the 4, 8 and 16 on either side."""
    usual = np.exp(notes.spread(notes.mean(np.log(attributes.ioi_after(notes)))))
    rest = attributes.rest(notes) / usual
    silence = np.log(rest + 0.25)
    columns: _Columns = [silence]
    columns += [notes.spread(np.log(notes.mean(rest > long) + 0.01) + 3) for long in (1, 2.5)]
    for values in (gap.astype(np.float32), silence.astype(np.float32)):
        for shift in (notes.previous, notes.following):
            largest = shift(values, fill=3)
            for reach in (1, 2, 4, 8):
                largest = np.maximum(largest, shift(largest, reach, fill=-2))
                if reach > 1:
                    columns.append(np.tanh(values - largest))
    return columns


def _pitch(notes: Batch) -> _Columns:
    pitch = notes.pitch
    return [
        attributes.interval(notes) / 5,
        attributes.interval_size(notes) / 5,
        (pitch - notes.spread(notes.mean(pitch))) / 5,
        (pitch - notes.spread(pitch[notes.last])) / 7,
        np.abs(pitch - notes.spread(pitch[notes.first])) < 0.5,
    ]


def _place_in_piece(notes: Batch) -> _Columns:
    onset = attributes.elapsed(notes)
    share = onset / notes.spread((onset + attributes.ioi_after(notes))[notes.last])
    is_short = notes.spread(notes.lengths < 160)  # only a short tune divides evenly as a whole
    return [
        notes.index == 0,
        notes.remaining == 0,
        np.log1p(np.minimum(notes.index, 100)) / 2 - 1,
        np.log1p(np.minimum(notes.remaining, 100)) / 2 - 1,
        notes.spread(np.log(np.minimum(notes.lengths, 250) / 50)),
        *(is_short * wave for parts in (1, 2, 3, 4, 6, 8) for wave in _waves(share * parts)),
    ]


def _waves(turns: Floats) -> _Columns:
    angle = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
    return [np.cos(angle), np.sin(angle)]


def _place_in_cycles(notes: Batch, gap: Floats, unit: Floats) -> _Columns:
    bars, bar = bars_elapsed(notes), period(notes)
    last = notes.spread(bars[notes.last])
    # A tune's last note is nearly always on a strong beat, and its last bar completes the first.
    to_last, to_end = last - bars, np.floor(last + 1.02) - bars
    slot = np.rint(bars * _SLOTS_PER_BAR).astype(np.int64)
    log_length = np.log(attributes.ioi_after(notes) / unit).clip(-3, 3)
    is_written = notes.spread(attributes.is_on_grid(notes))  # else the metre and unit mean nothing
    columns: _Columns = [
        np.log(bar / unit) - 1.5,
        is_written & (np.rint(bar * 4) % 3 == 0),
        is_written & attributes.bar_places(notes).is_notated,
        attributes.ioi(notes) / bar,
        np.log1p(np.minimum(last, 64)) - 2.5,
        *(wave for cycle in (4, 3, 2, 1, 1 / 2, 1 / 3) for wave in _waves(bars / cycle)),
        *(wave for cycle in (1, 1 / 2, 1 / 3, 1 / 4) for wave in _waves(to_last / cycle)),
        *(wave for cycle in (4, 2) for wave in _waves(to_end / cycle)),
        *(slot % round(cycle * _SLOTS_PER_BAR) == 0 for cycle in (4, 2, 1, 1 / 2)),
    ]
    for cycle in (1, 2, 4):
        slots = cycle * _SLOTS_PER_BAR
        place = notes.owner * slots + slot % slots
        count = np.bincount(place)[place]
        columns += [
            count / (last / cycle + 1),
            np.bincount(place, gap + 1.5 * (notes.index == 0))[place] / count - 0.7,
            np.bincount(place, log_length)[place] / count,
        ]
    return columns


def _bars_apart(notes: Batch, gap: Floats, unit: Floats) -> tuple[_Columns, Ints]:
    """The notes nearest to one, two and four bars before and after each note."""
    bars, here = bars_elapsed(notes), np.arange(notes.size)
    first, last = notes.spread(notes.first), notes.spread(notes.last)
    timeline, units_per_bar = notes.owner + 1j * bars, period(notes) / unit
    columns: _Columns = []
    lags = []
    for lag in _BAR_LAGS:
        target = bars + lag
        after = np.minimum(timeline.searchsorted(timeline + 1j * lag), last)
        before = np.maximum(after - 1, first)
        nearest = np.where(target - bars[before] < bars[after] - target + 1e-6, before, after)
        miss = (bars[nearest] - target) * units_per_bar
        is_near = np.abs(miss) < 2.1
        columns += [is_near * np.exp(-3 * np.abs(miss)), is_near * miss, is_near * gap[nearest]]
        lags.append(is_near * (nearest - here))
    return columns, np.array(lags).T


def _repetition(notes: Batch, gap: Floats) -> _Columns:
    found, bars = echoes(notes), bars_elapsed(notes)
    columns: _Columns = []
    for lag, likeness, other_side in zip(*(values.T for values in found), strict=True):
        match = np.arange(notes.size) + lag
        apart = np.abs(bars[match] - bars)
        columns += [
            4 * likeness - 2,
            likeness**6 * 2,
            2 * (likeness - np.abs(other_side)) * (other_side >= 0),
            gap[match] * (lag != 0),
            (lag != 0) & ((notes.index[match] == 0) | (other_side < 0)),
            np.log1p(np.abs(lag)) / 2 - 1,
            *(_waves(apart / cycle)[0] for cycle in (1, 4)),
        ]
    return columns


def _signs(notes: Batch) -> _Columns:
    is_held = after_pause(notes)
    return [
        3 * is_held,
        notes.spread(np.minimum(10 * notes.mean(is_held), 1)),
        *words(notes),
    ]
