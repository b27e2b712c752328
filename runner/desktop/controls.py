"""What a run's owner holds while the run lasts, and the requests that it takes from other processes."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from runner.errors import BadInput, HotdeskError
from runner.policy.clock import Clock
from runner.policy.gate import Gate
from runner.policy.network import NetworkPolicy
from runner.policy.secrets import Secrets
from runner.policy.steering import Steering
from runner.runs.control_server import Command
from runner.runs.events import Event
from runner.runs.result import Claimed, Result, Status
from runner.runs.run import Run
from runner.runs.task import Task

if TYPE_CHECKING:
    from runner.desktop.road import Road


class Ending(NamedTuple):
    status: Status
    reason: str
    answer: Any = None
    claim: Claimed | None = None


STOPPED = Ending("stopped", "The user stopped it.")


@dataclass
class Observer:
    """Whoever started the run."""

    on_event: Callable[[Event], None] = lambda _: None
    on_progress: Callable[[str], None] = lambda _: None
    """Told of the building of the image, before there is a run."""
    on_start: Callable[["Session"], None] = lambda _: None
    is_attended: bool = False
    """Whether a person is there to answer questions."""


class Session:
    def __init__(self, run: Run, is_attended: bool) -> None:
        settings = run.task.settings
        self.run = run
        self.clock = Clock()
        self.secrets = Secrets(settings, os.environ)
        is_attended = is_attended or settings.attended or settings.watch
        self.steering = Steering(self._emit, self.clock, is_attended=is_attended, patience=settings.idle_timeout)
        self.gate = Gate(run.task, self.steering, run.emit)
        self.network = self._network_policy()
        self.commands: dict[str, Command] = {
            "status": self._status,
            "say": self.say,
            "decide": self._decide,
            "pause": self._pause,
            "resume": self._resume,
            "stop": self._stop_and_report,
        }
        """What the control socket takes."""
        self.fault: HotdeskError | None = None
        """What ended the run, if an error did."""
        self.if_stopped = STOPPED
        self.stopping = asyncio.Event()
        self.concluded: asyncio.Future[Result] = asyncio.Future()

    async def assign(self, task: Task) -> None:
        """Gives a blank run its task, whose settings may differ only in the model, its limits and the network."""
        await asyncio.to_thread(lambda: self.run.assign(task, Run.check(task)))
        self.network = self._network_policy()
        self.limit_time()

    def stop(self) -> None:
        self.stopping.set()

    async def result(self) -> Result:
        return await asyncio.shield(self.concluded)

    def limit_time(self, is_limited: bool = True) -> None:
        """Starts the time limit afresh, or lifts it."""
        self.clock.restart(self.run.task.settings.timeout if is_limited else None)

    async def say(self, text: str, inputs: list[str] | None = None) -> None:
        if inputs:
            self.network.tighten()
        names = [await asyncio.to_thread(self.run.add_input, Path(path)) for path in inputs or []]
        self.steering.say(text + "".join(f"\n(Handed in: /shared/{name})" for name in names))

    def _network_policy(self) -> NetworkPolicy:
        return NetworkPolicy(self.run.task, self._emit, ask=self._ask_about_site if self.steering.is_attended else None)

    def _emit(self, event: Event) -> None:
        """A page can put a secret into the name of a host that it asks for."""
        self.run.emit(event.model_copy(update=self.secrets.redact(dict(event))))

    async def _ask_about_site(self, site: str) -> bool:
        return bool(await self.steering.confirm(f"Let the desktop reach {site}?", "site", flag=f"--allow-host {site}"))

    async def _status(self) -> dict[str, Any]:
        questions = [self.secrets.redact(each.model_dump(mode="json")) for each in self.steering.questions]
        return {"hold": self.steering.hold, "questions": questions}

    async def _decide(self, approved: bool, question: int | None = None) -> str:
        return str(self.secrets.redact(self.steering.decide(approved, question).text))

    async def _pause(self) -> None:
        self.steering.set_hold(self.steering.hold or "paused")

    async def _resume(self) -> None:
        if self.steering.hold == "taken_over":
            raise BadInput("Somebody has control of this desktop; hand it back on the page first.")
        self.steering.set_hold(None)

    async def _stop_and_report(self) -> Any:
        self.stop()
        return (await self.result()).model_dump(mode="json")


Work = Callable[[Session, "Road"], Awaitable[Ending]]
