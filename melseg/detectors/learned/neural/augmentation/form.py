"""Changes to the order and spacing of whole phrases."""

import numpy as np
from numpy.random import Generator

from melseg.core.types import Ints
from melseg.detectors.learned.neural.augmentation.tune import Tune
from melseg.detectors.learned.neural.windows import LONGEST


def add_interludes(tune: Tune, random: Generator) -> None:
    """Whole bars of rest after some phrases, as where an accompaniment plays alone."""
    if len(tune.metre) == 1:
        bars = random.choice([0, 0, 0, 0, 0, 1, 1, 2, 3], len(tune.step))
        tune.step = tune.step + tune.closes * bars * tune.metre[0].bar_length


def shuffle_phrases(tune: Tune, random: Generator) -> None:
    *phrases, last = _phrases(tune)
    random.shuffle(phrases)
    _rearrange(tune, [*phrases, last])


def repeat_or_drop_phrases(tune: Tune, random: Generator) -> None:
    """One or two of them, so that not every tune has an even number."""
    *phrases, last = _phrases(tune)
    if len(phrases) > 1:
        start = random.integers(len(phrases))
        chosen = slice(start, start + random.integers(1, 3))
        phrases[chosen] *= random.choice([0, 2])
        _rearrange(tune, [*phrases, last])


def _phrases(tune: Tune) -> list[Ints]:
    return np.split(np.arange(len(tune.step)), np.flatnonzero(tune.closes[:-1]) + 1)


def _rearrange(tune: Tune, phrases: list[Ints]) -> None:
    tune.opens = np.append(1.0, tune.opens[1:])
    tune.take(np.concatenate(phrases)[:LONGEST])
