"""Run a few long calls, such as a benchmark's detectors, side by side on this machine."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager

from melseg.core.errors import MelsegError
from melseg.core.threads import core_count
from melseg.evaluation.benchmark import Submit
from melseg.jobs.worker import become_worker, process_context


@contextmanager
def local_workers(count: int) -> Iterator[Submit]:
    """The `submit` of `count` processes, or of one a core for 0. They end with the block."""
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count or core_count(), process_context(), become_worker) as pool:
        try:
            yield lambda function, *arguments: pool.submit(function, *arguments).result
        except BrokenProcessPool:
            raise MelsegError("a worker process died, perhaps for lack of memory") from None
        finally:  # the pool would wait for a call that is under way, even after Ctrl-C
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
