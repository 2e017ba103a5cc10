"""Time melseg, and print the tables of docs/speed.md.

    pip install ".[peers]"
    MELSEG_DATA=../shared python -m benchmarks.speed [TABLE...]

It needs a Unix system. Jobs that need the research corpora are left out without `MELSEG_DATA`.
"""

import argparse
import os
import platform
import tempfile
import warnings
from pathlib import Path

from benchmarks.timing import grid, peers, scale

TABLES = {
    "peers": peers.report,
    "readers": grid.report_readers,
    "exports": grid.report_exports,
    "commands": grid.report_commands,
    "detectors": grid.report_detectors,
    "scale": scale.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)}")
    names = parser.parse_args().tables or TABLES
    if unknown := set(names) - set(TABLES):
        parser.error(f"there is no table {', '.join(unknown)}")
    warnings.simplefilter("ignore")
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            TABLES[name](Path(scratch))


if __name__ == "__main__":
    main()
