"""Whole commands and their peak memory, up to ten times the usual size."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.synthesis import SAMPLE_RATE, synthesise
from benchmarks.tables import print_table
from benchmarks.timing.clock import megabytes
from benchmarks.timing.inputs import essen, long_line
from melseg.export.scores.midi import melody_to_midi

COMMANDS = [
    *(
        f"segment {count}-files -o OUT.jsonl{detector} -j {jobs}"
        for detector in (" -d lbdm", "")
        for count in (10_000, 100_000)
        for jobs in (1, 2)
    ),
    "segment 100000-notes.mid -o OUT.jsonl",
    "segment 1000000-notes.mid -o OUT.jsonl",
    "segment 1000000-notes.mid -o OUT.jsonl -d lbdm",
    "split 1000-files -o OUT",
    "bench essen-erk",
    "bench essen-erk -d idyom -d dop",
    "bench essen-erk -d idyom -d dop -j 2",
    "segment 5-minutes.wav",
    "agree 30-listeners.csv",
    "detectors",
]


def make_inputs(folder: Path) -> None:
    tunes = essen().melodies
    files = [melody_to_midi(tune) for tune in tunes[:5000]]
    for count in (1000, 10_000, 100_000):
        (folder / f"{count}-files").mkdir()
        for number in range(count):
            (folder / f"{count}-files/{number:06}.mid").write_bytes(files[number % len(files)])
    for count in (100_000, 1_000_000):
        (folder / f"{count}-notes.mid").write_bytes(melody_to_midi(long_line(tunes, count)))
    sound = synthesise(long_line(tunes, 1000))[: 300 * SAMPLE_RATE]
    soundfile.write(folder / "5-minutes.wav", sound, SAMPLE_RATE)
    taps = np.random.default_rng(0).normal(np.arange(10, 300, 10), 0.5, (30, 29))
    rows = (f"{listener},{tap:.2f}\n" for (listener, _), tap in np.ndenumerate(taps))
    (folder / "30-listeners.csv").write_text("".join(["listener,time\n", *rows]))


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    commands = [*COMMANDS, *["retrieve mtc-ann"] * ("MELSEG_DATA" in os.environ)]
    for number, command in enumerate(commands):
        arguments = command.replace("OUT", f"scale{number}").split()
        start = time.perf_counter()
        peak = megabytes("-m", "melseg", *arguments, folder=folder)
        yield f"`{command}`", f"{time.perf_counter() - start:.1f}", peak


def report(scratch: Path) -> None:
    make_inputs(scratch)
    print_table("At scale", ["melseg ...", "Seconds", "MB"], rows(scratch))
