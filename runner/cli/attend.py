"""Owning a run from a terminal: progress, signals, what the user types, and the result."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

from runner.cli import STOPPED
from runner.cli.outcome import present
from runner.cli.progress import Progress, tell
from runner.cli.signals import on_stop_signal
from runner.cli.ui import watch
from runner.desktop.session import Observer, Session
from runner.runs.result import Result


def attend(start: Callable[[Observer], Awaitable[Result]], as_json: bool) -> int:
    """Returns the exit code."""
    is_attended, progress = _is_in_foreground(), Progress()

    def on_start(session: Session) -> None:
        tell(f"Run {session.run.id}")
        progress.folder = session.run.dir
        on_stop_signal(session.stop)
        if session.run.task.settings.watch:
            threading.Thread(target=watch, args=[session.run.id]).start()
        if is_attended:
            tell("Type to steer it; `pause`, `resume` and `stop` work too.")
            asyncio.get_running_loop().add_reader(sys.stdin, _pass_on_line, session)

    async def run() -> Result:
        # Until there is a run to end in good order, there is nothing to wait for, not even a build.
        signal.signal(signal.SIGINT, lambda *_: os._exit(STOPPED))
        return await start(Observer(progress, tell, on_start, is_attended))

    return present(asyncio.run(run()), as_json)


def _is_in_foreground() -> bool:
    with suppress(OSError, AttributeError):
        return sys.stderr.isatty() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return False


def _pass_on_line(session: Session) -> None:
    line = os.read(sys.stdin.fileno(), 2**16).decode(errors="replace")
    if not line:
        asyncio.get_running_loop().remove_reader(sys.stdin)
        session.steering.leave()
    elif words := line.strip():
        steering, command = session.steering, words.lower()
        asked = next((each for each in steering.questions if each.topic != "question"), None)
        if asked and command in ("y", "yes", "n", "no"):
            steering.decide(command.startswith("y"), asked.id)
        elif command in ("pause", "resume") and steering.hold == "taken_over":
            tell("Somebody has control of this desktop; hand it back on the page first.")
        elif command in ("pause", "resume"):
            steering.set_hold("paused" if command == "pause" else None)
        elif command == "stop":
            session.stop()
        else:
            steering.say(words)
