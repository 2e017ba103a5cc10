"""Other ways to write down or export the same tune."""

from numpy.random import Generator

from melseg.core.context import Metre
from melseg.core.part import Mark
from melseg.detectors.learned.neural.augmentation.tune import Tune

_WRONG_METRES = ((4, 4), (4, 4), (4, 4), (3, 4), (2, 4), (6, 8))


def drop_words_and_signs(tune: Tune, random: Generator) -> None:
    tune.lyrics = None
    tune.marks[:] = 0


def add_fermatas(tune: Tune, random: Generator) -> None:
    """On every phrase end, as in a chorale, or on a few, as in most songs."""
    share = 1.0 if random.random() < 0.5 else random.uniform(0.1, 0.5)
    tune.marks[tune.closes & (random.random(len(tune.step)) < share)] |= Mark.FERMATA


def fill_rests(tune: Tune, random: Generator) -> None:
    tune.duration = tune.step.copy()


def drop_last_rest(tune: Tune, random: Generator) -> None:
    tune.step[-1] = tune.duration[-1] + random.choice([0, 0, 0, 1, 2])


def rescale(tune: Tune, random: Generator) -> None:
    """Doubled or halved note values, in bars that hold the same notes or do not."""
    factor = random.choice([0.5, 2.0])
    bar = factor if random.random() < 0.4 else 1.0
    tune.step, tune.duration = tune.step * factor, tune.duration * factor
    tune.start *= factor
    tune.metre = tuple(
        run._replace(onset=run.onset * factor, denominator=max(round(run.denominator / bar), 1))
        for run in tune.metre
    )


def lose_metre(tune: Tune, random: Generator) -> None:
    wrong = Metre.of(*_WRONG_METRES[random.integers(len(_WRONG_METRES))])
    tune.metre = () if random.random() < 0.5 else (wrong,)


def shorten(tune: Tune, random: Generator) -> None:
    low = random.uniform(0.55, 0.95)
    tune.duration = tune.duration * random.uniform(low, random.uniform(low, 1), len(tune.step))
