"""Musical time counted in bars from the first note, with or without a written metre.

Nothing here depends on where the bar lines fall, which MIDI files so often get wrong.
"""

import math

import numpy as np

from melseg.attributes.base import attribute
from melseg.attributes.metre import bar_length
from melseg.attributes.rhythm import elapsed, ioi, ioi_after, is_on_grid
from melseg.core.batch import Batch
from melseg.core.types import Floats

# The period is sought between these numbers of mean inter-onset intervals, in steps of 1 %.
_SHORTEST, _STEPS, _STEP = 3.0, 110, 0.01
_OCTAVE = round(math.log(2) / _STEP)
_SLOTS = _STEPS + _OCTAVE + 2  # two octaves of lags, since a true period also shows at its double
_MOST_NOTES_APART = 32


@attribute
def period(notes: Batch) -> Floats:
    """`bar_length`; in freely played music, the span of about a bar at which the rhythm recurs."""
    is_free = ~is_on_grid(notes)
    if not is_free.any():
        return bar_length(notes)
    return np.where(notes.spread(is_free), notes.spread(_recurrence(notes)), bar_length(notes))


@attribute
def bars_elapsed(notes: Batch) -> Floats:
    """How many periods have passed since the first onset."""
    return notes.cumsum(ioi(notes) / notes.previous(period(notes), fill=1))


def _recurrence(notes: Batch) -> Floats:
    """For each melody, the lag at which most pairs of long notes lie, or at twice which."""
    onset, count = elapsed(notes), len(notes.melodies)
    mean = np.where(notes.lengths > 1, onset[notes.last] / np.maximum(notes.lengths - 1, 1), 1 / 4)
    shortest = notes.spread(_SHORTEST * mean)
    size = np.minimum(ioi_after(notes), notes.spread(4 * mean)) ** 2
    weight, lag_sum = np.zeros((2, count * _SLOTS))
    for apart in range(1, _MOST_NOTES_APART):
        lag = onset[apart:] - onset[:-apart]
        slot = np.log(np.maximum(lag / shortest[:-apart], 0.5)) / _STEP
        note = np.flatnonzero((notes.remaining[:-apart] >= apart) & (slot >= 0) & (slot < _SLOTS))
        place = notes.owner[note] * _SLOTS + slot[note].astype(np.int64)
        likeness = np.minimum(size[note], size[note + apart])
        np.add.at(weight, place, likeness)
        np.add.at(lag_sum, place, likeness * lag[note])
    (near, far), lags = _near_and_double(weight), np.add(*_near_and_double(lag_sum))
    best = np.arange(count), (near + far).argmax(axis=1)
    total = (near + 2 * far)[best]
    return np.divide(lags[best], total, out=4 * mean, where=total > 0)


def _near_and_double(by_slot: Floats) -> tuple[Floats, Floats]:
    """Sums over three slots, around each candidate period and around its double."""
    table = by_slot.reshape(-1, _SLOTS)
    threes = table[:, :-2] + table[:, 1:-1] + table[:, 2:]
    return threes[:, : _STEPS - 1], threes[:, _OCTAVE : _OCTAVE + _STEPS - 1]
