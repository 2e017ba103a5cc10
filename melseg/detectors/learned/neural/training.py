"""Fit the network, in PyTorch."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from melseg.core.batch import Batch, in_batches
from melseg.core.progress import report_progress
from melseg.detectors.learned.neural.augmentation import augment
from melseg.detectors.learned.neural.examples import Example, excerpt, medley
from melseg.detectors.learned.neural.features import Features, features
from melseg.detectors.learned.neural.network import Network
from melseg.detectors.learned.neural.sequences import blocks

_MOST_NOTES_PER_ROUND = 200_000
_WARM_UP_SHARE = 0.03
_MEDLEY_SHARE = 0.04
_FRAGMENT_SHARE = 0.06


class Schedule(NamedTuple):
    """How long and how hard to train."""

    steps: int
    notes_per_step: int = 3000
    learning_rate: float = 0.004
    weight_decay: float = 0.05
    dropout: float = 0.1
    plain_share: float = 0.0  #: of the melodies, shown exactly as they are
    seed: int = 0


def train(
    network: Network,
    examples: Sequence[Example],
    schedule: Schedule,
    teachers: Sequence[Network] = (),
) -> None:
    """Train `network` in place. The rate rises briefly, then falls in a line to 0.

    With `teachers`, it learns their mean log-odds of a boundary in place of the annotations.
    """
    optimisers = _optimisers(network, schedule)
    network.set_dropout(schedule.dropout)
    network.train()
    with torch.random.fork_rng():
        torch.manual_seed(schedule.seed)
        for step, (inputs, targets) in enumerate(
            islice(_steps(examples, schedule), schedule.steps)
        ):
            progress = (step + 0.5) / schedule.steps
            rate = schedule.learning_rate * min(progress / _WARM_UP_SHARE, 1 - progress)
            with torch.autocast("cpu", torch.bfloat16, enabled=_has_fast_bfloat16()):
                outputs = network(*inputs)
                if teachers:
                    targets[0] = _opinion(teachers, inputs)
            (_loss(outputs.float(), *targets) / schedule.notes_per_step).backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
                optimiser.zero_grad()
            report_progress(step + 1, schedule.steps)
    network.eval()


@torch.no_grad()
def _opinion(teachers: Sequence[Network], inputs: list[Tensor]) -> Tensor:
    odds = torch.stack([teacher.eval()(*inputs)[..., 0].float() for teacher in teachers])
    return odds.mean(dim=0).sigmoid()


def _has_fast_bfloat16() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _optimisers(network: Network, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """Muon for the inner matrices, which it trains in far fewer steps; AdamW for the rest."""
    inner: list[Tensor] = []
    rest: list[Tensor] = []
    for name, weights in network.named_parameters():
        is_inner = weights.ndim == 2 and not name.startswith(("embed_symbols", "head"))
        (inner if is_inner else rest).append(weights)
    return [
        torch.optim.Muon(inner, weight_decay=schedule.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.0, fused=True),
    ]


def _loss(outputs: Tensor, opens: Tensor, distances: Tensor, is_scored: Tensor) -> Tensor:
    boundary = functional.binary_cross_entropy_with_logits(outputs[..., 0], opens, reduction="none")
    place = functional.smooth_l1_loss(outputs[..., 1:], distances, reduction="none").sum(dim=-1)
    return ((boundary + 0.1 * place) * is_scored).sum()


def _steps(
    examples: Sequence[Example], schedule: Schedule
) -> Iterator[tuple[list[Tensor], list[Tensor]]]:
    """Endless inputs and targets, from rounds of freshly drawn and varied melodies."""
    random = np.random.default_rng(schedule.seed)
    chance = np.array([example.weight for example in examples])
    chance /= chance.sum()
    mean_length = chance @ [min(len(example.melody), 250) for example in examples]
    notes_per_round = min(_MOST_NOTES_PER_ROUND, schedule.steps * schedule.notes_per_step)
    count = math.ceil(notes_per_round / mean_length)
    while True:
        drawn = [examples[index] for index in random.choice(len(examples), count, p=chance)]
        varied = [
            _vary(one, other, schedule, random) for one, other in pairwise([*drawn, drawn[0]])
        ]
        notes = Batch([example.melody for example in varied])
        opens = np.concatenate([example.opens for example in varied]).astype(np.float32)
        found = Features(
            *map(np.concatenate, zip(*map(features, in_batches(notes.melodies)), strict=True))
        )
        distances = _distances(notes, opens >= 0.5)
        ready = list(blocks(notes, schedule.notes_per_step))
        for index in random.permutation(len(ready)):
            block = ready[index]
            is_scored = block.is_note & (notes.index[block.notes] > 0)
            targets = (opens[block.notes], distances[block.notes], is_scored)
            yield [*map(torch.from_numpy, block.inputs(found))], [*map(torch.from_numpy, targets)]


def _vary(one: Example, other: Example, schedule: Schedule, random: Generator) -> Example:
    if random.random() < schedule.plain_share:
        return excerpt(one, random)
    if random.random() < _MEDLEY_SHARE:
        one = medley(one, other, random)
    return augment(excerpt(one, random, is_forced=random.random() < _FRAGMENT_SHARE), random)


def _distances(notes: Batch, opens: np.ndarray) -> np.ndarray:
    """Log notes since the phrase opened and until it closes: they teach the network to count."""
    starts = np.flatnonzero(opens | (notes.index == 0))
    lengths = np.diff(starts, append=notes.size)
    since = np.arange(notes.size) - starts.repeat(lengths)
    return np.log1p(np.c_[since, lengths.repeat(lengths) - since - 1]).astype(np.float32) - 1.5
