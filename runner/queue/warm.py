"""Desktops that are started ahead of their tasks. Each serves one, and is then destroyed."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import takewhile

from runner.desktop.road import Road
from runner.desktop.session import Ending, Observer, Session, conduct
from runner.errors import EnvironmentFault
from runner.runs.openable import is_app, web_address
from runner.runs.reader import remove_run
from runner.runs.result import Result
from runner.runs.store import TASK
from runner.runs.task import Task
from runner.settings import Settings

_READ_LATE = {"model", "base_url", "max_steps", "max_cost", "timeout", "network", "allow_host"}
"""Settings that nothing looks at before a run has its task."""

Work = Callable[[Session, Road, str], Awaitable[Ending]]
"""It is also told what opening the applications reported."""


@dataclass(frozen=True)
class Setup:
    settings: Settings
    apps: tuple[str, ...] = ()

    @classmethod
    def of(cls, task: Task, first_target: str = "") -> "Setup":
        """`first_target` is what a recipe's first step opens. Pages and files wait for the task, or they go stale."""
        first = task.open[0] if task.open else first_target
        needs_browser = first == "firefox" or (web_address(first) and not task.inputs) or "://" in first
        return cls(task.settings, tuple(takewhile(is_app, task.open)) or ("firefox",) * bool(needs_browser))

    def suits(self, other: "Setup") -> bool:
        own, others = (each.settings.model_dump(exclude=_READ_LATE) for each in (self, other))
        return self.apps == other.apps and own == others


class WarmDesktop:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.session: Session | None = None
        self._ready: asyncio.Future[Session] = asyncio.Future()
        self._work: asyncio.Future[Work] = asyncio.Future()
        self._is_stopped = False
        self.ended = asyncio.create_task(self._live())

    async def ready(self) -> Session:
        """Raises why it never will be."""
        either: list[asyncio.Future[Session] | asyncio.Future[Result]] = [self._ready, self.ended]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self.ended.done():
            raise EnvironmentFault(self.ended.result().reason)
        return self._ready.result()

    async def serve(self, work: Work) -> Result:
        self._work.set_result(work)
        return await self.ended

    def stop(self) -> None:
        self._is_stopped = True
        if self.session:
            self.session.stop()

    async def _live(self) -> Result:
        blank = Task(holds_data=True, settings=self.setup.settings)
        result = await conduct(blank, self._wait_for_work, Observer(on_start=self._on_start), is_blank=True)
        if not (result.dir / TASK).exists():
            await asyncio.to_thread(remove_run, result.dir)
        return result

    def _on_start(self, session: Session) -> None:
        self.session = session
        if self._is_stopped:
            session.stop()

    async def _wait_for_work(self, session: Session, road: Road) -> Ending:
        session.limit_time(False)
        opened = await road.open_all(self.setup.apps)
        self._ready.set_result(session)
        work = await asyncio.shield(self._work)
        return await work(session, road, opened)


class Pool:
    def __init__(self) -> None:
        self._spares: list[WarmDesktop] = []
        self._living: set[asyncio.Task[Result]] = set()

    def take(self, setup: Setup) -> WarmDesktop:
        self._drop_unsuited(setup)
        return self._spares.pop(0) if self._spares else self._start(setup)

    def keep(self, setup: Setup, count: int) -> None:
        self._drop_unsuited(setup)
        self._spares += [self._start(setup) for _ in range(count - len(self._spares))]

    async def close(self) -> None:
        for spare in self._spares:
            spare.stop()
        await asyncio.gather(*self._living, return_exceptions=True)

    def _drop_unsuited(self, setup: Setup) -> None:
        for spare in list(self._spares):
            if spare.ended.done() or not spare.setup.suits(setup):
                spare.stop()
                self._spares.remove(spare)

    def _start(self, setup: Setup) -> WarmDesktop:
        desktop = WarmDesktop(setup)
        self._living.add(desktop.ended)
        desktop.ended.add_done_callback(self._forget)
        return desktop

    def _forget(self, ended: "asyncio.Task[Result]") -> None:
        self._living.discard(ended)
        # Why a spare failed matters to nobody: the task that needs a desktop starts its own, and finds out.
        if not ended.cancelled():
            ended.exception()
