"""The folder that a run shares with its container: what went in, and what is new in it."""

import heapq
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from runner.runs import leftovers
from runner.runs.inputs import MB, Inputs, Item
from runner.runs.names import free_name, safe_name
from runner.runs.result import FileInfo
from runner.runs.store import read_json, write_json
from runner.runs.tree import FOLDER_MODE, MAX_DEPTH, digest, enter, new_file, open_file, open_folder, walk
from runner.settings import Settings

_UNPRIVILEGED = 1000
_CLOCK_TICK_NS = 20_000_000
"""File times are coarse: a second write within this long of the first may leave them as they were."""
_OVERSHOOT = 2
"""The watchdog stops a container only after it has passed a limit, so the host reads somewhat more than the limit."""


def container_user() -> tuple[int, int]:
    """The uid and gid to run a container as: the user's own, but never root's."""
    return (os.getuid(), os.getgid()) if os.getuid() else (_UNPRIVILEGED, _UNPRIVILEGED)


class Stamp(NamedTuple):
    """What changes whenever a file's content does."""

    size: int
    inode: int
    modified: int
    changed: int

    @classmethod
    def of(cls, found: os.stat_result) -> "Stamp":
        return cls(found.st_size, found.st_ino, found.st_mtime_ns, found.st_ctime_ns)


class Changes(NamedTuple):
    files: list[FileInfo]
    downloads: list[str]
    """Those that are half-finished."""
    complete: bool
    """False if the folder is so far past its limits that some of it was not read."""


class SharedFolder:
    def __init__(self, run_folder: Path, settings: Settings) -> None:
        self.path = run_folder / "files"
        self._settings = settings
        self._manifest = run_folder / "inputs.json"
        self._inputs: dict[str, str] = {}
        self._digests: dict[Stamp, str] = {}
        self._seen: set[tuple[str, ...]] = set()
        self._busy = threading.Lock()
        with suppress(FileNotFoundError):
            self._inputs = read_json(self._manifest)["sha256"]

    def create(self) -> None:
        self.path.mkdir(FOLDER_MODE)
        with open_folder(self.path) as folder:
            _hand_over(folder)

    def copy_in(self, inputs: Inputs) -> list[str]:
        """Returns the names that the inputs got, which are their own unless those were taken."""
        placed: dict[tuple[str, ...], tuple[str, ...]] = {(): ()}
        with self._busy:
            for item in inputs.items:
                parents = placed[item.parts[:-1]]
                with open_folder(self.path, parents) as folder:
                    placed[item.parts] = *parents, free_name(item.parts[-1], folder)
                    self._copy(item, folder, placed[item.parts])
            write_json(self._manifest, {"version": 1, "sha256": self._inputs})
        return [parts[0] for parts in placed.values() if len(parts) == 1]

    def _copy(self, item: Item, folder: int, parts: tuple[str, ...]) -> None:
        if item.size is None:
            os.mkdir(parts[-1], FOLDER_MODE, dir_fd=folder)
            with enter(folder, parts[-1]) as made:
                _hand_over(made)
            return
        with item.source.open("rb") as source, new_file(folder, parts[-1]) as copy:
            sha256 = digest(source, item.size, copy.write)
            copy.flush()
            modified = min(os.fstat(source.fileno()).st_mtime_ns, time.time_ns() - _CLOCK_TICK_NS)
            os.utime(copy.fileno(), ns=(modified, modified))
            _hand_over(copy.fileno())
            self._inputs["/".join(parts)] = self._digests[Stamp.of(os.fstat(copy.fileno()))] = sha256

    def measure(self) -> tuple[int, int]:
        """Bytes and entries, counted until either passes its limit."""
        size = files = 0
        for entry in walk(self.path):
            size, files = size + (entry.stat.st_size if entry.is_file else 0), files + 1
            if entry.is_folder and len(entry.parts) == MAX_DEPTH:
                # What is nested deeper cannot be counted, and so must not pass for nothing.
                files += self._settings.max_shared_files
            if size > self._settings.max_shared_mb * MB or files > self._settings.max_shared_files:
                break
        return size, files

    def excess(self) -> str | None:
        """The limit that the folder has passed, in a sentence."""
        settings, (size, files) = self._settings, self.measure()
        if size > settings.max_shared_mb * MB:
            return f"The shared folder passed {settings.max_shared_mb} MB; max_shared_mb raises that."
        if files > settings.max_shared_files:
            return f"The shared folder passed {settings.max_shared_files} files; max_shared_files raises that."
        return None

    def changes(self) -> Changes:
        with self._busy:
            digests, complete = self._read_all()
            changed = {path: found for path, found in digests.items() if self._inputs.get(path) != found[1]}
        downloads = leftovers.downloads({path: size for path, (size, _) in changed.items()})
        unfinished = {*downloads, *downloads.values()}
        files = [
            FileInfo(path=path, bytes=size, sha256=sha256)
            for path, (size, sha256) in sorted(changed.items())
            if path not in unfinished
        ]
        return Changes(files, sorted(downloads.values()), complete)

    def _read_all(self) -> tuple[dict[str, tuple[int, str]], bool]:
        """Each file's size and digest, and whether that is all of them."""
        # A flood must not crowd out the real results: first come those seen before, then the oldest and smallest.
        seen, most = self._seen, self._settings.max_shared_files * _OVERSHOOT
        files = ((Stamp.of(entry.stat), entry.parts) for entry in walk(self.path) if entry.is_file)
        stamps = heapq.nsmallest(most + 1, files, key=lambda file: (file[1] not in seen, file[0].modified))
        complete = len(stamps) <= most
        budget = self._settings.max_shared_mb * MB * _OVERSHOOT
        known, self._digests, self._seen = self._digests, {}, set()
        settled_before = time.time_ns() - _CLOCK_TICK_NS
        found: dict[str, tuple[int, str]] = {}
        for stamp, parts in sorted(stamps[:most], key=lambda file: (file[1] not in seen, file[0].size)):
            path = safe_name("/".join(parts))
            if leftovers.is_scratch(path):
                continue
            if stamp.size > budget:
                complete = False
                continue
            budget -= stamp.size
            self._seen.add(parts)
            with suppress(OSError):
                sha256 = known.get(stamp) or self._read(parts, stamp.size)
                found[path] = stamp.size, sha256
                if stamp in known or stamp.changed < settled_before:
                    self._digests[stamp] = sha256
        return found, complete

    def _read(self, parts: tuple[str, ...], size: int) -> str:
        with open_folder(self.path, parts[:-1]) as folder, open_file(folder, parts[-1]) as file:
            return digest(file, size)


def _hand_over(descriptor: int) -> None:
    os.fchown(descriptor, *container_user())
