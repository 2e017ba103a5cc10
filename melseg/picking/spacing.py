"""Choose the boundaries of greatest total gain, within limits on segment length and number."""

import math

import numpy as np

from melseg.core.batch import Batch
from melseg.core.errors import DetectorError
from melseg.core.kernel import kernel
from melseg.core.types import Bools, Floats, Ints

_MOST_BISECTIONS = 90
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def best_boundaries(
    gain: Floats, notes: Batch, shortest: Ints | int = 1, longest: int | None = None
) -> Bools:
    """Mark the notes whose gains have the greatest sum, in time linear in their number.

    `shortest` may differ by melody. It gives way for a melody that the two limits cannot divide.
    """
    if longest is None and np.all(shortest == 1):
        return (gain > 0) & (notes.index > 0)
    return _best(gain, notes.offsets, *_limits(notes, shortest, longest))


def best_count(
    gain: Floats, notes: Batch, counts: Ints, shortest: Ints | int = 1, longest: int | None = None
) -> Bools:
    """As `best_boundaries`, but with exactly `counts[m]` segments in melody m.

    The best sum is concave in the count, so some price for each boundary gives any count that is
    possible at all. That price is found by bisection.
    """
    fewest, most = count_range(notes, shortest, longest)
    for melody in np.flatnonzero((counts < fewest) | (counts > most)):
        raise DetectorError(
            f"{notes.lengths[melody]} notes make {fewest[melody]} to {most[melody]} segments of "
            f"the lengths allowed, not {counts[melody]}"
        )
    # Equal gains would change the count by more than one at a time.
    untied = gain + 1e-4 * (notes.index * _GOLDEN_RATIO % 1)
    high = notes.sum(np.abs(untied)) + 1
    low = -high
    for _ in range(_MOST_BISECTIONS):
        price = (low + high) / 2
        opens = best_boundaries(untied - notes.spread(price), notes, shortest, longest)
        surplus = notes.sum(opens) + 1 - counts
        if not surplus.any():
            break
        low, high = np.where(surplus >= 0, price, low), np.where(surplus <= 0, price, high)
    return opens


def count_range(notes: Batch, shortest: Ints | int, longest: int | None) -> tuple[Ints, Ints]:
    """The fewest and the most segments that each melody can have within the limits."""
    least, most = _limits(notes, shortest, longest)
    return -(-notes.lengths // most), notes.lengths // least


def _limits(notes: Batch, shortest: Ints | int, longest: int | None) -> tuple[Ints, Ints]:
    most = notes.lengths if longest is None else np.minimum(notes.lengths, longest)
    fewest_segments = -(-notes.lengths // most)
    return np.minimum(shortest, notes.lengths // fewest_segments), most


@kernel(seconds_per_item=2e-6)
def _best(gain: Floats, offsets: Ints, shortest: Ints, longest: Ints) -> Bools:
    size = len(gain)
    opens = np.zeros(size, dtype=np.bool_)
    total, came_from = np.zeros(size + 1), np.zeros(size + 1, dtype=np.int64)
    # The starts still within reach, best first.
    queue = np.zeros(size + 1, dtype=np.int64)
    for melody in range(len(offsets) - 1):
        start, end = offsets[melody], offsets[melody + 1]
        total[start] = 0.0
        head = tail = 0
        for note in range(start + 1, end + 1):
            newest = note - shortest[melody]
            if newest >= start:
                while tail > head and total[queue[tail - 1]] < total[newest]:
                    tail -= 1
                queue[tail] = newest
                tail += 1
            while tail > head and queue[head] < note - longest[melody]:
                head += 1
            total[note] = -math.inf
            if tail > head:
                came_from[note] = queue[head]
                total[note] = total[queue[head]] + (gain[note] if note < end else 0.0)
        note = came_from[end]
        while note > start:
            opens[note] = True
            note = came_from[note]
    return opens
