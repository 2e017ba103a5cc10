"""Run a task over files and stream its results out."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from melseg.cli.console import Failures, Progress, complain, write
from melseg.core.errors import MelsegError
from melseg.core.threads import core_count
from melseg.export.text import TextFormat
from melseg.io.reading import nothing_found
from melseg.io.score import ReadOptions
from melseg.jobs.runner import Chunk, Done, Job, in_chunks
from melseg.jobs.tasks import Task

_DEFAULT_TIMEOUT_SECONDS = 600
_CHUNKS_OF_A_LONG_BATCH = 3
_MOST_WORKERS_UNASKED = 4


class Run:
    """One task over some paths. It names every failure, and exits with 1 if there was one.

    0 `workers` is one a core, and None is a few for a long batch. `in_process` keeps the task
    in this process whatever happens, as a model that learns from each melody needs.
    """

    def __init__(
        self,
        paths: list[str],
        options: ReadOptions,
        task: Task[Any],
        workers: int | None = None,
        timeout: float | None = None,
        scheduler: str | None = None,
        *,
        in_process: bool = False,
    ) -> None:
        self._paths = paths
        self._job = Job(options, task)
        self._workers = workers
        self._in_process = in_process
        self._timeout = timeout
        self._scheduler = scheduler
        self._failures = Failures()
        self._fruitful: set[str] = set()

    def deliver(self, take: Callable[[Iterator[Any]], object], output: Path | None) -> None:
        """Hand the results to `take`."""

        def results(chunks_done: Iterable[Done]) -> Iterator[Any]:
            is_empty = True
            for done in chunks_done:
                for result in self._results(done):
                    is_empty = False
                    yield result
            self._conclude(is_empty and output is not None)

        with self._chunks(output) as chunks, closing(self._work(chunks)) as chunks_done:
            take(results(chunks_done))
        self._failures.exit_if_any()

    def write(self, layout: TextFormat[Any], output: Path | None) -> None:
        """Write every result into one document."""
        self.deliver(lambda texts: write(layout.join(texts), output), output)

    def write_resumably(self, layout: TextFormat[Any], output: Path, detector: str) -> None:
        """As `write`, but go on from where the same command was stopped."""
        from melseg.jobs.draft import open_draft

        command = repr((self._paths, self._job.for_workers(), detector, self._timeout))
        with open_draft(output, layout, command) as draft, self._chunks(output) as chunks:
            kept, rest = draft.resume(chunks)
            if kept:
                complain(f"{output}: resuming after {draft.files_kept:,} files")
            elif draft.was_started:
                complain(f"{output}: starting afresh, as the unfinished run does not match")
            with closing(self._work(rest)) as chunks_done:
                for number, done in enumerate(chain(kept, chunks_done)):
                    whole = done._replace(outcomes=list(done.outcomes))
                    texts = list(self._results(whole))
                    if number >= len(kept):
                        draft.add(texts, whole)
            self._conclude(draft.is_empty)
        self._failures.exit_if_any()

    @contextmanager
    def _chunks(self, output: Path | None) -> Iterator[Iterator[Chunk]]:
        files = count(1)
        # Results that scroll past on the terminal show progress well enough.
        with Progress("Files", is_wanted=output is not None or not sys.stdout.isatty()) as progress:
            yield in_chunks(self._paths, lambda: progress(next(files)))

    def _work(self, chunks: Iterator[Chunk]) -> Generator[Done, None, None]:
        if self._scheduler is not None:
            from melseg.jobs.cluster import on_cluster

            yield from on_cluster(chunks, self._job, self._scheduler, complain)
            return
        in_process = self._in_process
        if self._workers in (None, 1) and self._timeout is None:
            first = list(islice(chunks, _CHUNKS_OF_A_LONG_BATCH))
            in_process |= len(first) < _CHUNKS_OF_A_LONG_BATCH  # not worth a process
            chunks = chain(first, chunks)
        if in_process:
            yield from map(self._job.lazily, chunks)
        else:
            from melseg.jobs.pool import in_pool

            timeout = self._timeout or _DEFAULT_TIMEOUT_SECONDS
            usual = min(core_count(), _MOST_WORKERS_UNASKED)
            workers = usual if self._workers is None else self._workers
            yield from in_pool(chunks, self._job, workers or core_count(), timeout)

    def _results(self, done: Done) -> Iterator[Any]:
        if notify := self._job.options.notices:
            for notice in done.notices:
                notify(notice)
        for outcome in done.outcomes:
            if isinstance(outcome, MelsegError):
                self._failures(outcome)
            else:
                yield outcome
        self._fruitful |= done.fruitful

    def _conclude(self, would_empty_output: bool) -> None:
        for path in self._paths:
            if path not in self._fruitful:
                self._failures(nothing_found(path, self._job.options))
        if would_empty_output:
            self._failures.exit_if_any()  # an earlier output is worth more than an empty one
