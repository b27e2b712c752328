"""A direct D-Bus connection to one application, on which a whole batch of questions takes one round trip.

dbus-fast does the encoding. Its own client is of no use here, since it insists on a bus daemon at the other end.
"""

import asyncio
import itertools
import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio.message_reader import build_message_reader

from runner.guest.structure.protocol import Question
from runner.wire.channel import Failure

SILENCE_SECONDS = 5


class Unresponsive(Failure):
    pass


@dataclass
class _Batch:
    answers: list[Any]
    missing: int
    done: asyncio.Event


class Link:
    def __init__(self, name: str, address: str) -> None:
        self.name = name
        self.is_open = True
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.setblocking(False)
        self._path = unquote(address.removeprefix("unix:path=").partition(",")[0])
        self._loop = asyncio.get_running_loop()
        self._serials = itertools.count(1)
        self._expected: dict[int, tuple[_Batch, int]] = {}
        self._sending = asyncio.Lock()

    async def connect(self) -> None:
        await self._loop.sock_connect(self._socket, self._path)
        user = str(os.getuid()).encode().hex()
        await self._loop.sock_sendall(self._socket, f"\0AUTH EXTERNAL {user}\r\n".encode())
        await self._loop.sock_recv(self._socket, 256)
        await self._loop.sock_sendall(self._socket, b"BEGIN\r\n")
        self._loop.add_reader(self._socket, build_message_reader(self._socket, self._receive, self._close, False))

    async def one(self, path: str, question: Question) -> Any:
        return (await self.ask([(path, question)]))[0]

    async def each(self, paths: Sequence[str], question: Question) -> list[Any]:
        return await self.ask([(path, question) for path in paths])

    async def table(self, paths: Sequence[str], *questions: Question) -> list[list[Any]]:
        """A row of answers for each path."""
        answers = await self.ask([(path, question) for path in paths for question in questions])
        return [answers[at : at + len(questions)] for at in range(0, len(answers), len(questions))]

    async def ask(self, questions: Sequence[tuple[str, Question]]) -> list[Any]:
        """An answer is None where the object has gone or lacks the interface."""
        batch = _Batch([None] * len(questions), len(questions), asyncio.Event())
        if not questions or not self.is_open:
            return batch.answers
        encoded = bytearray()
        for index, (path, (interface, member, signature, body)) in enumerate(questions):
            serial = next(self._serials)
            self._expected[serial] = batch, index
            encoded += Message(
                None, path, interface, member, signature=signature, body=list(body), serial=serial, validate=False
            )._marshall(False)
        # A task of its own, since half a message would spoil the connection if the caller gave up.
        sending = asyncio.create_task(self._send(encoded))
        while not batch.done.is_set():
            missing = batch.missing
            try:
                await asyncio.wait_for(batch.done.wait(), SILENCE_SECONDS)
            except TimeoutError:
                if batch.missing == missing:
                    raise Unresponsive("The application is busy and does not answer; wait, then try again.") from None
        await sending
        return batch.answers

    async def _send(self, encoded: bytearray) -> None:
        async with self._sending:
            try:
                await self._loop.sock_sendall(self._socket, encoded)
            except OSError as error:
                self._close(error)

    def _receive(self, message: Message) -> None:
        if message.reply_serial not in self._expected:
            return
        batch, index = self._expected.pop(message.reply_serial)
        if message.message_type is MessageType.METHOD_RETURN and message.body:
            answer = message.body[0] if len(message.body) == 1 else message.body
            batch.answers[index] = answer.value if isinstance(answer, Variant) else answer
        batch.missing -= 1
        if not batch.missing:
            batch.done.set()

    def _close(self, _: Exception | None) -> None:
        if self.is_open:
            self.is_open = False
            self._loop.remove_reader(self._socket)
            self._socket.close()
        for batch, _index in self._expected.values():
            batch.done.set()
        self._expected.clear()
