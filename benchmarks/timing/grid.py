"""Every reader, export, command and detector, from Python and the command line, at three sizes."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from subprocess import CalledProcessError
from typing import NamedTuple

import melseg
from benchmarks.tables import print_table
from benchmarks.timing.clock import python, seconds
from benchmarks.timing.inputs import EXTENSIONS, SIZES, music
from melseg.export.labels import LABEL_FORMATS
from melseg.export.scores.formats import FORMATS
from melseg.export.segments import SEGMENT_FORMATS
from melseg.io.reading import read_scores
from melseg.io.score import ReadOptions
from melseg.view.figure import save_figure
from melseg.view.sheet import Sheet

_outputs = count()


class Job(NamedTuple):
    """One job, two ways. `call` takes the paths that `command` has as IN and OUT."""

    label: str
    command: str
    call: Callable[[Path, Path], object]
    extension: str = "mid"
    sizes: Iterable[str] = tuple(SIZES)


def results(path: Path, detector: str | None = None, **options: str) -> list[melseg.Segmentation]:
    return list(melseg.segment_all(melseg.read_all(path), detector, **options))


def each(work: Callable[[melseg.Melody], object]) -> Callable[[Path, Path], object]:
    return lambda path, _: list(map(work, melseg.read_all(path)))


def readers() -> Iterator[Job]:
    for extension in EXTENSIONS:
        yield Job(f"`.{extension}`", "notes IN -f jsonl", each(len), extension)


def exports() -> Iterator[Job]:
    """All from `lbdm`, so that the time is the writer's."""
    for name, layout in {**SEGMENT_FORMATS, **LABEL_FORMATS}.items():
        yield Job(
            f"`segment -f {name}`",
            f"segment IN -d lbdm -f {name} -o OUT",
            lambda path, _, layout=layout: list(map(layout.render, results(path, "lbdm"))),
        )
    annotate, split = (partial(job, detector="lbdm") for job in (melseg.annotate, melseg.split))
    for name, format in FORMATS.items():
        command = "annotate IN -d lbdm -o OUT"
        yield Job(f"`annotate`, a copy of {name}", command, annotate, format.extension[1:])
        convert = partial(annotate, format=name)
        yield Job(f"`annotate -f {name}`", f"{command} -f {name}", convert, "jsonl")
    for name in ("midi", "musicxml"):
        command = f"split IN -d lbdm -o OUT -f {name}"
        yield Job(f"`split -f {name}`", command, partial(split, format=name))
    yield Job(
        "`view`, a page",
        "view IN -d lbdm -o OUT.html",
        lambda path, _: list(map(melseg.page, results(path, "lbdm"))),
        sizes=["tune", "line"],
    )
    for name in ("svg", "png", "pdf"):
        command, draw = f"view IN -d lbdm -o OUT.{name}", partial(_draw, f".{name}")
        yield Job(f"`view`, {name}", command, draw, sizes=["tune"])


def _draw(suffix: str, path: Path, output: Path) -> None:
    save_figure(Sheet.of(results(path, "lbdm"), ()), output.with_suffix(suffix))


def commands() -> Iterator[Job]:
    idyom, members = melseg.get_detector("idyom"), ["lbdm", "grouper", "gpr2a"]
    for command, call in {
        "segment IN": lambda path, _: results(path),
        "segment IN --level all": lambda path, _: results(path, level="all"),
        "motifs IN": each(melseg.motifs),
        "information IN": each(partial(melseg.information, detector=idyom)),
        "parts IN": lambda path, _: list(read_scores(path, ReadOptions())),
    }.items():
        yield Job(f"`{command.replace(' IN', '')}`", command, call)
    yield Job("`bench`", "bench IN", lambda path, _: melseg.benchmark(path), "krn")
    yield Job("`corpus stats`", "corpus stats IN", lambda path, _: melseg.load_corpus(path), "krn")
    yield Job(
        "`train dop`",
        "train dop IN --no-score -o OUT.npz",
        lambda path, output: melseg.train("dop", path).save(output),
        "krn",
    )
    yield Job(
        "`combine`, logistic",
        f"combine -d {' -d '.join(members)} --method logistic --corpus IN -o OUT.npz",
        lambda path, output: melseg.combine(members, "logistic", path).save(output),
        "krn",
        ["corpus"],
    )


def detectors() -> Iterator[Job]:
    for name in melseg.detector_names():
        command = f"segment IN -d {name} -f jsonl"
        yield Job(f"`{name}`", command, lambda path, _, name=name: results(path, name))


def cell(job: Job, size: str, scratch: Path) -> str:
    """Milliseconds in a warm Python session, and seconds of the whole command."""
    if size not in job.sizes:
        return "-"
    path = music(scratch, size, job.extension)

    def output() -> Path:
        return scratch / f"out{next(_outputs)}"

    def run_command() -> None:
        command = job.command.replace("OUT", output().name).split()
        python("-m", "melseg", *(path if w == "IN" else w for w in command), folder=scratch)

    try:
        warm, whole = seconds(lambda: job.call(path, output())), seconds(run_command, runs=2)
    except (melseg.MelsegError, CalledProcessError) as error:
        print(f"{job.label}, {size}: {getattr(error, 'stderr', error)}", file=sys.stderr)
        return "refused"
    return f"{float(f'{1000 * warm:.2g}'):,g} ms, {whole:.2f} s"


def report(title: str, jobs: Callable[[], Iterator[Job]], scratch: Path) -> None:
    rows = ([job.label, *(cell(job, size, scratch) for size in SIZES)] for job in jobs())
    print_table(f"{title}s: Python, command line", [title, *SIZES.values()], rows)


report_readers = partial(report, "Reader", readers)
report_exports = partial(report, "Export", exports)
report_commands = partial(report, "Command", commands)
report_detectors = partial(report, "Detector", detectors)
