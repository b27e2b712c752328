"""A run from start to end, as its owner conducts it: whatever happens, it ends with a true status and its files."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from runner.errors import HotdeskError, TaskFailed
from runner.policy.network import NetworkPolicy, Refused
from runner.policy.steering import Steering
from runner.runs.control_server import Command, serve_control
from runner.runs.events import Event
from runner.runs.log import read_events
from runner.runs.result import Result, Status
from runner.runs.run import Run
from runner.runs.task import Task
from runner.sandbox.container import Blueprint
from runner.sandbox.engine import connect
from runner.sandbox.image import ensure_image
from runner.sandbox.sandbox import Sandbox, open_sandbox
from runner.sandbox.sweep import remove_ownerless
from runner.wire.channel import Failure

if TYPE_CHECKING:
    from runner.desktop.road import Road


class Ending(NamedTuple):
    status: Status
    reason: str
    answer: Any = None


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


@dataclass
class Session:
    run: Run
    network: NetworkPolicy
    steering: Steering
    commands: dict[str, Command] = field(default_factory=dict)
    """What the control socket takes."""
    fault: HotdeskError | None = None
    """What ended the run, if an error did."""
    if_stopped: Ending = STOPPED
    clock: asyncio.Timeout = field(default_factory=lambda: asyncio.timeout(None))
    _stop: asyncio.Event = field(default_factory=asyncio.Event)
    _result: "asyncio.Future[Result]" = field(default_factory=asyncio.Future)

    def stop(self) -> None:
        self._stop.set()

    async def result(self) -> Result:
        return await asyncio.shield(self._result)

    def limit_time(self, is_limited: bool = True) -> None:
        """Starts the time limit afresh, or lifts it."""
        seconds = self.run.task.settings.timeout
        self.clock.reschedule(asyncio.get_running_loop().time() + seconds if is_limited else None)

    async def say(self, text: str, inputs: list[str] | None = None) -> None:
        names = [await asyncio.to_thread(self.run.add_input, Path(path)) for path in inputs or []]
        if names:
            self.network.tighten()
        self.steering.say(text + "".join(f"\n(Handed in: /shared/{name})" for name in names))


Work = Callable[[Session, "Road"], Awaitable[Ending]]


async def conduct(task: Task, work: Work, observer: Observer) -> Result:
    """Raises only before there is a run, or if it is cancelled; every later fault is in the result."""
    run, blueprint = await asyncio.to_thread(_prepare, task, observer.on_progress)
    for event in read_events(run.dir):
        observer.on_event(event)
    run.listeners.append(observer.on_event)
    steering = Steering(run.emit, is_attended=observer.is_attended, patience=task.settings.idle_timeout)
    session = Session(run, NetworkPolicy(run.task, run.emit), steering)

    async def stop() -> Any:
        session.stop()
        return (await session.result()).model_dump(mode="json")

    session.commands |= {"stop": stop, "say": session.say}
    async with serve_control(run.dir, session.commands):
        ending = session.if_stopped
        try:
            observer.on_start(session)
            ending = await _ending_of(session, blueprint, work)
        finally:
            result = await asyncio.shield(asyncio.to_thread(run.finish, *ending))
            session._result.set_result(result)
            blueprint.engine.close()
    return result


def _prepare(task: Task, progress: Callable[[str], None]) -> tuple[Run, Blueprint]:
    # Made only to refuse a bad --allow-host before there is a run to show for it.
    NetworkPolicy(task, lambda _: None)
    inputs = Run.check(task)
    engine = connect()
    image = ensure_image(engine, progress)
    remove_ownerless(engine)
    run = Run.create(task, inputs)
    return run, Blueprint(engine, image, run.id, run.files, task.settings)


async def _ending_of(session: Session, blueprint: Blueprint, work: Work) -> Ending:
    working = asyncio.create_task(_work_in_sandbox(session, blueprint, work))
    stopping = asyncio.create_task(session._stop.wait())
    try:
        await _first_of(working, stopping)
        return session.if_stopped if working.cancelled() else working.result()
    except TimeoutError:
        return Ending(
            "failed", f"It ran past its time limit of {blueprint.settings.timeout:g} s; --timeout raises that."
        )
    except HotdeskError as error:
        session.fault = error
        return Ending("failed" if error.exit_code == TaskFailed.exit_code else "error", str(error))
    except Exception as error:
        trace = session.run.dir / "traceback.txt"
        trace.write_text(traceback.format_exc())
        return Ending("error", f"Hotdesk itself failed ({type(error).__name__}: {error}); the details are in {trace}.")


async def _work_in_sandbox(session: Session, blueprint: Blueprint, work: Work) -> Ending:
    async def dial(host: object, port: object) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        try:
            if not isinstance(host, str) or not isinstance(port, int):
                raise Failure("malformed")
            return await session.network.connect(host, port)
        except (Refused, OSError) as error:
            raise Failure("not connected") from error

    async def drive(sandbox: Sandbox) -> Ending:
        from runner.desktop.road import Road

        async with session.clock:
            session.limit_time()
            return await work(session, Road.on(session.run, sandbox, session.network, session.steering))

    async with open_sandbox(session.run, blueprint, dial) as sandbox:
        driving, watching = asyncio.create_task(drive(sandbox)), asyncio.create_task(sandbox.fault())
        await _first_of(driving, watching)
        if driving.cancelled():
            raise watching.result()
        return driving.result()


async def _first_of(*tasks: "asyncio.Task[Any]") -> None:
    """Returns when one has ended and the others have been cancelled and have cleaned up."""
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
