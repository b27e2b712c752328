"""The list of runs, kept so that asking for it every second costs little however many are stored."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from runner.errors import BadInput, HotdeskError
from runner.runs import store
from runner.runs.reader import read_result
from runner.web.rows import LiveRun, Row, damaged_row, stored_row

_COARSE_CLOCK_NS = 2 * 10**9
"""A folder that changes twice within this long may show the same time for both."""


class Catalogue:
    def __init__(self) -> None:
        self._folder = store.runs_folder()
        self._started: dict[str, int] = {}
        self._newest_first: list[str] = []
        self._unready: set[str] = set()
        """Folders that are not runs yet, because their inputs are still being copied."""
        self._unfinished: set[str] = set()
        self._listed_at: int | None = None
        self._live: dict[str, LiveRun] = {}
        self._ended: dict[str, Row] = {}
        self._busy = threading.RLock()

    def folder_of(self, run_id: str) -> Path:
        if not (run_id.isascii() and run_id.isalnum() and os.path.exists(self._folder / run_id / store.TASK)):  # noqa: PTH110 (takes any length)
            raise BadInput("There is no such run; it may have been removed.")
        return self._folder / run_id

    def listing(self, most: int, words: str) -> dict[str, Any]:
        """Every live run, and the newest `most` others that hold all of `words`."""
        with self._busy:
            self._refresh()
            rows = [self.row(each) for each in sorted(self._unfinished, key=self._started.__getitem__, reverse=True)]
            wanted = words.casefold().split()
            ended: list[Row] = []
            for run_id in self._newest_first:
                if run_id not in self._unfinished and _holds(row := self.row(run_id), wanted):
                    ended.append(row)
                    if len(ended) > most:
                        break
            live = [row for row in rows if row["status"] == "running"]
            return {"live": live, "ended": ended[:most], "has_more": len(ended) > most, "total": len(self._started)}

    def row(self, run_id: str) -> Row:
        with self._busy:
            if run_id not in self._ended:
                try:
                    if live := self.live(run_id):
                        return live.row()
                    self._ended[run_id] = stored_row(self._stored_result(run_id))
                except (HotdeskError, KeyError, TypeError) as error:
                    self._ended[run_id] = damaged_row(run_id, error)
                self._live.pop(run_id, None)
            self._unfinished.discard(run_id)
            return self._ended[run_id]

    def live(self, run_id: str) -> LiveRun | None:
        with self._busy:
            if self._has_result(run_id) or not store.is_alive(run_id):
                return None
            if run_id not in self._live:
                self._live[run_id] = LiveRun(self._folder / run_id)
            return self._live[run_id]

    def _stored_result(self, run_id: str) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            return store.read_json(f"{self._folder}/{run_id}/{store.RESULT}")
        return read_result(self._folder / run_id).model_dump(mode="json")

    def _has_result(self, run_id: str) -> bool:
        return os.path.exists(f"{self._folder}/{run_id}/{store.RESULT}")  # noqa: PTH110 (Path doubles the time)

    def _refresh(self) -> None:
        count, gone = len(self._started), set[str]()
        with suppress(FileNotFoundError):
            if (changed := self._folder.stat().st_mtime_ns) != self._listed_at:
                self._listed_at = changed if time.time_ns() - changed > _COARSE_CLOCK_NS else None
                names = set(os.listdir(self._folder))  # noqa: PTH208
                self._unready, gone = names - self._started.keys(), self._started.keys() - names
        for run_id in gone:
            for known in (self._started, self._live, self._ended):
                known.pop(run_id, None)
        self._unfinished -= gone
        for run_id in list(self._unready):
            with suppress(OSError):
                self._started[run_id] = os.stat(f"{self._folder}/{run_id}/{store.TASK}").st_mtime_ns  # noqa: PTH116
                self._unready.remove(run_id)
                if not self._has_result(run_id):
                    self._unfinished.add(run_id)
        if gone or len(self._started) != count:
            self._newest_first = sorted(self._started, key=self._started.__getitem__, reverse=True)


def _holds(row: Row, words: list[str]) -> bool:
    text = f"{row['id']} {row['status']} {row['task']}".casefold()
    return all(word in text for word in words)
