"""A desktop driven from outside: by a script, by `desk do`, or by another agent through MCP."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from runner.desktop.expect import State
from runner.desktop.road import Road, StepResult, narrate
from runner.desktop.session import Ending, Observer, Session, conduct
from runner.errors import BadInput, DesktopDied, EnvironmentFault
from runner.runs.result import Result
from runner.runs.task import Task

MAX_BATCH = 500


@dataclass(frozen=True)
class StepReport:
    ok: bool
    text: str
    expectation: State | None


@dataclass(frozen=True)
class Observation:
    ok: bool
    error: str | None
    text: str
    """What each step did, and then what changed."""
    screenshot: Path
    """The screen afterwards, or the close-up if the last action was `zoom`."""
    steps: list[StepReport]
    """The steps that ran. If one failed, it is the last."""
    pictures: list[Path]
    """What `screenshot` and `zoom` took."""

    def plain(self) -> dict[str, Any]:
        paths = {"screenshot": str(self.screenshot), "pictures": list(map(str, self.pictures))}
        return vars(self) | paths | {"steps": [vars(step) for step in self.steps]}


class Desk:
    """The work of a run that has no agent: it takes batches, one at a time, until it is closed or left idle."""

    def __init__(self, *, is_for_model: bool = False) -> None:
        self._ready: asyncio.Future[Session] = asyncio.Future()
        self._is_for_model = is_for_model
        self._batches: asyncio.Queue[tuple[Sequence[object], asyncio.Future[Observation]] | None] = asyncio.Queue()
        self._pictures = 0

    async def start(self, task: Task, observer: Observer) -> Session:
        """Returns once the desk takes actions, or raises why it never will."""
        sessions: list[Session] = []

        def on_start(session: Session) -> None:
            sessions.append(session)
            observer.on_start(session)

        self._running = asyncio.create_task(conduct(task, self._work, replace(observer, on_start=on_start)))
        try:
            await _either(self._running, self._ready)
        except asyncio.CancelledError:
            self._running.cancel()
            await asyncio.wait([self._running])
            raise
        if not self._ready.done():
            reason = self._running.result().reason
            raise sessions[0].fault or EnvironmentFault(reason)
        return sessions[0]

    async def ended(self) -> Result:
        return await self._running

    async def _work(self, session: Session, road: Road) -> Ending:
        settings = session.run.task.settings
        session.limit_time("timeout" in settings.model_fields_set)
        await road.open_all(session.run.task.open)
        await road.account()
        session.commands |= {"do": self._do_for_client, "close": self._close_for_client}
        del session.commands["say"]
        self._ready.set_result(session)
        while True:
            try:
                request = await asyncio.wait_for(self._batches.get(), settings.idle_timeout)
            except TimeoutError:
                if session.steering.hold == "taken_over":
                    continue
                return Ending(
                    "stopped", f"Nobody used the desk for {settings.idle_timeout:g} s; idle_timeout raises that."
                )
            if request is None:
                unsaved = await road.finish_up()
                return Ending(
                    "succeeded", "The desk was closed" + (f", with {', '.join(unsaved)} unsaved." if unsaved else ".")
                )
            batch, reply = request
            observation = await self._observe(road, batch)
            if not reply.cancelled():
                reply.set_result(observation)

    async def do(self, batch: Sequence[object]) -> Observation:
        if len(batch) > MAX_BATCH:
            raise BadInput(f"One call may hold {MAX_BATCH} actions at most.")
        reply: asyncio.Future[Observation] = asyncio.Future()
        self._batches.put_nowait((batch, reply))
        ended = asyncio.ensure_future((await self._ready).result())
        try:
            await _either(reply, ended)
            if not reply.done():
                raise DesktopDied(f"The desk has ended. {ended.result().reason}")
            return reply.result()
        finally:
            ended.cancel()

    def close(self) -> None:
        self._batches.put_nowait(None)

    async def _do_for_client(self, actions: Sequence[object]) -> dict[str, Any]:
        return (await self.do(actions)).plain()

    async def _close_for_client(self) -> Any:
        self.close()
        return (await (await self._ready).result()).model_dump(mode="json")

    async def _observe(self, road: Road, batch: Sequence[object]) -> Observation:
        results = await road.take(batch, by_picture=self._is_for_model)
        account = await road.account(for_model=self._is_for_model)
        folder = road.space.run.dir
        pictures = [self._keep(folder, result) for result in results if result.picture]
        is_ok = all(result.ok for result in results)
        return Observation(
            ok=is_ok,
            error=None if is_ok else results[-1].text,
            text="\n".join(filter(None, [narrate(results, len(batch)), account.text])),
            screenshot=pictures[-1] if results and results[-1].picture else folder / road.screen_path,
            steps=[StepReport(result.ok, result.text, result.expectation) for result in results],
            pictures=pictures,
        )

    def _keep(self, folder: Path, result: StepResult) -> Path:
        self._pictures += 1
        path = folder / "pictures" / f"{self._pictures}.jpg"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(result.picture or b"")
        return path


async def _either(*futures: "asyncio.Future[Any]") -> None:
    await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
