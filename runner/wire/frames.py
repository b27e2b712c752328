"""The channel's framing: a fixed header, then a bounded body."""

import asyncio
import struct
from enum import IntEnum
from typing import NamedTuple

MAX_BODY = 16 * 2**20
_HEADER = struct.Struct("!BII")


class ChannelClosed(Exception):
    """The other end has gone, or has broken the protocol."""


class Kind(IntEnum):
    CALL = 1
    OPEN = 2
    RESULT = 3
    BYTES = 4
    FAILURE = 5
    DATA = 6
    CREDIT = 7
    END = 8
    RESET = 9


class Frame(NamedTuple):
    kind: Kind
    id: int
    body: bytes = b""

    def encode(self) -> bytes:
        if len(self.body) > MAX_BODY:
            raise ValueError(f"a message may hold {MAX_BODY // 2**20} MB at most")
        return _HEADER.pack(self.kind, self.id, len(self.body)) + self.body


async def read_frame(reader: asyncio.StreamReader) -> Frame:
    try:
        number, frame_id, length = _HEADER.unpack(await reader.readexactly(_HEADER.size))
        kind = Kind(number)
        if length > MAX_BODY:
            raise ChannelClosed(f"it announced a frame of {length} bytes")
        return Frame(kind, frame_id, await reader.readexactly(length))
    except (asyncio.IncompleteReadError, OSError) as error:
        raise ChannelClosed("it has ended") from error
    except ValueError as error:
        raise ChannelClosed("it sent a frame of an unknown kind") from error
