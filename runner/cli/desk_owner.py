"""The background process that owns a desk."""

import asyncio
import json
import os
from collections.abc import Callable
from typing import Any

from runner.cli.progress import tell
from runner.cli.signals import on_stop_signal
from runner.desktop.desk import Desk
from runner.desktop.session import Observer
from runner.errors import EnvironmentFault, HotdeskError
from runner.runs.task import Task


def start_in_background(task: Task) -> str:
    """Returns the run's id once the desk takes actions."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        try:
            _detach(keep=writing)
            asyncio.run(_own(task, lambda **message: os.write(writing, json.dumps(message).encode() + b"\n")))
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as messages:
        for message in map(json.loads, messages):
            if "id" in message:
                return str(message["id"])
            if "error" in message:
                error = HotdeskError(message["error"])
                error.exit_code = message["exit_code"]
                raise error
            tell(message["progress"])
    raise EnvironmentFault("The desk's process ended before the desktop was up.")


def _detach(keep: int) -> None:
    """Lets go of the caller's terminal and pipes, which it would otherwise wait on."""
    os.setsid()
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nothing, descriptor)
    os.closerange(3, keep)
    os.closerange(keep + 1, 1024)


async def _own(task: Task, send: Callable[..., Any]) -> None:
    desk = Desk()
    observer = Observer(on_progress=lambda text: send(progress=text), on_start=lambda it: on_stop_signal(it.stop))
    try:
        session = await desk.start(task, observer)
    except HotdeskError as error:
        send(error=str(error), exit_code=error.exit_code)
        return
    try:
        send(id=session.run.id)
    except BrokenPipeError:
        # Nobody learnt the id, so nobody can use the desk.
        session.stop()
    await desk.ended()
