"""An output that survives a kill: a hidden draft, and a journal of the chunks that are in it.

A journal line holds a digest of a chunk's files and of the command, and the length and checksum
of its text. A later run keeps the leading chunks for which all of these still agree, so neither
a torn line nor a write that never reached the disk can spoil the result.
"""

import hashlib
import json
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from melseg.core.errors import MelsegError
from melseg.core.version import __version__
from melseg.detectors import Detector
from melseg.export.text import TextFormat
from melseg.jobs.runner import Chunk, Done, checksum, with_contents


def detector_identity(model: Detector) -> str:
    """Changes with the detector's settings, its saved model, and its own source file."""
    owners = (type(model), getattr(model, "profile", None))
    modules = [sys.modules.get(getattr(owner, "__module__", "")) for owner in owners]
    files = [model.saved_as, *(getattr(module, "__file__", None) for module in modules)]
    sums = [zlib.crc32(Path(file).read_bytes()) for file in files if file and os.path.isfile(file)]
    return f"{model.spec} {sums}"


class Draft:
    """Call `resume`, then `add` for each chunk that it gives, then `finish`."""

    def __init__(self, text: IO[bytes], journal: IO[bytes], layout: TextFormat[Any], command: str):
        self.was_started = os.fstat(journal.fileno()).st_size > 0
        self.files_kept = 0
        self._text = text
        self._journal = journal
        self._layout = layout
        self._command_digest = hashlib.sha256(_encoded(f"{__version__} {command}")).hexdigest()[:32]
        self._results = 0

    @property
    def is_empty(self) -> bool:
        return self._results == 0

    def resume(self, chunks: Iterator[Chunk]) -> tuple[list[Done], Iterator[Chunk]]:
        """The errors of the chunks that are done already, and the chunks that are left."""
        kept = []
        text_end = journal_end = 0
        self._text.seek(0)
        self._journal.seek(0)
        for chunk in chunks:
            if (done := self._recall(chunk)) is None:
                chunks = chain([chunk], chunks)
                break
            kept.append(done)
            self.files_kept += len(chunk)
            text_end, journal_end = self._text.tell(), self._journal.tell()
        for file, end in ((self._journal, journal_end), (self._text, text_end)):
            file.seek(end)
            file.truncate()
        return kept, chunks

    def add(self, texts: Sequence[str], done: Done) -> None:
        errors = [str(one) for one in done.outcomes if isinstance(one, MelsegError)]
        lead = self._layout.separator if self._results else self._layout.header
        data = _encoded(lead + self._layout.separator.join(texts)) if texts else b""
        self._results += len(texts)
        written = [self._digest(done.checksum), len(data), zlib.crc32(data), len(texts)]
        line = json.dumps([*written, errors, sorted(done.fruitful)]) + "\n"
        for file, addition in ((self._text, data), (self._journal, line.encode())):
            file.write(addition)
            file.flush()

    def finish(self) -> None:
        self._text.write(_encoded(self._layout.header * self.is_empty + self._layout.footer))

    def _recall(self, chunk: Chunk) -> Done | None:
        line = self._journal.readline()
        try:
            digest, size, text_sum, results, errors, fruitful = json.loads(line)
            is_same = digest == self._digest(checksum(with_contents(chunk)))
            if not is_same or line[-1:] != b"\n" or zlib.crc32(self._text.read(size)) != text_sum:
                return None
        except (ValueError, TypeError):
            return None
        self._results += results
        return Done(list(map(MelsegError, errors)), set(fruitful))

    def _digest(self, files_checksum: int) -> str:
        return f"{self._command_digest} {files_checksum}"


@contextmanager
def open_draft(output: Path, layout: TextFormat[Any], command: str) -> Iterator[Draft]:
    """The draft takes the place of `output` if the block ends well.

    Otherwise it stays for the next run, unless there is nothing in it.
    """
    target = output.resolve()
    stem = f".melseg-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}"
    text_path, journal_path = target.with_name(f"{stem}.part"), target.with_name(f"{stem}.journal")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            journal = stack.enter_context(open(journal_path, "a+b"))
            _lock(journal, output)
            try:
                with open(text_path, "a+b") as text:
                    draft = Draft(text, journal, layout, command)
                    yield draft
                    draft.finish()
                if target.exists():
                    text_path.chmod(target.stat().st_mode)
                text_path.replace(target)
            finally:
                if not (text_path.exists() and text_path.stat().st_size):
                    stack.close()
                    text_path.unlink(missing_ok=True)
                    journal_path.unlink(missing_ok=True)
    except OSError as error:
        raise MelsegError(f"{output}: cannot be written: {error.strerror or error}") from error


def _lock(journal: IO[bytes], output: Path) -> None:
    """Two runs would mix their lines in the one draft. A lock ends with its process."""
    try:
        if sys.platform == "win32":
            import msvcrt

            journal.seek(0)
            msvcrt.locking(journal.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.lockf(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise MelsegError(f"{output} is being written by another run") from None
    except OSError:  # some network disks have no locks
        return


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
