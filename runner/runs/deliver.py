"""Copying a run's results to a folder of the user's, where nothing is ever overwritten."""

import os
import stat
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from runner.errors import BadInput
from runner.runs.names import alternatives, is_hidden
from runner.runs.result import FileInfo
from runner.runs.tree import digest, new_file, open_file, open_folder

_FOLDER = os.O_RDONLY | os.O_DIRECTORY


@dataclass
class Delivery:
    paths: dict[str, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    failure: str | None = None


def check_output(output: Path) -> None:
    """Refuses a folder that cannot be written to, without making it."""
    try:
        nearest = next(each for each in (output, *output.parents) if each.is_symlink() or each.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise BadInput(f"Cannot write to the output folder {output} ({error.strerror}); choose another.") from error


def deliver(shared: Path, files: Sequence[FileInfo], output: Path) -> Delivery:
    delivery = Delivery()
    visible = [file for file in files if not is_hidden(file.path)]
    for file in visible:
        try:
            target = delivery.paths[file.path] = _deliver(shared, file, output)
        except OSError as error:
            delivery.failure = (
                f"Not every file could be copied to {output} ({file.path}: {error.strerror}); all are in {shared}."
            )
        else:
            if target != output / file.path:
                delivery.notes.append(f"{output / file.path} was taken, so the file is at {target}.")
    if len(visible) < len(files):
        delivery.notes.append(f"Dot files not copied, but kept in {shared}: {len(files) - len(visible)}.")
    return delivery


def _deliver(shared: Path, file: FileInfo, output: Path) -> Path:
    *parents, wanted = file.path.split("/")
    output.mkdir(parents=True, exist_ok=True)
    with ExitStack() as opened:
        source = opened.enter_context(open_file(opened.enter_context(open_folder(shared, parents)), wanted))
        folder = os.open(output, _FOLDER)
        opened.callback(os.close, folder)
        for parent in parents:
            # The container chose this name, so it must not lead through a link of the user's to somewhere else.
            name = next(each for each in alternatives(parent) if _make_folder(folder, each))
            folder, output = os.open(name, _FOLDER | os.O_NOFOLLOW, dir_fd=folder), output / name
            opened.callback(os.close, folder)
        names = alternatives(wanted)
        while not _is_copy(output / (name := next(names)), file):
            with suppress(FileExistsError), new_file(folder, name) as copy:
                digest(source, file.bytes, copy.write)
                break
        return output / name


def _make_folder(parent: int, name: str) -> bool:
    """Whether a real folder now has this name."""
    with suppress(FileExistsError):
        os.mkdir(name, dir_fd=parent)
    return stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode)


def _is_copy(path: Path, file: FileInfo) -> bool:
    """Fetching a run's files twice should not leave two of each."""
    with suppress(OSError):
        found = path.lstat()
        if stat.S_ISREG(found.st_mode) and found.st_size == file.bytes:
            with path.open("rb") as existing:
                return digest(existing, file.bytes) == file.sha256
    return False
