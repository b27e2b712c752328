"""Deciding what a task's inputs hold, and refusing what cannot be used, before anything is copied."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from runner.errors import BadInput
from runner.home import home
from runner.runs.names import safe_name
from runner.runs.tree import MAX_DEPTH
from runner.settings import Settings

MB = 1 << 20


@dataclass(frozen=True)
class Item:
    source: Path
    parts: tuple[str, ...]
    """Where it goes in the shared folder."""
    size: int | None
    """None for a folder."""


@dataclass
class Inputs:
    items: list[Item] = field(default_factory=list)
    """A folder comes before its contents."""
    left_out: list[Path] = field(default_factory=list)


def survey(paths: Sequence[Path], settings: Settings, used: tuple[int, int] = (0, 0)) -> Inputs:
    """`used` is the bytes and files that the shared folder holds already."""
    inputs = Inputs()
    size, files = used
    for name, path in _by_name(paths).items():
        try:
            for item in _items(path, (name,), Path(os.path.realpath(path)), inputs.left_out):
                inputs.items.append(item)
                size, files = size + (item.size or 0), files + 1
                if size > settings.max_shared_mb * MB:
                    raise _too_much(path, f"{settings.max_shared_mb} MB", "max_shared_mb")
                if files > settings.max_shared_files:
                    raise _too_much(path, f"{settings.max_shared_files} files", "max_shared_files")
        except OSError as error:
            raise BadInput(
                f"Cannot read the input {error.filename} ({error.strerror}); check its path and permissions."
            ) from error
    return inputs


def _too_much(path: Path, limit: str, setting: str) -> BadInput:
    return BadInput(f"With {path} the shared folder would pass {limit}; hand in less, or raise `{setting}`.")


def _by_name(paths: Sequence[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in (Path(os.path.normpath(each.absolute())) if each.name == ".." else each.absolute() for each in paths):
        name = safe_name(path.name) or "root"
        if named.setdefault(name, path) != path:
            raise BadInput(f"The inputs {named[name]} and {path} have one name; rename one, or hand in their folders.")
    return named


def _items(path: Path, parts: tuple[str, ...], root: Path, left_out: list[Path]) -> Iterator[Item]:
    found = path.stat()
    if stat.S_ISREG(found.st_mode):
        path.open("rb").close()
        yield Item(path, parts, found.st_size)
    elif not stat.S_ISDIR(found.st_mode):
        raise BadInput(f"The input {path} is a pipe, socket or device; save its content to a file and hand that in.")
    elif len(parts) >= MAX_DEPTH:
        raise BadInput(f"The input {root} is nested {MAX_DEPTH} folders deep; hand in an archive of it.")
    else:
        yield Item(path, parts, None)
        state = home()
        for child in path.iterdir():
            if _belongs(child, root, state):
                yield from _items(child, (*parts, safe_name(child.name)), root, left_out)
            else:
                left_out.append(child)


def _belongs(path: Path, root: Path, state: Path) -> bool:
    """Whether to copy something found in the input folder `root`. The state folder holds other runs' private files."""
    mode = path.lstat().st_mode
    if stat.S_ISREG(mode):
        return True
    real = Path(os.path.realpath(path))
    if real.is_relative_to(state) and not root.is_relative_to(state):
        return False
    return stat.S_ISDIR(mode) or (real.is_relative_to(root) and real.is_file())
