"""A run from start to end, as its owner conducts it: whatever happens, it ends with a true status and its files."""

import asyncio
import os
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import Any

from runner.desktop.controls import Ending, Observer, Session, Work
from runner.errors import HotdeskError, TaskFailed
from runner.policy.gate import hidden_apps
from runner.policy.network import NetworkPolicy, Refused
from runner.policy.secrets import Secrets
from runner.runs.control_server import serve_control
from runner.runs.halt import is_halted, refuse_if_halted
from runner.runs.log import read_events
from runner.runs.result import Result
from runner.runs.run import Run
from runner.runs.task import Task
from runner.sandbox.container import Blueprint, check_runtime
from runner.sandbox.engine import connect
from runner.sandbox.image import ensure_image
from runner.sandbox.sandbox import Sandbox, open_sandbox
from runner.sandbox.sweep import remove_ownerless
from runner.wire.channel import Failure
from runner.wire.waiting import until

__all__ = ["Ending", "Observer", "Session", "Work", "check_grants", "conduct"]

_HALTED = Ending("stopped", "Everything was stopped with `hotdesk stop`.")


async def conduct(task: Task, work: Work, observer: Observer, *, is_blank: bool = False) -> Result:
    """Raises only before there is a run, or if it is cancelled; every later fault is in the result.

    With `is_blank` the desktop starts ahead of its real task, which `work` hands to `Session.assign`.
    """
    run, blueprint = await asyncio.to_thread(_prepare, task, observer.on_progress, is_blank)
    for event in read_events(run.dir):
        observer.on_event(event)
    run.listeners.append(observer.on_event)
    session = Session(run, observer.is_attended)
    async with serve_control(run.dir, session.commands):
        ending = session.if_stopped
        try:
            observer.on_start(session)
            ending = await _ending_of(session, blueprint, work)
        finally:
            result = await asyncio.shield(asyncio.to_thread(run.finish, *ending))
            session.concluded.set_result(result)
            blueprint.engine.close()
    return result


def check_grants(task: Task) -> None:
    """Refuses a bad --allow-host or --secret before there is a run to show for it."""
    NetworkPolicy(task, lambda _: None)
    Secrets(task.settings, os.environ)


def _prepare(task: Task, progress: Callable[[str], None], is_blank: bool) -> tuple[Run, Blueprint]:
    refuse_if_halted()
    check_grants(task)
    inputs = Run.check(task)
    engine = connect()
    check_runtime(engine, task.settings)
    image = ensure_image(engine, progress)
    remove_ownerless(engine)
    run = Run.create(task, inputs, is_blank=is_blank)
    return run, Blueprint(engine, image, run.id, run.files, task.settings)


async def _ending_of(session: Session, blueprint: Blueprint, work: Work) -> Ending:
    working = asyncio.create_task(_work_in_sandbox(session, blueprint, work))
    stopping = (
        asyncio.create_task(until(is_halted, float("inf"), every=0.1)),
        asyncio.create_task(session.stopping.wait()),
    )
    try:
        await _first_of(working, *stopping)
        if not working.cancelled():
            return working.result()
        return _HALTED if is_halted() and session.if_stopped.status == "stopped" else session.if_stopped
    except TimeoutError:
        limit = session.run.task.settings.timeout
        return Ending("failed", f"It ran past its time limit of {limit:g} s; --timeout raises that.")
    except HotdeskError as error:
        session.fault = error
        # The kill switch may take the container before its flag has been noticed.
        return (
            _HALTED
            if is_halted()
            else Ending("failed" if error.exit_code == TaskFailed.exit_code else "error", str(error))
        )
    except Exception as error:
        trace = session.run.dir / "traceback.txt"
        trace.write_text(traceback.format_exc())
        return Ending("error", f"Hotdesk itself failed ({type(error).__name__}: {error}); the details are in {trace}.")


async def _work_in_sandbox(session: Session, blueprint: Blueprint, work: Work) -> Ending:
    async def dial(host: object, port: object) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if not isinstance(host, str) or not isinstance(port, int):
            raise Failure("malformed")
        try:
            return await session.network.connect(host, port)
        except (Refused, OSError) as error:
            raise Failure("not connected") from error

    async def drive(sandbox: Sandbox) -> Ending:
        from runner.desktop.live import serve_live_view
        from runner.desktop.road import Road

        road = Road(session, sandbox)
        async with session.clock.running(blueprint.settings.timeout), serve_live_view(session, road):
            return await work(session, road)

    # Imported while the container starts, which takes about as long.
    asyncio.get_running_loop().call_later(0.02, import_module, "runner.desktop.road")
    async with open_sandbox(session.run, blueprint, dial, hidden_apps(blueprint.settings)) as sandbox:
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
