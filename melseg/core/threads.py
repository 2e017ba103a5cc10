"""Share out work that releases the interpreter lock, without oversubscribing the cores."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

_MOST_THREADS = 8
_is_worker = False


def core_count() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_one_thread() -> None:
    """Call in a worker process, whose siblings fill the other cores."""
    global _is_worker
    _is_worker = True


def thread_count() -> int:
    """One for each core, unless this is a worker or `OMP_NUM_THREADS` says fewer."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    most = 1 if _is_worker else int(allowed) if allowed.isdecimal() else _MOST_THREADS
    return max(min(core_count(), most), 1)


def for_each(work: Callable[[T], object], items: Sequence[T]) -> None:
    """Call `work` on each item, in up to `thread_count` threads."""
    if (threads := min(len(items), thread_count())) < 2:
        for item in items:
            work(item)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, items))
