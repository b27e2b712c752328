"""The accessibility bus: which applications are there, and their events."""

import asyncio
import os
from collections.abc import Callable
from typing import Any

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

from runner.guest.structure import protocol as spi
from runner.guest.structure.link import SILENCE_SECONDS, Link, Unresponsive
from runner.wire.waiting import until

_REGISTRY = "org.a11y.atspi.Registry"
_DAEMON = "org.freedesktop.DBus"


class Bus:
    def __init__(self, bus: MessageBus) -> None:
        self._bus = bus
        self._links: dict[str, Link] = {}
        self._pids: dict[str, int] = {}
        self._linking = asyncio.Lock()

    @classmethod
    async def connect(cls) -> "Bus":
        async def attempt() -> MessageBus | None:
            try:
                return await MessageBus(os.environ["AT_SPI_BUS_ADDRESS"]).connect()
            except OSError:
                return None

        connection = await until(attempt, 30)
        if connection is None:
            raise Unresponsive("D-Bus did not start")
        bus = cls(connection)
        await until(lambda: bus._ask_daemon("NameHasOwner", _REGISTRY), 30)
        return bus

    async def listen(self, event: str, member: str, detail: str | None, receive: Callable[[Message], None]) -> None:
        def dispatch(message: Message) -> None:
            if message.member == member and message.message_type is MessageType.SIGNAL:
                receive(message)

        self._bus.add_message_handler(dispatch)
        rule = f"type='signal',interface='org.a11y.atspi.Event.Object',member='{member}'"
        await self._ask_daemon("AddMatch", rule + (f",arg0='{detail}'" if detail else ""))
        register = spi.method("Registry.RegisterEvent", "sass", event, [], "")
        await self._ask(_REGISTRY, "/org/a11y/atspi/registry", register)

    async def link_of_process(self, pid: int) -> Link | None:
        if pid not in self._pids.values():
            for name, _ in await self._ask(_REGISTRY, spi.ROOT, spi.CHILDREN) or []:
                self._pids[name] = await self._ask_daemon("GetConnectionUnixProcessID", name)
        name = next((name for name, owner in reversed(self._pids.items()) if owner == pid), None)
        return await self.link(name) if name else None

    async def link(self, name: str) -> Link | None:
        try:
            async with asyncio.timeout(SILENCE_SECONDS), self._linking:
                if name not in self._links:
                    address = await self._ask(name, spi.ROOT, spi.method("Application.GetApplicationBusAddress"))
                    if not address:
                        return None
                    link = Link(name, address)
                    await link.connect()
                    self._links[name] = link
        except OSError:
            return None
        return self._links[name] if self._links[name].is_open else None

    async def _ask_daemon(self, member: str, argument: str) -> Any:
        return await self._ask(_DAEMON, "/org/freedesktop/DBus", spi.Question(_DAEMON, member, "s", (argument,)))

    async def _ask(self, name: str, path: str, question: spi.Question) -> Any:
        interface, member, signature, body = question
        reply = await self._bus.call(Message(name, path, interface, member, signature=signature, body=list(body)))
        return reply.body[0] if reply and reply.message_type is MessageType.METHOD_RETURN and reply.body else None
