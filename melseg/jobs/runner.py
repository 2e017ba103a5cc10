"""Cut the files under some paths into chunks, and run a task over the melodies of a chunk."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from melseg.core.annotation import AnnotatedMelody
from melseg.core.errors import MelsegError, ReadError
from melseg.io.inputs import Input, Unopened, list_files, opened
from melseg.io.notices import MOST_NOTICES, Notices
from melseg.io.reading import melodies_in
from melseg.io.score import ReadOptions
from melseg.jobs.tasks import Task

#: Files, each with the path that the user gave for it. Most are left for a worker to open.
Chunk: TypeAlias = list[tuple[str, Unopened | Input | ReadError]]
_OpenChunk: TypeAlias = list[tuple[str, Input | ReadError]]

_CHUNK_BYTES = 200_000
_FIRST_CHUNK_FILES = 8
_MOST_CHUNK_FILES = 256


class Done(NamedTuple):
    """What came of a chunk. `fruitful` has the given paths that led to a melody or an error."""

    outcomes: Iterable[Any]
    fruitful: set[str]
    notices: Sequence[str] = ()
    checksum: int = 0  #: of the files as they were read


class Job(NamedTuple):
    options: ReadOptions
    task: Task[Any]

    def lazily(self, chunk: Chunk) -> Done:
        """Work as the outcomes are taken; `fruitful` is complete only after the last."""
        fruitful: set[str] = set()
        files = with_contents(chunk)
        return Done(self._outcomes(files, fruitful), fruitful, checksum=checksum(files))

    def for_workers(self) -> "Job":
        """Without the run's count of notices, which stays in the main process."""
        return self._replace(options=replace(self.options, notices=None))

    def eagerly(self, chunk: Chunk) -> Done:
        """Do all the work now, and keep the notices for the main process to show."""
        notices = _KeptNotices()
        done = self._replace(options=replace(self.options, notices=notices)).lazily(chunk)
        return done._replace(outcomes=list(done.outcomes), notices=notices.messages)

    def _outcomes(self, chunk: _OpenChunk, fruitful: set[str]) -> Iterator[Any]:
        errors: list[MelsegError] = []

        def melodies() -> Iterator[AnnotatedMelody]:
            for path, found in chunk:
                for item in melodies_in(found, self.options):
                    fruitful.add(path)
                    if isinstance(item, ReadError):
                        errors.append(item)
                    else:
                        yield item

        for outcome in self.task(melodies()):
            yield from errors
            errors.clear()
            yield outcome
        yield from errors


class _KeptNotices(Notices):
    def __init__(self) -> None:
        self.messages: list[str] = []

    def __call__(self, message: str) -> None:
        if len(self.messages) <= MOST_NOTICES:
            self.messages.append(message)


def in_chunks(paths: Sequence[str], on_file: Callable[[], object]) -> Iterator[Chunk]:
    """The same files always give the same chunks. Small ones come first, to start every worker."""
    chunk: Chunk = []
    size, most_files = 0, _FIRST_CHUNK_FILES
    for path in paths:
        for found, own_size in _with_sizes(path):
            on_file()
            chunk.append((path, found))
            size += own_size
            if size >= _CHUNK_BYTES or len(chunk) == most_files:
                yield chunk
                chunk, size, most_files = [], 0, min(most_files * 3 // 2, _MOST_CHUNK_FILES)
    if chunk:
        yield chunk


def _with_sizes(path: str) -> Iterator[tuple[Unopened | Input | ReadError, int]]:
    """A zip is opened here, so that its members can go to different workers."""
    for file in list_files(path):
        if isinstance(file, Unopened) and (size := file.plain_size()) is not None:
            yield file, size
        else:
            yield from ((own, len(_data(own))) for own in opened([file]))


def with_contents(chunk: Chunk) -> _OpenChunk:
    """The chunk with every file read."""
    return [(path, found) for path, file in chunk for found in opened([file])]


def checksum(files: _OpenChunk) -> int:
    """Changes with any file's name, contents or error. Those of a chunk's parts add up to it."""
    total = 0
    for _, found in files:
        about = found.source if isinstance(found, Input) else str(found)
        total += zlib.crc32(_data(found), zlib.crc32(about.encode(errors="backslashreplace")))
    return total


def _data(found: Input | ReadError) -> bytes:
    return found.data if isinstance(found, Input) else b""


def lost(chunk: Chunk, cause: str) -> Done:
    """The result for a chunk of one file that took its worker with it."""
    [(path, found)] = chunk
    error = ReadError(cause, source=found.source)
    return Done([error], {path}, checksum=checksum(with_contents(chunk)))


def joined(parts: Sequence[Done]) -> Done:
    """The result of a chunk that was done in parts."""
    return Done(
        [outcome for part in parts for outcome in part.outcomes],
        {path for part in parts for path in part.fruitful},
        [notice for part in parts for notice in part.notices],
        sum(part.checksum for part in parts),
    )
