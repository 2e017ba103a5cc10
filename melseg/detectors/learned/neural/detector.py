"""The default detector."""

from copy import copy
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np

from melseg.core.batch import Batch
from melseg.core.corpus import Corpus
from melseg.core.errors import MelsegError, UsageError, needs_extra
from melseg.core.settings import setting
from melseg.core.types import Bools, Floats, Ints, Level
from melseg.detectors.base import BatchDetector, State
from melseg.detectors.learned.neural import features, runtime
from melseg.detectors.learned.neural.signs import with_signs
from melseg.picking.spacing import best_boundaries, best_count, count_range

SHIPPED = Path(__file__).with_name("shipped")

_MOST_FOR_ONE_BOUNDARY = 1.2
_NEARLY_SURE = 0.99
_NOTES_GATHERED = 4
_TEMPERATURE = 1.15  # the network is this much too sure of melodies held out in training
_SUREST = 30.0  # log-odds beyond this would round to a probability of 1


class Neural(BatchDetector):
    """A small recurrent network, trained on folk song, dance tunes, jazz and makam.

    It reads rhythm, intervals, repetition and place in the bar cycle, and any lyrics, fermatas,
    breath marks and slurs. The profile is the probability that a phrase opens on each note.
    Two more networks find subphrases (learned from GTTM) and sections (from POP909).
    The shipped weights are licensed CC BY-NC-SA 4.0, for non-commercial use.
    """

    name = "neural"
    family = "learned"

    unit: Level = setting("phrase", "the segments to find; the three levels nest")
    threshold: float = setting(
        0.4, "the probability that makes a boundary", low=1e-6, high=0.999999
    )
    granularity: float = setting(1.0, "2 gives twice as many phrases, 0.5 half", low=0, high=100)
    n: int | None = setting(None, "exactly this many phrases", low=1, high=1e9)
    min_length: int = setting(1, "fewest notes in a phrase", low=1, high=1e9)
    max_length: int | None = setting(None, "most notes in a phrase", low=1, high=1e9)
    start: Literal["trained", "scratch"] = setting(
        "trained", "in training, go on from the present weights or start afresh"
    )
    epochs: float = setting(12.0, "in training, passes over the corpus", low=0, high=1e4)
    seed: int = setting(0, "in training, the random seed", low=0, high=2**32)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_length is not None and self.max_length < self.min_length:
            raise UsageError(f"neural: max_length must be at least min_length, {self.min_length}")
        self._trained: State | None = None

    @property
    def own_level(self) -> Level:
        return self.unit if self._trained_level == "phrase" else self._trained_level

    def at_level(self, level: Level) -> Self:
        if self._trained_level != "phrase":
            return super().at_level(level)
        changed = copy(self)
        changed.unit = level
        return changed

    def profile_batch(self, notes: Batch) -> Floats:
        own = _probabilities(self._graph, notes, self._trained_level)
        if self.own_level == self._trained_level:
            return own
        opens_phrase = self._gain(own, notes) > 0
        other = _probabilities(_shipped_graph(self.unit), notes, self.unit)
        if self.unit == "subphrase":
            return np.where(opens_phrase, np.maximum(other, _NEARLY_SURE), other)
        return _gathered(other, opens_phrase, notes)

    def _gain(self, profile: Floats, notes: Batch) -> Floats:
        gain = _log_odds(np.maximum(profile, 1e-20)) - _log_odds(np.array(self.threshold))
        return np.where(_is_weaker_rival(profile, notes), np.minimum(gain, 0) - 1, gain)

    def decide(self, profile: Floats, notes: Batch) -> Bools:
        gain = self._gain(profile, notes)
        shortest: Ints | int = self.min_length
        opens = best_boundaries(gain, notes, shortest, self.max_length)
        if self.n is None and self.granularity == 1:
            return opens
        if self.n is None:
            wanted = np.rint(self.granularity * (notes.sum(opens) + 1))
            counts = wanted.clip(*count_range(notes, shortest, self.max_length)).astype(np.int64)
        else:
            counts = np.full(len(notes.melodies), self.n)
        # The next likeliest boundary is often just a neighbour of a surer one: keep them apart.
        shortest = np.maximum(shortest, np.minimum(notes.lengths // counts // 2, 4))
        return best_count(gain, notes, counts, shortest, self.max_length)

    def fit(self, corpus: Corpus) -> Self:
        try:
            from melseg.detectors.learned.neural.fitting import fit_network
        except ModuleNotFoundError as error:
            raise needs_extra("training", error, "train") from None
        is_fresh = self.start == "scratch"
        self.restore(
            fit_network(None if is_fresh else self.state(), corpus, self.epochs, self.seed)
        )
        if is_fresh:
            self.seen = None
        return self

    def state(self) -> State:
        if self._trained is not None:
            return self._trained
        with np.load(SHIPPED / "weights.npz") as arrays:
            return {**arrays, "graph": np.frombuffer(_shipped_graph("phrase"), dtype=np.uint8)}

    def restore(self, state: State) -> None:
        if state["features"] != features.VERSION:
            raise MelsegError("it was trained on the features of a later melseg; upgrade to use it")
        runtime.session(state["graph"].tobytes())
        self._trained = state
        self.__dict__.pop("_graph", None)

    @property
    def _trained_level(self) -> Level:
        return "phrase" if self._trained is None else get_args(Level)[int(self._trained["level"])]

    @cached_property
    def seen(self) -> Ints | None:  # type: ignore[override]
        return np.load(SHIPPED / "seen.npy")

    @cached_property
    def _graph(self) -> bytes:
        return (
            _shipped_graph("phrase") if self._trained is None else self._trained["graph"].tobytes()
        )


@cache
def _shipped_graph(level: Level) -> bytes:
    return (SHIPPED / f"{level}.onnx").read_bytes()


def _probabilities(graph: bytes, notes: Batch, level: Level) -> Floats:
    if graph not in notes.cache:  # each level needs the phrases
        notes.cache[graph] = runtime.log_odds(graph, notes)
    odds = notes.cache[graph]
    if level != "section" and notes.marks.any():
        odds = with_signs(odds, notes, level)
    return (notes.index > 0) / (1 + np.exp(-odds.clip(-_SUREST, _SUREST) / _TEMPERATURE))


def _gathered(probability: Floats, opens: Bools, notes: Batch) -> Floats:
    """Move each probability to the nearest phrase boundary, if one is near, and add them up."""
    here = np.arange(notes.size)
    target = np.full(notes.size, -1)
    for distance in range(_NOTES_GATHERED, 0, -1):
        target = np.where(notes.following(opens, distance), here + distance, target)
        target = np.where(notes.previous(opens, distance), here - distance, target)
    target = np.where(opens, here, target)
    total = np.bincount(target + 1, probability, minlength=notes.size + 1)[1:]
    return np.minimum(total, _NEARLY_SURE)


def _log_odds(probability: Floats) -> Floats:
    return np.log(probability / (1 - probability))


def _is_weaker_rival(profile: Floats, notes: Batch) -> Bools:
    """Neighbours whose probabilities sum to about 1 are two guesses at one boundary."""
    before, after = notes.previous(profile), notes.following(profile)
    stronger = np.maximum(before * (before >= profile), after * (after > profile))
    return (stronger > 0) & (stronger + profile < _MOST_FOR_ONE_BOUNDARY)
