"""Approximate repetition: for each gap, the nearby gaps with the most similar surroundings.

It is plain NumPy, not a kernel, so that the default detector never waits for numba.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from melseg.attributes.base import attribute
from melseg.attributes.pitch import interval
from melseg.attributes.rhythm import ioi_after
from melseg.core.batch import Batch
from melseg.core.types import Floats, Ints

_NEAREST, _FARTHEST = 3, 96  # notes between the two places
_DECAY = 0.8  # so that about five notes count
_DOUBLINGS = 5
_NOTES_COMPARED = 1 << _DOUBLINGS
_MARGIN = _FARTHEST + _NOTES_COMPARED
_NOTES_AT_ONCE = 1024  # the tables then stay in the processor's cache
#: For log length, next interval and pitch: the share of a match, and how fast it is lost.
_WEIGHTS = ((0.45, 2.5), (0.35, 0.4), (0.2, 1.0))

_Table = NDArray[np.float32]


class Echoes(NamedTuple):
    """Arrays of shape (notes, 4), for the gap before each note.

    The columns are the best earlier and the best later match for what starts at the gap, then the
    same two for what ends there. Likeness runs from 0 to 1.
    """

    lag: Ints  #: notes to the match; 0 for none
    likeness: Floats
    other_side: Floats  #: likeness of the same two places, on the other side of the gap


@attribute
def echoes(notes: Batch) -> Echoes:
    """Matches in rhythm, interval and pitch, which forgive small changes and played timing."""
    step, log_length = notes.following(interval(notes)), np.log(ioi_after(notes))
    # Melodies of like length go together, since short ones need fewer lags.
    order = np.argsort(notes.index + notes.remaining, kind="stable")
    values = np.array([log_length, step, notes.pitch, notes.index, notes.remaining], np.float32)
    tape = np.pad(values[:, order], ((0, 0), (_MARGIN, _MARGIN)))
    found = Echoes(*(np.empty((notes.size, 4), kind) for kind in (np.int64, float, float)))
    for start in range(0, notes.size, _NOTES_AT_ONCE):
        own = order[start : start + _NOTES_AT_ONCE]
        farthest = int(
            np.clip(notes.index[own[-1]] + notes.remaining[own[-1]], _NEAREST, _FARTHEST)
        )
        margin = farthest + _NOTES_COMPARED
        piece = tape[:, _MARGIN + start - margin : _MARGIN + start + len(own) + margin]
        for whole, part in zip(found, _best_matches(piece, farthest, margin), strict=True):
            whole[own] = part
    return found


def _best_matches(piece: _Table, farthest: int, margin: int) -> Echoes:
    """For the notes of `piece` that are inside its margins."""
    lags = np.arange(_NEAREST, farthest + 1, dtype=np.float32)[:, None]
    index, remaining = piece[-2:]
    match = _matches(piece, farthest) * (remaining >= lags)
    ahead, behind = _fading_sums(match, index, remaining)
    here = np.arange(margin, piece.shape[1] - margin)
    # A match with the melody's last notes ends at no gap of its own, so it points there.
    behind *= remaining >= lags - 1
    within = behind * (remaining >= lags)
    columns = []
    for likeness, other, way in (
        (ahead, behind, -1),
        (ahead, behind, 1),
        (within, ahead, -1),
        (behind, ahead, 1),
    ):
        row = _strongest(likeness if way > 0 else _by_later_note(likeness))
        row = row[here if way > 0 else here - _NEAREST]
        lag = row + _NEAREST
        earlier = here if way > 0 else here - lag
        best, is_end = likeness[row, earlier], remaining[earlier] < lag
        other_side = np.where(is_end, -1, other[row, earlier])
        columns.append((way * (lag - is_end) * (best > 0), best, other_side * (best > 0)))
    return Echoes(*(np.array(values).T for values in zip(*columns, strict=True)))


def _matches(piece: _Table, farthest: int) -> _Table:
    """How like each note (a column) is to the one each lag (a row) later."""
    count = piece.shape[1]
    later = sliding_window_view(np.pad(piece, ((0, 0), (0, farthest))), count, axis=1)[:, _NEAREST:]
    total = np.zeros(later.shape[1:], dtype=np.float32)
    share, nothing = np.empty_like(total), np.zeros(count, dtype=np.float32)
    for values, twins, (weight, strictness) in zip(piece, later, _WEIGHTS, strict=False):
        np.abs(np.subtract(twins, values, out=share), out=share)
        share *= -(1 - _DECAY) * weight * strictness
        share += (1 - _DECAY) * weight
        total += np.maximum(share, nothing, out=share)
    return total


def _fading_sums(match: _Table, index: _Table, remaining: _Table) -> tuple[_Table, _Table]:
    """Of the matches from each note on, and of those before it. Each pass doubles the reach."""
    ahead, behind = match, np.roll(match, 1, axis=1) * (index > 0)
    for reach in 1 << np.arange(_DOUBLINGS):
        fade = np.float32(_DECAY**reach)
        ahead[:, :-reach] += ahead[:, reach:] * (fade * (remaining[:-reach] >= reach))
        behind[:, reach:] += behind[:, :-reach] * (fade * (index[reach:] >= reach))
    return ahead, behind


def _by_later_note(table: _Table) -> _Table:
    """A view with row r moved r columns to the right."""
    rows, columns = table.shape
    return table.ravel()[: rows * (columns - 1)].reshape(rows, columns - 1)


def _strongest(table: _Table) -> Ints:
    """The first row with each column's greatest value, give or take rounding."""
    # With the row's number in a value's lowest bits, `max` does it far faster than `argmax`.
    rows = np.arange(len(table), dtype=np.int32)[:, None]
    return (~((table.view(np.int32) | 127) - rows).max(axis=0) & 127).astype(np.int64)
