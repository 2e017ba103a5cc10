"""melseg beside AMADS, partitura and music21, in one run.

Peers are timed on a sample of the same files, since only notes a second are compared.
"""

import contextlib
import io
import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from zipfile import ZipFile

import music21
import partitura
from amads.io.readscore import read_score
from amads.melody.boundary import boundary

import melseg
from benchmarks.midi_files import through_midi, write_midi
from benchmarks.tables import print_table
from benchmarks.timing.clock import python, seconds
from benchmarks.timing.inputs import essen, long_line, music
from melseg.detectors import DEFAULT_DETECTOR

AMADS_SCRIPT = """
import sys
from amads.io.readscore import read_score
from amads.melody.boundary import boundary
for path in sys.argv[1:]:
    boundary(read_score(path, flatten=True))
"""

LISP_TO_MUSIC21 = 12.4

#: The job, our notes a second, the peer, and its notes a second.
Row = tuple[str, float, str, float]


def rate(notes: int, job: Callable[[], object], runs: int = 3) -> float:
    """Notes a second."""
    return notes / seconds(job, runs)


def segment_files(paths: object, detector: str) -> None:
    for _ in melseg.segment_all(melseg.read_all(paths), detector):
        pass


def midi_jobs(scratch: Path) -> Iterator[Row]:
    melodies = through_midi(essen(), scratch / "essen").melodies
    notes, sample = sum(map(len, melodies)), melodies[::20]
    sample_notes, paths = sum(map(len, sample)), [melody.source for melody in sample]
    amads = rate(sample_notes, lambda: [boundary(read_score(p, flatten=True)) for p in paths])
    for detector in ("lbdm", DEFAULT_DETECTOR):
        ours = rate(notes, partial(segment_files, scratch / "essen", detector))
        yield f"{len(melodies):,} MIDI files to `{detector}`, Python", ours, "AMADS LBDM", amads
        command = ("-m", "melseg", "segment", scratch / "essen", "-d", detector, "-f", "jsonl")
        ours = rate(notes, partial(python, *command))
        yield "The same, command line with start-up", ours, "AMADS LBDM", amads

    with contextlib.redirect_stdout(io.StringIO()):
        scores = [read_score(path, flatten=True) for path in paths]
    amads = rate(sample_notes, lambda: [boundary(score) for score in scores])
    ours = rate(notes, lambda: list(melseg.segment_all(melodies, "lbdm")), runs=5)
    yield "LBDM and picking, tunes in memory", ours, "AMADS, no picking", amads

    for label, some in (("one tune", melodies[:1]), ("2,000 files", melodies[:8000:4])):
        count, files = sum(map(len, some)), [melody.source for melody in some]
        ours = rate(count, partial(python, "-m", "melseg", "segment", *files, "-f", "jsonl"), 7)
        amads = rate(count, partial(python, "-c", AMADS_SCRIPT, *files), runs=7)
        yield f"`melseg segment` on {label}, both with start-up", ours, "AMADS LBDM", amads

    write_midi(line := long_line(melodies, 20_000), path := scratch / "long.mid")
    amads = rate(len(line), lambda: boundary(read_score(str(path), flatten=True)), runs=1)
    for detector in ("lbdm", DEFAULT_DETECTOR):
        ours = rate(len(line), partial(segment_files, path, detector))
        yield f"One MIDI file of {len(line):,} notes to `{detector}`", ours, "AMADS LBDM", amads


def reading_jobs(scratch: Path, data: Path) -> Iterator[Row]:
    for label, name, suffix, every, load in [
        ("kern, folk tunes", "mtc-fs-inst", ".krn", 90, partitura.load_kern),
        ("kern, chorales", "bach-chorales", ".krn", 8, partitura.load_kern),
        ("MusicXML, short melodies", "gttm", ".xml", 2, partitura.load_musicxml),
        ("MusicXML, songs with piano", "lieder", ".mxl", 12, partitura.load_musicxml),
    ]:
        with ZipFile(data / f"{name}.zip") as archive:
            members = sorted(m for m in archive.namelist() if m.endswith(suffix) and "GPR" not in m)
            paths = [archive.extract(member, scratch / name) for member in members[::every]]
        yield from (rows := list(reading(label, paths, load)))
        if name == "mtc-fs-inst":
            yield idyom_job(kern_rate_of_music21=rows[-1][-1])


def converted_jobs(scratch: Path) -> Iterator[Row]:
    """Formats of which there is no corpus, so Essen tunes are written in them."""
    for label, load in (("MEI", partitura.load_mei), ("ABC", None)):
        paths = sorted(map(str, music(scratch, "corpus", label.lower()).iterdir()))[::4]
        yield from reading(label, paths, load)


def reading(label: str, paths: list[str], load: Callable[[str], object] | None) -> Iterator[Row]:
    """Beside partitura's `load`, if it has one, on the files that it can read; then music21."""
    peers = {"partitura": load} if load else {}
    peers["music21"] = partial(music21.converter.parse, forceSource=True, storePickle=False)
    paths = [path for path in paths if load is None or works(load, path)]
    melodies = list(melseg.read_all(paths))
    notes = sum(len(melody) + sum(map(len, melody.accompaniment)) for melody in melodies)
    ours = rate(notes, lambda: list(melseg.read_all(paths)), runs=5)
    for peer, parse in peers.items():
        theirs = rate(notes, lambda parse=parse: list(map(parse, paths)), runs=2)
        yield f"Reading {label}", ours, peer, theirs


def idyom_job(kern_rate_of_music21: float) -> Row:
    """The Lisp is not run: on one machine it took `LISP_TO_MUSIC21` times as long as music21."""
    erk = melseg.load_corpus("essen-erk")
    ours = rate(sum(map(len, erk.melodies)), lambda: melseg.benchmark(erk, ["idyom"]))
    return (
        "IDyOM, ten-fold on Erk",
        ours,
        "the Lisp, inferred",
        kern_rate_of_music21 / LISP_TO_MUSIC21,
    )


def works(load: Callable[[str], object], path: str) -> bool:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            load(path)
    except Exception:
        return False
    return True


def cells(row: Row) -> list[str]:
    job, ours, peer, theirs = row
    our_figure, their_figure = (f"{float(f'{value:.3g}'):,.0f}" for value in (ours, theirs))
    return [job, our_figure, peer, their_figure, f"{ours / theirs:.1f}"]


def report(scratch: Path) -> None:
    rows = chain(midi_jobs(scratch), converted_jobs(scratch))
    if data := os.environ.get("MELSEG_DATA"):
        rows = chain(rows, reading_jobs(scratch, Path(data, "data").resolve()))
    header = ["Job", "melseg, notes/s", "Peer", "Peer, notes/s", "Times as fast"]
    print_table("Beside the peers", header, map(cells, rows))
