"""`melseg bench`"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, cast

from melseg.cli import options
from melseg.cli.console import Failures, Progress, choose_format, complain, write
from melseg.cli.declare import Argument, Option
from melseg.core.errors import MelsegError, UsageError
from melseg.core.types import Level
from melseg.evaluation import Report, benchmark
from melseg.evaluation.benchmark import Submit
from melseg.export.report import REPORT_FORMATS
from melseg.metrics import MEASURES, Protocol


def _html(report: Report) -> str:
    from melseg.view.report import report_page

    return report_page(report)


_FORMATS = {**REPORT_FORMATS, "html": _html}


def bench(
    corpus: Annotated[
        str,
        Argument(
            metavar="CORPUS",
            help="A name from `melseg corpus list`, or a path to files with phrase marks.",
        ),
    ],
    detectors: Annotated[
        list[str] | None,
        Option("-d", "--detector", metavar="DETECTOR", help="Repeat it; by default the main ones."),
    ] = None,
    protocol: Annotated[
        str, Option("--protocol", metavar="P", help="strict, pooled or pearce.")
    ] = "strict",
    level: Annotated[
        str | None,
        Option("--level", metavar="L", help="subphrase, phrase or section; else the corpus's own."),
    ] = None,
    picker: Annotated[
        str | None,
        Option("--picker", metavar="P", help="One picker for all detectors: pearce:k=1."),
    ] = None,
    tolerance: Annotated[
        str,
        Option("--tolerance", metavar="T", help="Accept near misses: 1note, 0.5beats or 0.1s."),
    ] = "0",
    measures: Annotated[
        list[str] | None,
        Option("--measures", metavar="M,M", help=f"all, or any of {', '.join(MEASURES)}."),
    ] = None,
    truth: Annotated[
        str,
        Option(
            "--truth", metavar="T", help="Of several annotators: mean, vote, stochastic, clusters."
        ),
    ] = "mean",
    search: Annotated[
        list[str] | None,
        Option(
            "--search",
            metavar="NAME=A/B",
            help="Choose a value within the training folds: length=6/8/10, picker.value=0.3/0.4.",
        ),
    ] = None,
    folds: Annotated[int, Option("--folds", metavar="N", help="For cross-validation.")] = 10,
    seed: Annotated[int, Option("--seed", metavar="N", help="For folds and intervals.")] = 0,
    refit: Annotated[
        bool, Option("--refit", help="Cross-validate trained detectors afresh on this corpus.")
    ] = False,
    resamples: Annotated[
        int, Option("--resamples", metavar="N", help="For bootstrap intervals; 0 for none.")
    ] = 1000,
    compare: Annotated[
        bool, Option("--compare", help="Sign and Wilcoxon tests between every two detectors.")
    ] = False,
    errors: Annotated[
        bool, Option("--errors", help="Near misses, errors by cue, and the hardest melodies.")
    ] = False,
    line_phrases: options.LinePhrasesOption = False,
    format: Annotated[
        str | None,
        Option("-f", "--format", metavar="FORMAT", help="table, json, csv, markdown, latex, html."),
    ] = None,
    output: options.OutputOption = None,
    jobs: Annotated[
        int,
        Option("-j", "--jobs", metavar="N", min=0, help="Detectors at once; 0 is one a core."),
    ] = 1,
    scheduler: options.SchedulerOption = None,
) -> None:
    """Score detectors against the phrases that people marked.

    No detector is scored on a melody that it learned from. One that fails loses only its own row,
    and the exit status is 1.

    \b
    melseg bench essen-erk
    melseg bench songs/ -d lbdm -d grouper --compare --errors
    melseg bench songs/ -o report.html
    melseg bench essen-erk -d lbdm --search picker.value=0.2/0.3/0.4 -o table.tex
    """
    chosen = choose_format(format, output, _FORMATS, [corpus, *(detectors or ())])
    failures = Failures()
    with Progress("Detectors") as progress, _workers(jobs, scheduler) as submit:
        report = benchmark(
            corpus,
            detectors,
            protocol=cast(Protocol, protocol),
            level=cast(Level | None, level),
            picker=picker,
            tolerance=tolerance,
            measures=measures or (),
            truth=truth,
            search=search or (),
            folds=folds,
            seed=seed,
            refit=refit,
            resamples=resamples,
            compare=compare,
            errors=errors or chosen == "html",
            line_phrases=line_phrases,
            on_error=failures,
            progress=progress,
            submit=submit,
        )
    write([_FORMATS[chosen](report)], output)
    failures.exit_if_any()
    if not any(row.scores for row in report.results):
        raise MelsegError("no detector could be scored; the report says why")


@contextmanager
def _workers(jobs: int, scheduler: str | None) -> Iterator[Submit | None]:
    if scheduler is not None:
        from melseg.jobs.cluster import connect

        if jobs != 1:
            raise UsageError("-j is for local workers, and does not go with --scheduler")
        with connect(scheduler, complain) as cluster:
            yield cluster.submit
    elif jobs != 1:
        from melseg.jobs.calls import local_workers

        with local_workers(jobs) as submit:
            yield submit
    else:
        yield None
