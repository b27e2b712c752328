"""Making a shared folder fit for ordinary programs once its container has ended."""

import os
import stat
from collections import Counter
from pathlib import Path

from runner.runs.names import free_name, safe_name
from runner.runs.tree import FILE_MODE, FOLDER_MODE, MAX_DEPTH, Entry, enter, open_file, open_folder, walk

_LONGEST_PATH = 768
"""In bytes. macOS allows 1,024, and the run's folder or the output folder comes before it."""

_DROPPED = "Links and special files removed from the shared folder"
_RENAMED = "Files renamed because their names held control characters or broken text"
_MOVED = "Files and folders moved to the top of the shared folder because they were nested too deep"
_FAILED = "Files in the shared folder that could not be made safe"


def seal(root: Path) -> list[str]:
    """Leaves only plain files and folders that the user owns and can read, and says what else it had to do."""
    done: Counter[str | None] = Counter()
    with open_folder(root) as top:
        _make_plain(top, FOLDER_MODE)
        # A walk may miss what is renamed under it, so only one that renames nothing has seen everything.
        renames = -1
        while renames != (renames := done[_RENAMED] + done[_MOVED]):
            done[_FAILED] = 0
            pending: list[tuple[str, ...]] = [()]
            while pending:
                for entry in walk(root, pending.pop()):
                    try:
                        done[_seal(entry, top, pending)] += 1
                    except OSError:
                        done[_FAILED] += 1
    return [f"{what}: {count}." for what, count in done.items() if what and count]


def _seal(entry: Entry, top: int, pending: list[tuple[str, ...]]) -> str | None:
    if entry.is_folder:
        with enter(entry.folder, entry.name) as folder:
            _make_plain(folder, FOLDER_MODE)
    elif entry.is_file:
        with open_file(entry.folder, entry.name) as file:
            _make_plain(file.fileno(), FILE_MODE)
    else:
        os.unlink(entry.name, dir_fd=entry.folder)
        return _DROPPED
    too_deep = entry.is_folder and len(entry.parts) == MAX_DEPTH
    if too_deep or len(os.fsencode("/".join(entry.parts))) > _LONGEST_PATH:
        name = _move(entry, top)
        if entry.is_folder:
            pending.append((name,))
        return _MOVED
    if safe_name(entry.name) != entry.name:
        entry.name = _move(entry, entry.folder)
        return _RENAMED
    return None


def _move(entry: Entry, folder: int) -> str:
    name = free_name(safe_name(entry.name), folder)
    os.rename(entry.name, name, src_dir_fd=entry.folder, dst_dir_fd=folder)
    return name


def _make_plain(descriptor: int, mode: int) -> None:
    # A needless change would alter the file's stamp, and have it read again.
    found = os.fstat(descriptor)
    if found.st_uid != os.getuid():
        os.fchown(descriptor, os.getuid(), os.getgid())
    if stat.S_IMODE(found.st_mode) != mode:
        os.fchmod(descriptor, mode)
