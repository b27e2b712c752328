"""The desktop's only way out: connections on its loopback are handed to the host, which decides and connects."""

import asyncio
import ipaddress
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from runner.wire.channel import MAX_REQUESTS, Channel, Failure

SOCKS_ADDRESS = ("127.0.0.2", 1080)
"""Not 127.0.0.1, so that every port there stays free for `--expose`."""

_IPV4, _NAME = 1, 3
_GRANTED, _REFUSED = b"\x05\x00\x00\x01" + bytes(6), b"\x05\x05\x00\x01" + bytes(6)

Connected = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


class Proxy:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        # Half, because the host hears of a stream's end a moment after this side has let go of it.
        self._places = asyncio.Semaphore(MAX_REQUESTS // 2)

    async def listen(self, exposed: list[int]) -> None:
        await asyncio.start_server(partial(self._serve, self._socks), *SOCKS_ADDRESS)
        for port in exposed:
            await asyncio.start_server(partial(self._serve, partial(self._forward, port)), "127.0.0.1", port)

    async def _serve(self, carry: Connected, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(Failure, OSError, asyncio.IncompleteReadError):
            async with self._places:
                await carry(reader, writer)
        writer.close()

    async def _forward(self, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        stream = await self._channel.open(host="127.0.0.1", port=port)
        await stream.join(reader, writer)

    async def _socks(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """RFC 1928, CONNECT only and without authentication."""
        _, methods = await reader.readexactly(2)
        await reader.readexactly(methods)
        writer.write(b"\x05\x00")
        *_, kind = await reader.readexactly(4)
        if kind == _NAME:
            host = (await reader.readexactly((await reader.readexactly(1))[0])).decode(errors="replace")
        else:
            host = str(ipaddress.ip_address(await reader.readexactly(4 if kind == _IPV4 else 16)))
        port = int.from_bytes(await reader.readexactly(2))
        try:
            stream = await self._channel.open(host=host, port=port)
        except Failure:
            writer.write(_REFUSED)
        else:
            writer.write(_GRANTED)
            await stream.join(reader, writer)
