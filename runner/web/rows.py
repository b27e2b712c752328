"""What the page is told of one run: a row for the list, and its events as they come."""

import time
from pathlib import Path
from typing import Any

from runner.errors import HotdeskError
from runner.runs import wording
from runner.runs.events import Decision, Event, Intent, Outcome, Question, Steered
from runner.runs.log import Totals, events_after, read_task
from runner.runs.screens import stored_screens
from runner.runs.shared import SharedFolder

Row = dict[str, Any]
_LONGEST_TITLE = 300


class LiveRun:
    """Follows the log of a run that has an owner, reading each line once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._task = read_task(folder)
        self._totals = Totals(self._task)
        self._offset = 0
        self._questions: dict[int | None, Question] = {}
        self._hold: str | None = None
        self._doing = ""
        self._screen: str | None = None
        self._shared: SharedFolder | None = None
        self._inputs_changed = 0

    def row(self) -> Row:
        for event, offset in events_after(self._folder, self._offset):
            self._add(event)
            self._offset = offset
        self._screen = self._screen or next((path for _, path in stored_screens(self._folder)), None)
        totals = self._totals
        row = _row(self._folder.name, self._task.text, "running", totals.started, time.time() - totals.started)
        return row | {
            "cost": _cost(totals.cost_usd),
            "turns": totals.turns,
            "actions": totals.actions,
            "screen": self._screen,
            "doing": self._doing,
            "hold": self._hold,
            "questions": [question.model_dump() for question in self._questions.values()],
        }

    def shared(self) -> SharedFolder:
        """Kept, because it remembers digests, until the user hands in another file."""
        changed = self._folder.stat().st_mtime_ns
        if not self._shared or changed != self._inputs_changed:
            self._shared, self._inputs_changed = SharedFolder(self._folder, self._task.settings), changed
        return self._shared

    def _add(self, event: Event) -> None:
        self._totals.add(event)
        match event:
            case Intent():
                self._doing = event.summary[:_LONGEST_TITLE]
            case Outcome():
                self._screen = event.screen or self._screen
            case Question():
                self._questions[event.id] = event
            case Decision():
                self._questions.pop(event.question, None)
            case Steered():
                self._hold = event.what if event.what in ("paused", "taken_over") else None


def stored_row(result: dict[str, Any]) -> Row:
    screen = result["screenshot"] and "/".join(result["screenshot"].split("/")[-2:])
    return _row(result["id"], result["task"], result["status"], result["started"], result["seconds"]) | {
        "cost": _cost(result["cost_usd"]),
        "turns": result["turns"],
        "actions": result["actions"],
        "screen": screen,
    }


def damaged_row(run_id: str, error: Exception) -> Row:
    text = str(error) if isinstance(error, HotdeskError) else f"Run {run_id} is damaged or from a newer Hotdesk."
    return _row(run_id, text, "error", 0, 0)


def _row(run_id: str, task: str, status: str, started: float, seconds: float) -> Row:
    row = {"id": run_id, "task": task[:_LONGEST_TITLE], "status": status, "started": started}
    return row | {"time": wording.duration(seconds), "cost": None, "screen": None, "hold": None, "questions": []}


def _cost(usd: float | None) -> str | None:
    return None if usd is None else wording.cost(usd)
