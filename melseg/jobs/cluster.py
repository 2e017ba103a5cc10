"""Work on a Dask cluster. Files are read here and sent, so the machines need no shared disk."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from melseg.core.errors import MelsegError, UsageError, needs_extra
from melseg.core.version import __version__
from melseg.jobs.runner import Chunk, Done, Job, joined, lost, with_contents
from melseg.jobs.worker import keep_to_one_thread

T = TypeVar("T")

_CHUNKS_AHEAD_PER_THREAD = 4
_CONNECT_SECONDS = 10
_limit_threads_once = cache(keep_to_one_thread)


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Start a call on the cluster, and give a function that waits for its result."""
        # Dask searches lists and tuples for tasks, but leaves a closure alone.
        future = self._client.submit(_call, __version__, lambda: function(*arguments), pure=False)
        return future.result

    def results(self, chunks: Iterator[Chunk], job: Job) -> Iterator[Done]:
        """Each chunk's result, in order. Dask gives the work of a lost worker to another."""
        job = job.for_workers()
        pending: deque[tuple[Chunk, Callable[[], Done]]] = deque()
        for listed in chunks:
            chunk: Chunk = [*with_contents(listed)]
            pending.append((chunk, self.submit(job.eagerly, chunk)))
            threads = max(1, sum(self._client.nthreads().values()))  # workers come and go
            while len(pending) > _CHUNKS_AHEAD_PER_THREAD * threads:
                yield self._result(job, *pending.popleft())
        while pending:
            yield self._result(job, *pending.popleft())

    def _result(self, job: Job, chunk: Chunk, wait: Callable[[], Done]) -> Done:
        from distributed import KilledWorker

        try:
            return wait()
        except KilledWorker:
            if len(chunk) == 1:
                return lost(chunk, "crashed each worker that was given it")
        # One at a time, so that no good file shares a worker with the bad one.
        alone = ([file] for file in chunk)
        return joined([self._result(job, one, self.submit(job.eagerly, one)) for one in alone])


@contextmanager
def connect(address: str, notify: Callable[[str], object]) -> Iterator[Cluster]:
    """The cluster of the scheduler at `address`."""
    try:
        import dask
        from distributed import Client, KilledWorker
        from distributed.comm.core import CommClosedError
    except ModuleNotFoundError as error:
        raise needs_extra("--scheduler", error, "cluster") from None
    # It logs tracebacks for troubles that it mends, or that come back here as errors.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"--scheduler takes an address such as tcp://host:8786: {error}") from None
    except OSError as error:
        raise MelsegError(f"no Dask scheduler answers at {address}: {error}") from None
    try:
        with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
            if not client.nthreads():
                notify(f"waiting for a worker to join {address}")
            yield Cluster(client)
    except (CancelledError, CommClosedError, KilledWorker) as error:
        raise MelsegError(f"the cluster at {address} failed: {error}") from None


def on_cluster(
    chunks: Iterator[Chunk], job: Job, address: str, notify: Callable[[str], object]
) -> Generator[Done, None, None]:
    """Each chunk's result, in order. Closing the generator drops the work that is left."""
    with connect(address, notify) as cluster:
        yield from cluster.results(chunks, job)


def _call(version: str, work: Callable[[], T]) -> T:
    if version != __version__:
        raise MelsegError(f"a worker has melseg {__version__}, but this is {version}")
    _limit_threads_once()
    return work()
