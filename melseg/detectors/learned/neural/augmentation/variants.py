"""Changes to a tune's notes, such as other singers and other styles would make."""

import numpy as np
from numpy.random import Generator

from melseg.core.context import Metre
from melseg.core.types import TIME_EPSILON
from melseg.detectors.learned.neural.augmentation.tune import Tune


def change_pitches(tune: Tune, random: Generator) -> None:
    """Move a few notes along the scale, as singers do: the tune cannot be learned by heart."""
    scale = np.unique(tune.pitch)
    is_moved = (random.random(len(tune.step)) < random.uniform(0, 0.25)) & ~tune.closes
    steps = is_moved * random.choice([-2, -1, -1, 1, 1, 2], len(is_moved))
    tune.pitch = scale[(scale.searchsorted(tune.pitch) + steps).clip(0, len(scale) - 1)]


def invert(tune: Tune, random: Generator) -> None:
    """Turn the tune upside down within its scale. Its rhythm and repeats stay as they were."""
    scale = np.unique(tune.pitch)
    tune.pitch = scale[len(scale) - 1 - scale.searchsorted(tune.pitch)]


def change_rhythms(tune: Tune, random: Generator) -> None:
    """Dot, even out or join some pairs of notes within a phrase."""
    first = np.flatnonzero((tune.opens[1:] == 0) & (tune.step - tune.duration < TIME_EPSILON)[:-1])
    first = first[~tune.closes[first + 1]]
    first = first[
        (first % 2 == random.integers(2)) & (random.random(len(first)) < random.uniform(0, 0.5))
    ]
    total = tune.step[first] + tune.step[first + 1]
    share = tune.step[first] / total
    is_pair = (np.isclose(share, 0.5) | np.isclose(share, 0.75)) & (
        total <= 2.01 * np.median(tune.step)
    )
    first, total, share = first[is_pair], total[is_pair], share[is_pair]
    share = np.where(random.random(len(first)) < 0.3, 1.0, 1.25 - share)
    tune.step[first] = tune.duration[first] = total * share
    tune.step[first + 1] = tune.duration[first + 1] = total * (1 - share)
    tune.take(np.flatnonzero(tune.step > 0))


def ornament(tune: Tune, random: Generator) -> None:
    """Split some notes in two, with a passing or neighbouring note second."""
    is_split = (random.random(len(tune.step)) < random.uniform(0.02, 0.2)) & ~tune.closes
    is_split &= tune.step - tune.duration < 0.1 * tune.step
    leap = np.diff(tune.pitch, append=tune.pitch[-1])
    source = np.repeat(np.arange(len(is_split)), 1 + is_split)
    is_added = np.diff(source, prepend=-1) == 0
    # The new pitch is one that the tune already has, so that it stays in its scale.
    scale = np.unique(tune.pitch)
    way = np.where(np.abs(leap) > 2, np.sign(leap), random.choice([-1, 1], len(leap))).astype(int)
    beside = scale[(scale.searchsorted(tune.pitch) + way).clip(0, len(scale) - 1)]
    tune.step, tune.duration = tune.step / (1 + is_split), tune.duration / (1 + is_split)
    tune.take(source)
    tune.pitch[is_added] = beside[is_split]
    tune.opens[is_added] = tune.marks[is_added] = 0
    if tune.lyrics is not None:
        tune.lyrics[is_added] = ""


def even_out(tune: Tune, random: Generator) -> None:
    """Notes of one length, as in a hymn or chant, so that pitch has to carry the phrasing."""
    count, closes = len(tune.step), tune.closes
    if count > 14 * closes.sum():
        return
    step = np.ones(count)
    if random.random() < 0.7:  # last notes stretch to fill half bars, or whole ones
        lengths = np.diff(np.flatnonzero(closes), prepend=-1)
        step[closes] += -lengths % random.choice([2, 2, 4])
    tune.step, tune.duration, tune.start = step, step.copy(), 0.0
    tune.metre = (Metre.of(4, 4),)
    ornament(tune, random)


def thin(tune: Tune, random: Generator) -> None:
    """Leave out some notes inside phrases. In a metre, the note before takes their time."""
    is_legato = tune.duration > 0.7 * tune.step
    is_lost = (random.random(len(tune.step)) < random.uniform(0, 0.15)) & (tune.opens == 0)
    is_lost &= ~tune.closes & is_legato & np.append(False, is_legato[:-1])
    kept = np.flatnonzero(~is_lost)
    freed = np.add.reduceat(tune.step, kept) - tune.step[kept]
    tune.take(kept)
    if tune.metre:
        tune.step, tune.duration = tune.step + freed, tune.duration + freed


def stretch(tune: Tune, random: Generator) -> None:
    """Hold or hurry a few notes, above all last ones, so that phrases do not keep to the bars."""
    chance = np.where(tune.closes, random.uniform(0, 0.7), random.uniform(0, 0.08))
    factor = random.choice([0.5, 1.5, 2, 2], len(chance)) ** (random.random(len(chance)) < chance)
    tune.step, tune.duration = tune.step * factor, tune.duration * factor
