"""Copies documents saved in the desktop's home to the shared folder, where they outlive the container."""

import asyncio
import filecmp
import itertools
import os
import shutil
from contextlib import suppress
from pathlib import Path

SHARED = Path("/shared")
_SCRATCH = (".tmp", ".part", ".lock")


class Rescue:
    def __init__(self) -> None:
        self._copies: dict[Path, Path] = {}
        self._copied: dict[Path, tuple[int, int]] = {}

    async def keep_watch(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            self.sweep()

    def sweep(self) -> None:
        for folder, folders, names in os.walk(Path.home()):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in names:
                if not name.startswith(".") and not name.endswith(_SCRATCH) and f"{name}.part" not in names:
                    with suppress(OSError):
                        self._copy(Path(folder, name))

    def _copy(self, source: Path) -> None:
        status = source.lstat()
        version = (status.st_mtime_ns, status.st_size)
        if self._copied.get(source) == version or source.is_symlink() or not source.is_file():
            return
        if source not in self._copies:
            self._copies[source] = _place_for(source)
        partial = SHARED / f".{source.name}.part"
        shutil.copyfile(source, partial)
        partial.replace(self._copies[source])
        self._copied[source] = version


def _place_for(source: Path) -> Path:
    names = itertools.chain([source.name], (f"{source.stem} ({n}){source.suffix}" for n in itertools.count(2)))
    return next(path for path in map(SHARED.joinpath, names) if not path.exists() or filecmp.cmp(path, source))
