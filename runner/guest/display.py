"""The connection to the X server, and the two kinds of event that matter: damage and answers to pings."""

import itertools
from typing import Any

from Xlib import X
from Xlib.display import Display as Connection
from Xlib.error import DisplayError
from Xlib.ext import damage
from Xlib.protocol.event import ClientMessage

from runner.wire.channel import Failure
from runner.wire.shapes import Box, hull
from runner.wire.waiting import until


class Display:
    def __init__(self, connection: Any) -> None:
        self.x = connection
        self.root = connection.screen().root
        # Windows may close at any moment, so a request about one that has gone is no fault.
        connection.set_error_handler(lambda *_: None)
        self.root.change_attributes(event_mask=X.SubstructureNotifyMask)
        connection.damage_query_version()
        self._damage = self.root.damage_create(damage.DamageReportBoundingBox)
        self._painted: Box | None = None
        self._pings = itertools.count(1)
        self._answered = 0

    @classmethod
    async def connect(cls) -> "Display":
        def attempt() -> Any:
            try:
                return Connection()
            except DisplayError:
                return None

        connection = await until(attempt, 30)
        if connection is None:
            raise Failure("the X server did not start")
        return cls(connection)

    def atom(self, name: str) -> int:
        return int(self.x.get_atom(name))

    def take_damage(self) -> Box | None:
        """The box around everything painted since the last call."""
        self.x.damage_subtract(self._damage)
        self.x.sync()
        self._read_events()
        painted, self._painted = self._painted, None
        return painted

    def tell(self, window: Any, message: str, data: list[int], *, through_manager: bool = False) -> None:
        event = ClientMessage(window=window, client_type=self.atom(message), data=(32, (data + [0] * 5)[:5]))
        if through_manager:
            self.root.send_event(event, event_mask=X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        else:
            window.send_event(event)
        self.x.flush()

    async def ping(self, window: Any, seconds: float) -> bool:
        """True once the application has taken in every event sent before this."""
        serial = next(self._pings)
        self.tell(window, "WM_PROTOCOLS", [self.atom("_NET_WM_PING"), serial, window.id])

        def answered() -> bool:
            self._read_events()
            return self._answered >= serial

        return await until(answered, seconds, every=0.001)

    def _read_events(self) -> None:
        for _ in range(self.x.pending_events()):
            event = self.x.next_event()
            if event.type == self.x.extension_event.DamageNotify:
                at = event.area
                box = (at.x, at.y, at.x + at.width, at.y + at.height)
                self._painted = hull(self._painted, box) if self._painted else box
            elif event.type == X.ClientMessage and event.data[1][0] == self.atom("_NET_WM_PING"):
                self._answered = max(self._answered, event.data[1][1])
