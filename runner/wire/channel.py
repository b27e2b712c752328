"""Calls and byte streams between host and guest, over one pair of pipes. Neither end trusts the other's framing."""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any

from runner.wire.frames import ChannelClosed, Frame, Kind, read_frame
from runner.wire.stream import Stream

MAX_REQUESTS = 512
"""Calls and streams that the other end may have open at once."""
MAX_UNSENT = 192 * 2**20
"""More than every stream's window together: only a peer that has stopped reading gets here."""

Handler = Callable[..., Awaitable[Any]]
Dialer = Callable[..., Awaitable[tuple[asyncio.StreamReader, asyncio.StreamWriter]]]


class Failure(Exception):
    """The other end could not do what was asked, and says why."""


class Channel:
    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        *,
        is_host: bool,
        handlers: Mapping[str, Handler] | None = None,
        dial: Dialer | None = None,
    ) -> None:
        self._reader = reader
        self._writer = writer
        self._handlers = {} if handlers is None else handlers
        self._dial = dial
        self._ids = itertools.count(1 if is_host else 2, 2)
        self._waiting: dict[int, asyncio.Future[Frame | None]] = {}
        self._streams: dict[int, Stream] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}
        self._closed: str | None = None

    async def run(self) -> str:
        """Serves the other end until it is gone, and returns why."""
        reason = "it was closed"
        try:
            while True:
                self._receive(await read_frame(self._reader))
        except ChannelClosed as closed:
            reason = str(closed)
        finally:
            self._closed = reason
            self._writer.close()
            for answer in self._waiting.values():
                if not answer.done():
                    answer.set_result(None)
            for stream_id, stream in self._streams.items():
                stream.receive(Frame(Kind.RESET, stream_id))
            for task in self._serving.values():
                task.cancel()
        return reason

    async def call(self, method: str, /, **arguments: Any) -> Any:
        """Cancelling a call cancels its handler at the other end."""
        answer = await self._request(Frame(Kind.CALL, next(self._ids), _encode([method, arguments])))
        return answer.body if answer.kind == Kind.BYTES else _decode(answer.body)

    async def open(self, **arguments: Any) -> Stream:
        """Has the other end dial, and returns the near end of that connection."""
        stream_id = next(self._ids)
        stream = self._add_stream(stream_id)
        try:
            await self._request(Frame(Kind.OPEN, stream_id, _encode(arguments)))
        except BaseException:
            stream.close()
            raise
        return stream

    async def _request(self, frame: Frame) -> Frame:
        answer = None
        if self._closed is None:
            self._waiting[frame.id] = asyncio.get_running_loop().create_future()
            try:
                self._send(frame)
                answer = await self._waiting[frame.id]
            except asyncio.CancelledError:
                self._send(Frame(Kind.RESET, frame.id))
                raise
            finally:
                del self._waiting[frame.id]
        if answer is None:
            raise ChannelClosed(self._closed)
        if answer.kind == Kind.FAILURE:
            raise Failure(answer.body[:2000].decode(errors="replace"))
        return answer

    def _send(self, frame: Frame) -> None:
        if not self._writer.is_closing():
            self._writer.write(frame.encode())

    def _receive(self, frame: Frame) -> None:
        if self._writer.transport.get_write_buffer_size() > MAX_UNSENT:
            raise ChannelClosed("it has stopped reading")
        if frame.kind in (Kind.CALL, Kind.OPEN):
            if len(self._serving) >= MAX_REQUESTS or frame.id in self._serving or frame.id in self._streams:
                raise ChannelClosed("it opened too many requests")
            work = self._answer(frame) if frame.kind == Kind.CALL else self._connect(frame)
            task = self._serving[frame.id] = asyncio.create_task(self._reporting_failure(frame.id, work))
            task.add_done_callback(lambda _: (self._serving.pop(frame.id), work.close()))
        elif frame.kind in (Kind.RESULT, Kind.BYTES, Kind.FAILURE):
            answer = self._waiting.get(frame.id)
            if answer and not answer.done():
                answer.set_result(frame)
        elif frame.id in self._streams:
            self._streams[frame.id].receive(frame)
        elif frame.kind == Kind.RESET and frame.id in self._serving:
            self._serving[frame.id].cancel()

    async def _reporting_failure(self, request_id: int, work: Coroutine[None, None, None]) -> None:
        try:
            await work
        except Exception as error:
            reason = str(error) if isinstance(error, Failure) else f"{type(error).__name__}: {error}"
            self._send(Frame(Kind.FAILURE, request_id, reason.encode(errors="replace")))

    async def _answer(self, frame: Frame) -> None:
        method, arguments = _decode(frame.body)
        result = await self._handlers[method](**arguments)
        if isinstance(result, bytes):
            self._send(Frame(Kind.BYTES, frame.id, result))
        else:
            self._send(Frame(Kind.RESULT, frame.id, _encode(result)))

    async def _connect(self, frame: Frame) -> None:
        if self._dial is None:
            raise Failure("this end opens no connections")
        reader, writer = await self._dial(**_decode(frame.body))
        stream = self._add_stream(frame.id)
        self._send(Frame(Kind.RESULT, frame.id))
        await stream.join(reader, writer)

    def _add_stream(self, stream_id: int) -> Stream:
        stream = self._streams[stream_id] = Stream(stream_id, self._send, lambda: self._streams.pop(stream_id, None))
        return stream


def _encode(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _decode(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise ChannelClosed("it sent a message that is not JSON") from error
