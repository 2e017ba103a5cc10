"""Run an exported network with onnxruntime."""

import os
from functools import lru_cache
from typing import Any

import numpy as np

from melseg.core.batch import Batch, in_batches
from melseg.core.threads import for_each, thread_count
from melseg.core.types import Floats, Ints
from melseg.detectors.learned.neural.features import features
from melseg.detectors.learned.neural.sequences import blocks
from melseg.detectors.learned.neural.windows import windows

_NOTES_PER_BLOCK = 2048

# Unless this is set before it loads, onnxruntime stores a device id and reports use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def log_odds(graph: bytes, notes: Batch) -> Floats:
    """For each note, the network's log-odds that it opens a phrase."""
    excerpts, kept = zip(
        *(own for melody in notes.melodies for own in windows(melody)), strict=True
    )
    results: dict[int, Floats] = {}

    def run(chosen: list[int]) -> None:
        batches = in_batches([excerpts[number] for number in chosen])
        found = (own for some in batches for own in some.split(_whole(graph, some)))
        results.update(zip(chosen, found, strict=True))

    session(graph)  # once, before any thread needs it
    for_each(run, _shares(np.array([len(own) for own in excerpts])))
    return np.concatenate([results[number][part] for number, part in enumerate(kept)])


def _shares(lengths: Ints) -> list[list[int]]:
    """A thread's excerpts have like lengths, so that they fill few blocks."""
    order = np.argsort(lengths, kind="stable")
    ends = lengths[order].cumsum()
    count = min(thread_count(), -(-int(ends[-1]) // _NOTES_PER_BLOCK))
    cuts = ends.searchsorted(ends[-1] * np.arange(1, count) / count)
    return [own.tolist() for own in np.split(order, cuts)]


def _whole(graph: bytes, notes: Batch) -> Floats:
    found, result = features(notes), np.zeros(notes.size)
    for block in blocks(notes, _NOTES_PER_BLOCK):
        (outputs,) = session(graph).run(None, block.inputs(found)._asdict())
        result[block.notes[block.is_note]] = outputs[..., 0][block.is_note]
    return result


@lru_cache(maxsize=4)
def session(graph: bytes) -> Any:
    """One thread a run: the matrices are too small to share out, so melodies are instead."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # failures come back as exceptions
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
