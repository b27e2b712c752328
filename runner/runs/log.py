"""Reading what a run has stored, and what its events add up to."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from runner.errors import BadInput
from runner.runs.events import Connection, Ended, Event, Intent, Started, Turn
from runner.runs.result import RefusedHost, Result
from runner.runs.screens import stored_screens
from runner.runs.store import RESULT, TASK
from runner.runs.task import Task
from runner.settings import M

EVENTS = "events.jsonl"
_MOST_REFUSED_HOSTS = 100


def read_task(folder: Path) -> Task:
    return _read(Task, folder, TASK)


def read_stored_result(folder: Path) -> Result:
    return _read(Result, folder, RESULT)


def _read(model: type[M], folder: Path, name: str) -> M:
    try:
        return model.model_validate_json((folder / name).read_bytes())
    except (OSError, ValidationError) as error:
        raise BadInput(f"Run {folder.name} is damaged or from a newer Hotdesk; what it left is in {folder}.") from error


def read_events(folder: Path) -> Iterator[Event]:
    return (event for event, _ in events_after(folder, 0))


def events_after(folder: Path, offset: int) -> Iterator[tuple[Event, int]]:
    """Each event past a place in the log, and the place that follows it."""
    with suppress(FileNotFoundError), (folder / EVENTS).open("rb") as lines:
        lines.seek(offset)
        for line in lines:
            # Its writer is in the middle of it, or was killed there.
            if not line.endswith(b"\n"):
                return
            offset += len(line)
            with suppress(ValidationError):
                yield _event_type().validate_json(line), offset


@cache
def _event_type() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


class Totals:
    def __init__(self, task: Task) -> None:
        self._task = task
        self.started = self.latest = time.time()
        self.turns = self.actions = 0
        self.usage: Counter[str] = Counter()
        self.known_cost_usd = 0.0
        self._all_priced = True
        self._refused: dict[tuple[str, int], RefusedHost] = {}
        self.ended: Ended | None = None

    @classmethod
    def read(cls, folder: Path, task: Task) -> "Totals":
        totals = cls(task)
        for event in read_events(folder):
            totals.add(event)
        return totals

    def add(self, event: Event) -> None:
        self.latest = event.time
        match event:
            case Started():
                self.started = event.time
            case Turn():
                self.turns += 1
                self.usage.update(event.usage)
                self.known_cost_usd += event.cost_usd or 0
                self._all_priced &= event.cost_usd is not None
            case Intent():
                self.actions += 1
            case Connection(allowed=True):
                self._refused.pop((event.host, event.port), None)
            case Connection() if len(self._refused) < _MOST_REFUSED_HOSTS:
                refused = RefusedHost(host=event.host, port=event.port, reason=event.reason, flag=event.flag)
                self._refused[event.host, event.port] = refused
            case Ended():
                self.ended = event

    @property
    def cost_usd(self) -> float | None:
        # With no turn only a replay is known to be free: a request may have been cut off, and a desk's model is unseen.
        known = self._all_priced and (self.turns or self._task.kind == "replay")
        return round(self.known_cost_usd, 8) if known else None

    def result(self, folder: Path) -> Result:
        """All of the result that the events tell, which is all but the files."""
        screens = stored_screens(folder)
        ending = self.ended
        return Result(
            id=folder.name,
            dir=folder,
            task=self._task.text,
            status=ending.status if ending else "running",
            reason=ending.reason if ending else "",
            answer=ending.answer if ending else None,
            claim=ending.claim if ending else None,
            refused_hosts=list(self._refused.values()),
            screenshot=folder / screens[-1][1] if screens else None,
            started=self.started,
            seconds=round((ending.time if ending else time.time()) - self.started, 3),
            turns=self.turns,
            actions=self.actions,
            usage=dict(self.usage),
            cost_usd=self.cost_usd,
        )
