"""One connection carried over the channel, with its own flow control so that it never holds up anything else."""

import asyncio
from collections.abc import Callable

from runner.wire.frames import ChannelClosed, Frame, Kind

WINDOW = 256 * 1024
CHUNK = 64 * 1024


class Stream:
    def __init__(self, stream_id: int, send: Callable[[Frame], None], forget: Callable[[], object]) -> None:
        self._id = stream_id
        self._send = send
        self._forget = forget
        self._credit = WINDOW
        self._has_credit = asyncio.Event()
        self._inbox = bytearray()
        self._peer_ended = False
        self._has_mail = asyncio.Event()
        self._reset = asyncio.Event()

    def receive(self, frame: Frame) -> None:
        if frame.kind == Kind.DATA:
            if len(self._inbox) + len(frame.body) > WINDOW:
                raise ChannelClosed("it overran a stream's window")
            self._inbox += frame.body
        elif frame.kind == Kind.CREDIT:
            self._credit += int.from_bytes(frame.body[:4])
            if self._credit > WINDOW:
                raise ChannelClosed("it gave credit for bytes that were never sent")
            self._has_credit.set()
        else:
            self._peer_ended = True
            if frame.kind == Kind.RESET:
                self._reset.set()
                self._has_credit.set()
        self._has_mail.set()

    async def join(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Carries bytes both ways between this stream and a socket, until both directions have ended."""
        try:
            async with asyncio.TaskGroup() as group:
                sending = group.create_task(self._send_from(reader))
                await self._deliver_to(writer)
                abandoned = group.create_task(self._reset.wait())
                await asyncio.wait([sending, abandoned], return_when=asyncio.FIRST_COMPLETED)
                sending.cancel()
                abandoned.cancel()
        except* OSError:
            pass
        finally:
            writer.close()
            self.close()

    def close(self) -> None:
        self._send(Frame(Kind.RESET, self._id))
        self._forget()

    async def _send_from(self, reader: asyncio.StreamReader) -> None:
        while True:
            while self._credit == 0:
                self._has_credit.clear()
                await self._has_credit.wait()
            data = await reader.read(min(CHUNK, self._credit))
            self._credit -= len(data)
            self._send(Frame(Kind.DATA if data else Kind.END, self._id, data))
            if not data:
                return

    async def _deliver_to(self, writer: asyncio.StreamWriter) -> None:
        while self._inbox or not self._peer_ended:
            if not self._inbox:
                self._has_mail.clear()
                await self._has_mail.wait()
                continue
            data, self._inbox = self._inbox, bytearray()
            writer.write(data)
            await writer.drain()
            self._send(Frame(Kind.CREDIT, self._id, len(data).to_bytes(4)))
        writer.write_eof()
