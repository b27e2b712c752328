"""The window manager's view of the desktop."""

import asyncio
from contextlib import suppress
from typing import Any

from Xlib import X
from Xlib.error import XError

from runner.guest.display import Display
from runner.wire.channel import Failure
from runner.wire.shapes import Box, Point, Window, contains
from runner.wire.waiting import until

_APPS = {
    "libreoffice-calc": "calc",
    "libreoffice-writer": "writer",
    "libreoffice-impress": "impress",
    "libreoffice": "libreoffice",
    "soffice": "libreoffice",
    "firefox": "firefox",
    "evince": "pdf",
    "mousepad": "editor",
}
OFFICE = ("calc", "writer", "impress", "libreoffice")


class Windows:
    def __init__(self, display: Display) -> None:
        self._display = display
        self.hidden_apps: list[str] = []

    def all(self) -> list[Window]:
        """Application windows, the topmost first."""
        front = self._front_id()
        described = (self._describe(each, each == front) for each in reversed(self._stack()))
        return [window for window in described if window]

    def front(self) -> Window | None:
        front = self._front_id()
        return self._describe(front, True) if front else None

    def at(self, point: Point) -> Window | None:
        """The window that a click here reaches. A menu or other pop-up counts as part of the front window."""
        if any(contains(box, point) for box in self.popups()):
            return self.front()
        return next((window for window in self.all() if contains(window.box, point) and self.is_shown(window.id)), None)

    def popups(self) -> list[Box]:
        """Open menus and lists, the topmost first."""
        return [box for overlay, box in self._overlays() if not self._is(overlay, "TOOLTIP")]

    def overlays_of_others(self) -> list[Box]:
        """Menus and tooltips that do not surely belong to an application in front that may be seen."""
        front = self.front()
        own = [front.pid] if front and front.app not in self.hidden_apps else None
        return [box for overlay, box in self._overlays() if list(self._property(overlay, "_NET_WM_PID")) != own]

    def panel_top(self) -> int:
        """Zero until the panel is up."""
        return next((self._box(self._handle(each))[1] for each in self._stack() if self._is(each, "DOCK")), 0)

    async def activate(self, window_id: int) -> None:
        as_a_pager = 2
        self._display.tell(self._handle(window_id), "_NET_ACTIVE_WINDOW", [as_a_pager], through_manager=True)
        if not await until(lambda: self._front_id() == window_id, 2):
            front = self.front()
            raise Failure(f'The window stayed behind "{front.title}".' if front else "The window has gone.")

    async def caught_up(self, seconds: float = 10) -> None:
        """Waits until the front application has taken in all input so far, or has left the front."""
        front = self._front_id()
        if self._display.atom("_NET_WM_PING") not in self._property(front, "WM_PROTOCOLS"):
            return
        answered = asyncio.create_task(self._display.ping(self._handle(front), seconds))
        while not answered.done() and self._front_id() == front:
            await asyncio.wait([answered], timeout=0.02)
        answered.cancel()

    def _overlays(self) -> list[tuple[int, Box]]:
        found = []
        for child in reversed(self._display.root.query_tree().children):
            with suppress(XError):
                attributes = child.get_attributes()
                if attributes.map_state != X.IsViewable:
                    continue
                if not attributes.override_redirect:
                    break
                if attributes.win_class == X.InputOutput:
                    found.append((child.id, self._box(child)))
        # GTK also maps a window off the screen, to hold its grab.
        return [(overlay, box) for overlay, box in found if box[2] > 0]

    def _app_of(self, window_id: int, depth: int = 0) -> str:
        """A dialog is of the application whose window it belongs to, which in LibreOffice its class does not say."""
        owner = next(iter(self._property(window_id, "WM_TRANSIENT_FOR")), 0)
        if owner and depth < 5 and (app := self._app_of(owner, depth + 1)):
            return app
        kind = bytes(self._property(window_id, "WM_CLASS")).decode(errors="replace").lower().rstrip("\0")
        kind = kind.rpartition("\0")[2]
        return next((app for mark, app in _APPS.items() if mark in kind), kind)

    def _describe(self, window_id: int, is_front: bool) -> Window | None:
        if self._is(window_id, "DOCK"):
            return None
        try:
            box = self._box(self._handle(window_id))
        except XError:
            return None
        app, title = self._app_of(window_id), bytes(self._property(window_id, "_NET_WM_NAME")).decode(errors="replace")
        return Window(
            id=window_id,
            title="(hidden by the user)" if app in self.hidden_apps else title,
            app=app,
            pid=next(iter(self._property(window_id, "_NET_WM_PID")), 0),
            is_dialog=bool(self._property(window_id, "WM_TRANSIENT_FOR")) or self._is(window_id, "DIALOG"),
            is_front=is_front,
            box=box,
        )

    def _box(self, handle: Any) -> Box:
        size, origin = handle.get_geometry(), self._display.root.translate_coords(handle, 0, 0)
        return origin.x, origin.y, origin.x + size.width, origin.y + size.height

    def is_shown(self, window_id: int) -> bool:
        return self._display.atom("_NET_WM_STATE_HIDDEN") not in self._property(window_id, "_NET_WM_STATE")

    def _is(self, window_id: int, kind: str) -> bool:
        return self._display.atom(f"_NET_WM_WINDOW_TYPE_{kind}") in self._property(window_id, "_NET_WM_WINDOW_TYPE")

    def _stack(self) -> list[int]:
        return list(self._property(self._display.root.id, "_NET_CLIENT_LIST_STACKING"))

    def _front_id(self) -> int:
        return next(iter(self._property(self._display.root.id, "_NET_ACTIVE_WINDOW")), 0)

    def _handle(self, window_id: int) -> Any:
        return self._display.x.create_resource_object("window", window_id)

    def _property(self, window_id: int, name: str) -> Any:
        try:
            reply = self._handle(window_id).get_property(self._display.atom(name), X.AnyPropertyType, 0, 1024)
        except XError:
            return ()
        return reply.value if reply else ()
