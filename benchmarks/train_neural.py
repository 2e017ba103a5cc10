"""Rebuild the weights that ship with `neural`, from the public corpora.

    pip install ".[train,jazz]"
    MELSEG_DATA=../shared python -m benchmarks.train_neural

It trains two networks side by side, distils them into the phrase network, and then trains the
subphrase and section networks from that; `--levels-only` does just the last step. With `-o FILE`
it trains and saves only the first network: with `--leave-out CORPUS`, one that has never met that
corpus, for `benchmarks.accuracy` to score.
"""

import argparse
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import torch

import melseg
from melseg.cli.console import Progress
from melseg.core.files import atomic_write
from melseg.core.fingerprint import fingerprints
from melseg.core.progress import listening
from melseg.corpus.folds import without_relatives
from melseg.detectors.base import State
from melseg.detectors.learned.neural.detector import SHIPPED, Neural
from melseg.detectors.learned.neural.examples import Example, examples_of
from melseg.detectors.learned.neural.exchange import export, network_with, new_network, weights_of
from melseg.detectors.learned.neural.fitting import state_of
from melseg.detectors.learned.neural.training import Schedule, train
from melseg.detectors.learned.neural.windows import LONGEST
from melseg.detectors.saving import unnest

#: A corpus, which of its melodies, and their share of the notes that training sees.
MIXTURE: list[tuple[str, Callable[[melseg.Melody], bool], float]] = [
    ("essen", lambda melody: not melody.id.startswith("han"), 0.35),
    ("essen", lambda melody: melody.id.startswith("han"), 0.05),
    ("mtc", lambda melody: melody.lyrics is not None, 0.35),
    ("mtc", lambda melody: melody.lyrics is None, 0.14),
    ("weimar-jazz", lambda _: True, 0.04),
    ("makam", lambda _: True, 0.06),
    ("gttm", lambda _: True, 0.01),
]
NEVER_TRAINED_ON = ("chorales", "ismir2020-erk", "ismir2020-chorales")
SCHEDULE = Schedule(steps=36_000, learning_rate=0.005, weight_decay=0.25)
SECOND_TEACHER = SCHEDULE._replace(steps=11_000, seed=1)
DISTILLING = Schedule(steps=4000, learning_rate=0.002, weight_decay=0.1, dropout=0.03, seed=2)
#: The corpus that teaches each further level, and for how long.
LEVELS = {
    "subphrase": ("gttm", Schedule(150, 1500, 0.0015, 0.15, dropout=0.2, plain_share=0.3)),
    "section": ("pop909", Schedule(1500, 3000, 0.003, 0.1, dropout=0.2, plain_share=0.3)),
}
MEAN_EXCERPT = 0.7 * LONGEST


def training_corpora() -> dict[str, melseg.Corpus]:
    """Each corpus without its test part, and without any relative of any corpus's test part."""
    names = [*(name for name, _, _ in MIXTURE), *(name for name, _ in LEVELS.values())]
    corpora = {name: melseg.load_corpus(name) for name in dict.fromkeys(names)}
    tests = [own.subset(np.flatnonzero(own.is_test)) for own in corpora.values()]
    tests += [melseg.load_corpus(name) for name in NEVER_TRAINED_ON]
    for name, corpus in corpora.items():
        corpora[name] = corpus.subset(np.flatnonzero(~np.array(corpus.is_test)))
        for test in tests:
            corpora[name] = without_relatives(corpora[name], test)
    return corpora


def weighted_examples(corpora: dict[str, melseg.Corpus]) -> list[Example]:
    examples = []
    for name, belongs, share in MIXTURE:
        if name in corpora:
            own = [example for example in examples_of(corpora[name]) if belongs(example.melody)]
            lengths = np.array([len(example.melody) for example in own])
            # A long melody gives only an excerpt each time, so it is drawn more often.
            draws = np.where(lengths > LONGEST, lengths / MEAN_EXCERPT, 1) * share / lengths.sum()
            examples += [one._replace(weight=w) for one, w in zip(own, draws, strict=True)]
            print(f"{name}: {len(own):,} melodies, {lengths.sum():,} notes, share {share}")
    return examples


def train_teacher(examples: list[Example], schedule: Schedule, is_shown: bool = True) -> State:
    torch.set_num_threads(1)
    network = new_network(schedule.seed)
    with Progress("Phrases", is_wanted=is_shown) as progress, listening(progress):
        train(network, examples, schedule)
    return weights_of(network)


def distil(examples: list[Example], teachers: list[State]) -> State:
    """Two networks are better calibrated than one; this gives most of that at the cost of one."""
    network = network_with(teachers[0])
    with Progress("Distilling") as progress, listening(progress):
        train(network, examples, DISTILLING, list(map(network_with, teachers)))
    return state_of(network)


def train_phrases(examples: list[Example]) -> State:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        second = pool.submit(train_teacher, examples, SECOND_TEACHER, is_shown=False)
        teachers = [train_teacher(examples, SCHEDULE), second.result()]
    return distil(examples, teachers)


def ship_phrases(state: State) -> None:
    with atomic_write(SHIPPED / "phrase.onnx", binary=True) as file:
        file.write(state.pop("graph").tobytes())
    with atomic_write(SHIPPED / "weights.npz", binary=True) as file:
        np.savez_compressed(file, **state)


def ship_levels(corpora: dict[str, melseg.Corpus]) -> None:
    for level, (name, schedule) in LEVELS.items():
        network = network_with(unnest("weights", Neural().state()))
        with Progress(f"{level.capitalize()}s") as progress, listening(progress):
            train(network, examples_of(corpora[name], level), schedule)
        with atomic_write(SHIPPED / f"{level}.onnx", binary=True) as file:
            file.write(export(network))
    seen = np.unique(fingerprints(m for corpus in corpora.values() for m in corpus.melodies))
    with atomic_write(SHIPPED / "seen.npy", binary=True) as file:
        np.save(file, seen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--steps", type=int)
    parser.add_argument("--levels-only", action="store_true")
    parser.add_argument("--leave-out", choices=sorted({name for name, _, _ in MIXTURE}))
    parser.add_argument("-o", "--output", help="save a model here; leave the shipped one alone")
    arguments = parser.parse_args()
    if (arguments.leave_out or arguments.steps) and not arguments.output:
        parser.error("--leave-out and --steps need -o")

    torch.set_num_threads(1)  # a second gains little, and would change the rounding
    corpora = training_corpora()
    corpora.pop(arguments.leave_out, None)
    examples = weighted_examples(corpora)
    if arguments.output:
        detector = Neural()
        weights = train_teacher(
            examples, SCHEDULE._replace(steps=arguments.steps or SCHEDULE.steps)
        )
        detector.restore(state_of(network_with(weights)))
        detector.seen = np.unique(fingerprints(example.melody for example in examples))
        detector.save(arguments.output)
        return
    if not arguments.levels_only:
        ship_phrases(train_phrases(examples))
    ship_levels(corpora)


if __name__ == "__main__":
    main()
