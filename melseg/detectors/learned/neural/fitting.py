"""Train on a user's corpus."""

from typing import get_args

import numpy as np

from melseg.core.corpus import Corpus
from melseg.core.errors import MelsegError
from melseg.core.types import Level
from melseg.detectors.base import State
from melseg.detectors.learned.neural import features
from melseg.detectors.learned.neural.examples import examples_of
from melseg.detectors.learned.neural.exchange import export, network_with, new_network, weights_of
from melseg.detectors.learned.neural.network import Network
from melseg.detectors.learned.neural.training import Schedule, train
from melseg.detectors.saving import nest, unnest

_NOTES_PER_STEP = 1500
_STEPS_PER_EPOCH_AT_LEAST = 16  # so that twenty tunes still move the weights
_FINE_TUNING_RATE = 0.002


def fit_network(start: State | None, corpus: Corpus, epochs: float, seed: int) -> State:
    """The state of a network trained on `corpus`, from the state `start` or from scratch."""
    examples = examples_of(corpus, corpus.level)
    if not examples:
        raise MelsegError(f"{corpus.name}: no melody has {corpus.level} marks to learn from")
    notes = sum(len(example.melody) for example in examples)
    steps = round(epochs * max(notes / _NOTES_PER_STEP, _STEPS_PER_EPOCH_AT_LEAST))
    # Half of the melodies stay as they are: the user's next files will be like these.
    schedule = Schedule(steps, _NOTES_PER_STEP, dropout=0.2, plain_share=0.5, seed=seed)
    if start is None:
        network = new_network(seed)
    else:
        network = network_with(unnest("weights", start))
        schedule = schedule._replace(learning_rate=_FINE_TUNING_RATE, weight_decay=0.0)
    train(network, examples, schedule)
    return state_of(network, corpus.level)


def state_of(network: Network, level: Level = "phrase") -> State:
    """What a `Neural` detector keeps of a network."""
    return {
        "graph": np.frombuffer(export(network), dtype=np.uint8),
        "features": np.array(features.VERSION),
        "level": np.array(get_args(Level).index(level)),
        **nest("weights", weights_of(network)),
    }
