"""The timing of people who play."""

import numpy as np
from numpy.random import Generator

from melseg.core.context import Metre
from melseg.detectors.learned.neural.augmentation.tune import Tune
from melseg.detectors.learned.neural.augmentation.variants import ornament


def perform(tune: Tune, random: Generator) -> None:
    """Any tempo, uneven onsets and note lengths, and sometimes rubato and breaths."""
    count, closes = len(tune.step), tune.closes
    pace = np.full(count, np.exp(random.uniform(-0.7, 0.7)) * 0.6 / np.median(tune.step))
    if random.random() < 0.4:
        pace *= np.exp(random.normal(0, random.uniform(0, 0.03), count).cumsum().clip(-0.5, 0.5))
        pace[closes] *= 1 + random.uniform(0, random.uniform(0, 0.5), closes.sum())
    step = tune.step * pace
    jitter = random.normal(0, random.uniform(0.01, 0.05), count + 1)
    tune.step = np.maximum(step + np.diff(jitter), 0.3 * step)
    held = random.uniform(random.uniform(0.55, 0.9), random.uniform(0.95, 1.1), count)
    tune.duration = np.minimum(tune.duration * pace * held, tune.step)
    tune.step[-1] = tune.duration[-1]
    tune.metre = () if random.random() < 0.5 else (Metre.of(4, 4),)


def change_tempo(tune: Tune, random: Generator) -> None:
    pace = np.exp(random.normal(0, 0.2) + random.normal(0, 0.03, len(tune.step)))
    tune.step, tune.duration = tune.step * pace, tune.duration * pace


def vary_silences(tune: Tune, random: Generator) -> None:
    rest = tune.step - tune.duration
    tune.step = tune.duration + rest * np.exp(random.normal(random.normal(0, 0.1), 0.12, len(rest)))


def improvise(tune: Tune, random: Generator) -> None:
    """Ornamented lines in free time that run on into one another: only a breath ends a phrase."""
    for _ in range(random.integers(4)):
        ornament(tune, random)
    count, usual = len(tune.step), np.median(tune.step)
    breathes = tune.closes & (random.random(count) < random.uniform(0.3, 0.8))
    length = (tune.step / usual) ** random.uniform(0.4, 1)
    length *= np.exp(random.normal(0, random.uniform(0.1, 0.35), count))
    rest = (random.random(count) < random.uniform(0, 0.1)) * random.exponential(0.7, count)
    rest += breathes * (0.8 + random.gamma(2, random.uniform(1, 2.5), count))
    tune.step = usual * (length + rest)
    tune.duration = usual * length * random.uniform(random.uniform(0.5, 0.9), 1, count)
    tune.opens, tune.metre = np.append(0.0, breathes[:-1]), ()
