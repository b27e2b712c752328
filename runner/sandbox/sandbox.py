"""A run's containers: the desktop, and a toolbox that is started on first use."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

from runner.errors import ActionFailed, DesktopDied, HotdeskError, TaskFailed
from runner.runs.run import Run
from runner.sandbox.container import Blueprint, Container, start_container, unshared
from runner.wire.channel import Dialer

_DESKTOP = ("/opt/hotdesk/bin/session", "python3", "-m", "runner.guest")
_TOOLBOX = ("/opt/hotdesk/bin/shell-session", "python3", "-m", "runner.guest.toolbox")
_WATCH_SECONDS = 0.25


class Sandbox:
    def __init__(self, run: Run, blueprint: Blueprint, desktop: Container, stack: AsyncExitStack) -> None:
        self.desktop = desktop
        self._run = run
        self._blueprint = blueprint
        self._stack = stack
        self._toolbox: Container | None = None
        self._starting = asyncio.Lock()

    async def toolbox(self) -> Container:
        """A command may kill the toolbox, and then the next one gets a new one."""
        async with self._starting:
            if self._toolbox is None or self._toolbox.ended.done():
                self._toolbox = await self._stack.enter_async_context(start_toolbox(self._blueprint))
            return self._toolbox

    async def fault(self) -> HotdeskError:
        """Returns when the run cannot go on: the desktop is gone, or the shared folder has passed its limits."""
        loop = asyncio.get_running_loop()
        pause = _WATCH_SECONDS
        while not (await asyncio.wait([self.desktop.ended], timeout=pause))[0]:
            began = loop.time()
            if excess := await asyncio.to_thread(self._run.excess):
                return TaskFailed(excess)
            # A large folder is measured less often, so that watching it never takes much of a processor.
            pause = max(_WATCH_SECONDS, 10 * (loop.time() - began))
        return self.desktop.death(self.desktop.ended.result())


def start_toolbox(blueprint: Blueprint) -> AbstractAsyncContextManager[Container]:
    return start_container(blueprint, "shell's container", _TOOLBOX, {})


@asynccontextmanager
async def open_sandbox(run: Run, blueprint: Blueprint, dial: Dialer, hidden_apps: list[str]) -> AsyncIterator[Sandbox]:
    run.probe.touch()
    async with AsyncExitStack() as stack:
        environment = {"SCREEN": blueprint.settings.screen}
        desktop = await stack.enter_async_context(start_container(blueprint, "desktop", _DESKTOP, environment, dial))
        try:
            is_shared = await desktop.call(
                "start", probe=run.probe.name, exposed=sorted(set(blueprint.settings.expose)), hidden=hidden_apps
            )
        except ActionFailed as failure:
            raise DesktopDied(f"The desktop could not start: {failure}.") from failure
        if not is_shared or run.probe.exists():
            raise unshared(run.files)
        yield Sandbox(run, blueprint, desktop, stack)
