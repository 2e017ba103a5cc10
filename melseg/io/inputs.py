"""Find the files to read among paths, folders and zips, in a fixed order."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from melseg.core.errors import ReadError
from melseg.core.kernel import expect_long_job
from melseg.io.formats import (
    HEAD_BYTES,
    MUSIC_EXTENSIONS,
    TABLE_EXTENSIONS,
    detect_format,
    is_other_xml,
    is_recording,
    may_be_table,
)
from melseg.io.limits import MAX_ARCHIVE_DEPTH, MAX_FILE_BYTES, MAX_FORMAT_BYTES

if TYPE_CHECKING:
    from zipfile import ZipFile

PathLike: TypeAlias = str | os.PathLike[str]

_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|changelog)([-_ ][^.]*)?(\.txt)?")
_NEVER_MUSIC = (".md", ".rst", ".html", ".htm", ".pdf", ".py", ".ipynb", ".mscz", ".npz", ".xlsx")
_SCORE_EXTENSIONS = {*MUSIC_EXTENSIONS, ".xml"}
_MANY_FILES = 2000
_LARGE_MEMBER_BYTES = 2**20
_ZIP_SIGN = b"PK\x03\x04"
_GZIP_SIGN = b"\x1f\x8b"


class Input(NamedTuple):
    """One file's bytes. `must_be_music` is false for a file that a folder happens to hold."""

    source: str
    data: bytes
    format: str
    must_be_music: bool


class Unopened(NamedTuple):
    """A file's path. `is_named` is false for one that was found in a folder."""

    source: str
    is_named: bool

    def inputs(self) -> Iterator[Input | ReadError]:
        """What it holds: one input, none if it is not music, or several if it is a zip."""
        return _in_file(self.source, is_named=self.is_named)

    def plain_size(self) -> int | None:
        """Its bytes, if it is a regular file with the name of a single score."""
        name = self.source
        if name[name.rfind(".") :].lower() not in _SCORE_EXTENSIONS:
            return None
        try:
            status = os.stat(name)
        except OSError:
            return None
        return status.st_size if stat.S_ISREG(status.st_mode) else None


def find_inputs(path: PathLike) -> Iterator[Input | ReadError]:
    """Each file at or under `path` that may be music, or the reason why it cannot be opened."""
    return opened(list_files(path))


def list_files(path: PathLike) -> Iterable[Unopened | ReadError]:
    """The files at or under `path`, and any folder that cannot be listed."""
    name = os.fspath(path)
    return _in_folder(name) if os.path.isdir(name) else [Unopened(name, is_named=True)]


def opened(files: Iterable[Unopened | Input | ReadError]) -> Iterator[Input | ReadError]:
    """`files`, with those that are unopened replaced by what they hold."""
    for file in files:
        yield from file.inputs() if isinstance(file, Unopened) else [file]


def _in_folder(folder: str) -> Iterator[Unopened | ReadError]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield ReadError(error.strerror or str(error), source=folder)
        return
    if len(entries) > _MANY_FILES:
        expect_long_job()
    for entry in entries:
        if _is_hidden(entry.name):
            continue
        if entry.is_dir():
            if not (entry.is_symlink() and _leads_back(entry.path, folder)):
                yield from _in_folder(entry.path)
        elif _is_paperwork(entry.name):
            continue
        elif entry.is_file() or (entry.is_symlink() and not os.path.exists(entry.path)):
            yield Unopened(entry.path, is_named=False)


def _leads_back(link: str, folder: str) -> bool:
    target, inside = Path(link).resolve(), Path(folder).absolute()
    return any(above.resolve().is_relative_to(target) for above in (inside, *inside.parents))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def _is_paperwork(file_name: str) -> bool:
    lowered = file_name.lower()
    return lowered.endswith(_NEVER_MUSIC) or _PAPERWORK.fullmatch(lowered) is not None


def _extension(name: str) -> str:
    stem = name.lower().removesuffix(".gz")
    return stem[stem.rfind(".") :]


def _in_file(path: str, *, is_named: bool) -> Iterator[Input | ReadError]:
    try:
        with open(path, "rb", buffering=0) as file:
            data = file.read(HEAD_BYTES)
            if data.startswith(_ZIP_SIGN):
                yield from _in_zip(path, path, is_named=is_named, depth=1)
                return
            found = _format(path, data, is_named)
            if not found:
                return
            if len(data) == HEAD_BYTES:
                _check_size(os.fstat(file.fileno()).st_size, found)
            while chunk := file.read(max(len(data), HEAD_BYTES)):
                data += chunk
                _check_size(len(data), found)
        yield from _in_bytes(path, data, is_named=is_named, depth=0)
    except NotADirectoryError:
        yield from _in_named_member(path)
    except OSError as error:
        yield ReadError(error.strerror or str(error), source=path)
    except ReadError as error:
        yield ReadError(error.cause, source=path)


def _size_limit(format_name: str) -> int:
    return MAX_FORMAT_BYTES.get(format_name, MAX_FILE_BYTES)


def _check_size(size: int, format_name: str) -> None:
    if size > (limit := _size_limit(format_name)):
        raise ReadError(f"is larger than the limit of {limit >> 20} MB")


def _format(source: str, data: bytes, is_named: bool) -> str | None:
    """A reader's name, or "packed" for a zip or gzip; None for a file to pass over."""
    if data.startswith((_ZIP_SIGN, _GZIP_SIGN)):
        return "packed"
    if found := detect_format(data):
        return found
    if is_named and is_recording(source):
        raise ReadError("is a recording: give it to `melseg segment`, apart from any scores")
    extension = _extension(source)
    if extension == ".xml":
        return "musicxml" if is_named or not is_other_xml(data) else None
    is_table = is_named or (extension in TABLE_EXTENSIONS and may_be_table(data))
    return MUSIC_EXTENSIONS.get(extension, "table" if is_table else None)


def _in_bytes(
    source: str, data: bytes, *, is_named: bool, depth: int
) -> Iterator[Input | ReadError]:
    if data.startswith(_GZIP_SIGN):
        from melseg.io.archive import gunzip, gunzip_start

        if not (found := _format(source, gunzip_start(data, HEAD_BYTES), is_named)):
            return
        data = gunzip(data, _size_limit(found))
        if data.startswith(_GZIP_SIGN):
            raise ReadError("is gzipped more than once")
    if data.startswith(_ZIP_SIGN):
        yield from _in_zip(source, data, is_named=is_named, depth=depth + 1)
    elif found := _format(source, data, is_named):
        _check_size(len(data), found)
        yield Input(source, data, found, is_named or _extension(source) in MUSIC_EXTENSIONS)


def _in_zip(
    source: str, content: bytes | str, *, is_named: bool, depth: int
) -> Iterator[Input | ReadError]:
    from melseg.io.archive import open_zip

    with open_zip(content) as archive:
        names = archive.namelist()
        if "META-INF/container.xml" in names:
            if isinstance(content, str):
                _check_size(os.path.getsize(content), "musicxml")
                content = Path(content).read_bytes()
            yield Input(source, content, "musicxml", is_named or _extension(source) == ".mxl")
            return
        if depth > MAX_ARCHIVE_DEPTH:
            raise ReadError(f"zips are nested more than {MAX_ARCHIVE_DEPTH} deep")
        if len(names) > _MANY_FILES:
            expect_long_job()
        for name in sorted(names, key=lambda name: name.split("/")):
            steps = name.removeprefix("./").split("/")
            if steps[-1] and not (any(map(_is_hidden, steps)) or _is_paperwork(steps[-1])):
                yield from _in_member(source, archive, name, is_named=False, depth=depth)


def _in_member(
    zip_source: str, archive: "ZipFile", name: str, *, is_named: bool, depth: int
) -> Iterator[Input | ReadError]:
    from melseg.io.archive import member_size, read_member, read_member_start

    source = f"{zip_source}/{name}"
    try:
        if member_size(archive, name) > _LARGE_MEMBER_BYTES:  # perhaps a recording, of any size
            start = read_member_start(archive, name, HEAD_BYTES)
            if not _format(source, start, is_named):
                return
        yield from _in_bytes(source, read_member(archive, name), is_named=is_named, depth=depth)
    except ReadError as error:
        yield ReadError(error.cause, source=source)


def _in_named_member(path: str) -> Iterator[Input | ReadError]:
    """Read `a.zip/member`, the form in which results name their source."""
    from melseg.io.archive import open_zip

    outer = next((parent for parent in Path(path).parents if parent.is_file()), Path(path))
    try:
        with open_zip(str(outer)) as archive:
            name = Path(path).relative_to(outer).as_posix()
            yield from _in_member(str(outer), archive, name, is_named=True, depth=1)
    except ReadError:
        yield ReadError("No such file or directory", source=path)
