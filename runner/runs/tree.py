"""Reading and writing in a folder that a container may be rearranging at the same moment.

Every step is taken from an open folder, one name at a time and never through a link, so nothing leads outside it.
"""

import hashlib
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

FILE_MODE = 0o644
FOLDER_MODE = 0o755
MAX_DEPTH = 48
"""A walk holds two descriptors a level, and macOS allows a process 256."""

_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_CHUNK = 1 << 20


@dataclass
class Entry:
    folder: int
    """The open folder that holds it, valid until the walk moves on."""
    parents: tuple[str, ...]
    name: str
    stat: os.stat_result

    @property
    def parts(self) -> tuple[str, ...]:
        return *self.parents, self.name

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.stat.st_mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.stat.st_mode)


def walk(root: Path, below: tuple[str, ...] = ()) -> Iterator[Entry]:
    """All that is under `root` down to MAX_DEPTH, a folder before its contents. Whoever renames one sets its `name`."""
    with open_folder(root, below) as folder:
        yield from _walk(folder, below)


def _walk(folder: int, parents: tuple[str, ...]) -> Iterator[Entry]:
    with os.scandir(folder) as listing:
        for found in listing:
            # An entry may be gone, or be something else, by the time it is looked at.
            with suppress(OSError):
                entry = Entry(folder, parents, found.name, found.stat(follow_symlinks=False))
                yield entry
                if entry.is_folder and len(entry.parts) < MAX_DEPTH:
                    with enter(folder, entry.name) as inner:
                        yield from _walk(inner, entry.parts)


@contextmanager
def open_folder(root: Path, parts: Sequence[str] = ()) -> Iterator[int]:
    with ExitStack() as opened:
        folder = opened.enter_context(enter(None, str(root)))
        for name in parts:
            folder = opened.enter_context(enter(folder, name))
        yield folder


@contextmanager
def enter(parent: int | None, name: str) -> Iterator[int]:
    folder = _open(parent, name, os.O_DIRECTORY, FOLDER_MODE)
    try:
        if not os.fstat(folder).st_mode & stat.S_IXUSR:
            os.fchmod(folder, FOLDER_MODE)
        yield folder
    finally:
        os.close(folder)


@contextmanager
def open_file(folder: int, name: str) -> Iterator[BinaryIO]:
    with open(name, "rb", opener=lambda *_: _open(folder, name, 0, FILE_MODE)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(0, "Not a regular file")
        yield file


def _open(folder: int | None, name: str, flags: int, unlocked_mode: int) -> int:
    try:
        return os.open(name, _READ | flags, dir_fd=folder)
    except PermissionError:
        # The container runs as the user, so what it has locked the user can unlock. Python raises these for a link.
        with suppress(NotImplementedError, ValueError):
            os.chmod(name, unlocked_mode, dir_fd=folder, follow_symlinks=False)
        return os.open(name, _READ | flags, dir_fd=folder)


@contextmanager
def new_file(folder: int, name: str) -> Iterator[BinaryIO]:
    """Fails if anything has that name, a link included, and leaves no half-written file."""
    with open(name, "xb", opener=lambda _, flags: os.open(name, flags, FILE_MODE, dir_fd=folder)) as file:
        try:
            yield file
            file.flush()
        except BaseException:
            os.unlink(name, dir_fd=folder)
            raise


def digest(source: BinaryIO, size: int, copy_to: Callable[[bytes], object] = len) -> str:
    """The SHA-256 of the first `size` bytes, so a file that keeps growing cannot hold up its reader."""
    sha256 = hashlib.sha256()
    while chunk := source.read(min(size, _CHUNK)):
        sha256.update(chunk)
        copy_to(chunk)
        size -= len(chunk)
    return sha256.hexdigest()
