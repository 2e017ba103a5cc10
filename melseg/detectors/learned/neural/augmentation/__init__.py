"""Random changes that make a clean training tune look like the files that people really have."""

from typing import Any

import numpy as np
from numpy.random import Generator

from melseg.core.melody import Melody
from melseg.detectors.learned.neural.augmentation import form, notation, playing, variants
from melseg.detectors.learned.neural.augmentation.tune import Tune
from melseg.detectors.learned.neural.examples import Example

#: Each change after its chance, in the order in which they are made.
_FOR_PLAYED = (
    (0.5, form.shuffle_phrases),
    (0.7, playing.vary_silences),
    (0.23, variants.invert),
    (0.35, variants.thin),
    (1.0, playing.change_tempo),
    (0.7, variants.change_pitches),
    (0.1, notation.shorten),
)
_FOR_WRITTEN = (
    (0.75, notation.drop_words_and_signs),
    (0.15, form.repeat_or_drop_phrases),
    (0.5, notation.drop_last_rest),
    (0.7, variants.change_pitches),
    (0.08, variants.invert),
    (0.5, variants.change_rhythms),
    (0.15, variants.stretch),
    (0.15, variants.thin),
    (0.15, notation.fill_rests),
    (0.06, variants.even_out),
    (0.04, form.add_interludes),
    (0.12, variants.ornament),
    (0.1, notation.rescale),
    (0.1, notation.lose_metre),
    (0.04, notation.shorten),
    (0.2, playing.perform),
    (0.04, notation.add_fermatas),
)
_FOR_IMPROVISED = (
    (1.0, notation.drop_words_and_signs),
    (0.5, form.shuffle_phrases),
    (0.7, variants.change_pitches),
    (1.0, playing.improvise),
)
_IMPROVISED_SHARE = 0.025


def augment(example: Example, random: Generator) -> Example:
    """A varied copy of `example`."""
    melody, opens, is_played, _ = example
    onset, offset = melody.onset, melody.offset
    if is_played and random.random() < 0.5:  # by the clock, or else by the beat
        onset, offset = 2 * melody.seconds(onset), 2 * melody.seconds(offset)
    tune = Tune(
        step=np.diff(onset, append=offset[-1] + melody.end - melody.offset[-1]),
        duration=offset - onset,
        pitch=melody.pitch.copy(),
        opens=opens,
        marks=np.zeros(len(melody), np.int64) if melody.marks is None else melody.marks.copy(),
        lyrics=None if melody.lyrics is None else np.array(melody.lyrics, dtype=object),
        metre=() if is_played else melody.metre,
        start=float(onset[0]),
    )
    is_improvised = random.random() < _IMPROVISED_SHARE
    changes = _FOR_PLAYED if is_played else _FOR_IMPROVISED if is_improvised else _FOR_WRITTEN
    for (chance, change), draw in zip(changes, random.random(len(changes)), strict=True):
        if draw < chance:
            change(tune, random)
    onset = tune.start + tune.step.cumsum() - tune.step
    fields: dict[str, Any] = {"marks": tune.marks, "lyrics": tune.lyrics, "metre": tune.metre}
    end = onset[-1] + tune.step[-1]
    varied = Melody.unchecked(
        onset=onset, duration=tune.duration, pitch=tune.pitch, end=end, **fields
    )
    return example._replace(melody=varied, opens=tune.opens)
