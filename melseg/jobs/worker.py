"""A process that does one chunk at a time, and that can be lost without harm to the run."""

import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection
from typing import Any

from melseg.core.threads import use_one_thread
from melseg.jobs.runner import Job

_THREAD_SETTINGS = ("OMP", "OPENBLAS", "MKL")
_PR_SET_PDEATHSIG = 1


class Worker:
    """Send a chunk down `pipe`; back comes its result, or the exception that it raised."""

    def __init__(self, job: Job) -> None:
        context = process_context()
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, job), daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> str:
        """End the process, and say how it ended."""
        self.process.kill()
        self.process.join()
        self.pipe.close()
        code = self.process.exitcode or 0
        return f"exit status {code}" if code >= 0 else signal.strsignal(-code) or f"signal {-code}"


def process_context() -> Any:
    """A fork starts at once, with the detector already loaded, but is safe only on Linux."""
    return multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def become_worker() -> None:
    """Call first in a worker process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to handle
    _die_with_parent()
    keep_to_one_thread()


def keep_to_one_thread() -> None:
    """Limit the libraries that are loaded already, and those that will be."""
    from threadpoolctl import threadpool_limits

    use_one_thread()
    threadpool_limits(1)
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in _THREAD_SETTINGS})
    if "numba" not in sys.modules:  # which refuses a change once its threads have started
        os.environ["NUMBA_NUM_THREADS"] = "1"


def _serve(pipe: Connection, job: Job) -> None:
    become_worker()
    try:
        while True:
            chunk = pipe.recv()
            try:
                pipe.send(job.eagerly(chunk))
            except Exception as error:
                pipe.send(error)
    except (EOFError, OSError):
        return


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    if sys.platform == "linux":  # the kernel can end even a parser that hangs holding the lock
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent.pid:
            os._exit(1)
    else:
        threading.Thread(target=watch, daemon=True).start()
