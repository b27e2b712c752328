"""Starting applications, and noticing when one crashes."""

import asyncio
import os
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from runner.guest.office.bridge import Bridge, NotRunning
from runner.guest.office.csv_import import import_filter
from runner.guest.office.documents import takes_keys
from runner.guest.windows import OFFICE, Windows
from runner.wire.channel import Failure
from runner.wire.shapes import Window
from runner.wire.waiting import until

START_SECONDS = 50
CRASHES = Path("/tmp/crashes")
"""The launchers add a line for each application that ends badly, whoever started it."""


class Apps:
    def __init__(self, windows: Windows, bridge: Bridge) -> None:
        self._windows = windows
        self._bridge = bridge

    async def launch(self, app: str, file: str | None = None) -> None:
        """Returns when the application is in front and takes keys, or has put up a dialog."""
        name = Path(file).name if file else None
        before = {window.id: window.title for window in self._windows.all()}
        family = OFFICE if app in OFFICE else (app,)
        is_table = file and app == "calc" and file.lower().endswith((".csv", ".tsv"))
        _start(app, *([import_filter(Path(file))] if file and is_table else []), *filter(None, [file]))

        def arrival() -> Window | None:
            self._alive()
            own = [window for window in self._windows.all() if window.app in family]
            new = (window for window in own if before.get(window.id) != window.title)
            return next(new, None) or next((window for window in own if name and _shows(window, name)), None)

        async def is_ready() -> bool:
            window = arrival()
            if window and not window.is_front:
                with suppress(Failure):
                    await self._windows.activate(window.id)
            return bool(
                window
                and (
                    window.is_dialog
                    or app not in OFFICE
                    or app in self._windows.hidden_apps
                    or await self._takes_keys(window)
                )
            )

        if not await until(is_ready, START_SECONDS, every=0.03):
            raise Failure(f"{app} did not open within {START_SECONDS} s.")
        await self._windows.caught_up()

    async def browse(self, address: str | None = None, in_new_tab: bool = False) -> None:
        """Returns when Firefox is in front and has been given the address."""
        arguments = (["--new-tab", address] if in_new_tab else [address]) if address else []

        def browser() -> Window | None:
            return next((each for each in self._windows.all() if each.app == "firefox" and not each.is_dialog), None)

        if not (window := browser()):
            _start("firefox", *arguments)
            window = await until(lambda: self._alive() and browser(), START_SECONDS, every=0.02) or None
        elif address:
            # This second Firefox hands the address to the first and ends.
            messenger = _start("firefox", *arguments)
            await until(lambda: messenger.poll() is not None, START_SECONDS, every=0.005)
        if not window:
            raise Failure(f"firefox did not open within {START_SECONDS} s.")
        await self._windows.activate(window.id)

    def crashes(self) -> list[str]:
        return CRASHES.read_text().splitlines() if CRASHES.exists() else []

    async def has_file(self, path: str) -> bool:
        return os.path.isfile(path)  # noqa: PTH113 (Path raises on a name that is too long)

    async def file_in_viewer(self) -> str | None:
        front = self._windows.front()
        if not front or front.app != "pdf":
            return None
        opened = await asyncio.to_thread(lambda: [link.resolve() for link in Path(f"/proc/{front.pid}/fd").iterdir()])
        return next((str(path) for path in opened if path.suffix.lower() == ".pdf"), None)

    def _alive(self) -> bool:
        if crashes := self.crashes():
            raise Failure(f"{crashes[-1]}.")
        return True

    async def _takes_keys(self, window: Window) -> bool:
        try:
            return await self._bridge.on_desktop(lambda desktop: takes_keys(desktop, window.title))
        except NotRunning:
            return False


def _start(app: str, *arguments: str) -> subprocess.Popen[bytes]:
    process = subprocess.Popen(
        [f"/opt/hotdesk/bin/{app}", *arguments], stderr=subprocess.DEVNULL, start_new_session=True
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _shows(window: Window, file_name: str) -> bool:
    return f"/{window.title.lstrip('*')} ".find(f"/{file_name} ") >= 0
