"""The live view of a desktop, and taking it over."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from runner.desktop.controls import Session
from runner.desktop.road import Road
from runner.errors import ActionFailed, BadInput, DesktopDied
from runner.policy.steering import Hold
from runner.runs.control_server import Duplex
from runner.wire.channel import Failure
from runner.wire.frames import ChannelClosed
from runner.wire.shapes import Situation, Window

MOST_VIEWS = 8
"""Each is a process in the desktop's container."""


@asynccontextmanager
async def serve_live_view(session: Session, road: Road) -> AsyncIterator[None]:
    view = LiveView(session, road)
    commands = {call.__name__: call for call in (view.view, view.take_control, view.hand_back, view.key, view.point)}
    session.commands.update(commands)
    try:
        yield
    finally:
        for name in commands:
            del session.commands[name]


class LiveView:
    """A viewer names itself. One at a time may have control, and only its input reaches the desktop."""

    def __init__(self, session: Session, road: Road) -> None:
        self._session, self._steering, self._space = session, session.steering, road.space
        self._viewers: set[str] = set()
        self._holder: str | None = None
        self._windows_before: set[int] | None = None
        """Set while the holder's input is let through."""
        self._changing_hands = asyncio.Lock()

    async def view(self, viewer: str) -> Duplex:
        if viewer in self._viewers or len(self._viewers) >= MOST_VIEWS:
            raise BadInput(f"A desktop takes {MOST_VIEWS} viewers at most, each under a name of its own.")
        self._viewers.add(viewer)

        async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            try:
                with suppress(Failure, ChannelClosed):
                    await (await self._space.sandbox.desktop.channel.open()).join(reader, writer)
            finally:
                self._viewers.remove(viewer)
                with suppress(DesktopDied):
                    await self._let_go(viewer, then="paused")

        return Duplex(carry)

    async def take_control(self, viewer: str) -> bool:
        """Returns once the agent's current action has ended. False if control was given up again before that."""
        async with self._changing_hands:
            if viewer not in self._viewers:
                raise BadInput("The live view is not connected yet; try again in a moment.")
            if self._holder not in (None, viewer):
                raise BadInput("Another view has control of this desktop.")
            self._holder = viewer
            self._steering.set_hold("taken_over")
        await self._steering.until_still()
        async with self._changing_hands:
            if self._holder == viewer and self._windows_before is None:
                await self._space.guest.do("vnc.release")
                windows = await self._space.guest.get(list[Window], "desktop.window_list")
                self._windows_before = {window.id for window in windows}
            return self._holder == viewer

    async def hand_back(self, viewer: str) -> None:
        await self._let_go(viewer, then=None)

    async def key(self, viewer: str, keysym: int, down: bool) -> None:
        await self._play(viewer, "vnc.key", keysym=keysym, down=down)

    async def point(self, viewer: str, x: int, y: int, buttons: int) -> None:
        await self._play(viewer, "vnc.point", x=x, y=y, buttons=buttons)

    async def _play(self, viewer: str, method: str, **arguments: int) -> None:
        async with self._changing_hands:
            if viewer == self._holder and self._windows_before is not None:
                # A key that the desktop's keyboard lacks does nothing.
                with suppress(ActionFailed):
                    await self._space.guest.do(method, **arguments)

    async def _let_go(self, viewer: str, then: Hold | None) -> None:
        async with self._changing_hands:
            if viewer != self._holder:
                return
            before, self._holder, self._windows_before = self._windows_before, None, None
            address = None
            try:
                if before is not None:
                    address = await self._clear_up(before)
            finally:
                if before is not None:
                    self._session.network.tighten(keeping=_host_of(address))
                    self._steering.has_missed_takeover = True
                self._steering.set_hold(then)

    async def _clear_up(self, windows_before: set[int]) -> str | None:
        """Drops all that the guest noted of the takeover, and returns the address of the page left in front."""
        space = self._space
        await space.guest.do("vnc.release")
        await space.guest.settle(limit=3)
        left = await space.guest.get(Situation, "desktop.situation")
        await space.guest.do("structure.gone")
        space.news.clear()
        space.strange_windows |= {window.id for window in left.windows} - windows_before
        space.is_dragging, space.last_read = False, None
        return left.address


def _host_of(address: str | None) -> str | None:
    with suppress(ValueError):
        return urlsplit(address or "").hostname
    return None
