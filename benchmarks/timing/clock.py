"""Time a call, or a whole process."""

import contextlib
import io
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

_LONG_ENOUGH_SECONDS = 6.0

# A child starts with its parent's peak memory, so a small process has to stand in between.
_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(job: Callable[[], object], runs: int = 3) -> float:
    """The best of `runs`, or of fewer if the job is slow."""
    times: list[float] = []
    while len(times) < runs and sum(times) < _LONG_ENOUGH_SECONDS:
        with contextlib.redirect_stdout(io.StringIO()):
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: object, folder: Path | None = None) -> str:
    """Run Python, and give its output. A failure raises `CalledProcessError`."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def megabytes(*arguments: object, folder: Path | None = None) -> int:
    """Run Python, and give the peak memory of its largest process."""
    peak = int(python("-c", _PEAK_MEMORY, sys.executable, *arguments, folder=folder))
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))
