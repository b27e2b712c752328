"""What a viewer sends (RFC 6143), sorted into requests for pictures, which go on, and input, which does not."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

_GREETING = [12, 1, 1]
"""The sizes of the version, the choice of security and the shared flag."""
_PIXEL_FORMAT, _ENCODINGS, _UPDATE_REQUEST, _KEY, _POINTER, _CLIPBOARD = 0, 2, 3, 4, 5, 6
_SIZES = {_PIXEL_FORMAT: 20, _ENCODINGS: 4, _UPDATE_REQUEST: 10, _KEY: 8, _POINTER: 6, _CLIPBOARD: 8}
_LONGEST = 2**20
_RAW, _COPY, _TIGHT, _LAST_RECTANGLE = 0, 1, 7, -224
_QUALITIES, _COMPRESSIONS = range(-32, -22), range(-256, -246)
_PICTURES_ONLY = {_RAW, _COPY, _TIGHT, _LAST_RECTANGLE, *_QUALITIES, *_COMPRESSIONS}
"""No clipboard, resizing or other extension. With no cursor encoding, the agent's pointer is drawn into the picture."""


class Input(NamedTuple):
    """A command for the run's owner, which obeys it only if this viewer has control."""

    command: str
    arguments: dict[str, int]


class ViewerMessages:
    def __init__(self) -> None:
        self._unread = b""
        self._greeting = list(_GREETING)

    def feed(self, data: bytes) -> Iterator[bytes | Input]:
        """Raises ValueError at anything unknown, since its length is unknown too."""
        self._unread += data
        while self._unread and len(self._unread) >= (size := self._next_size()):
            message, self._unread = self._unread[:size], self._unread[size:]
            if self._greeting:
                del self._greeting[0]
                yield message
            elif message[0] != _CLIPBOARD:
                yield _sorted(message)

    def _next_size(self) -> int:
        if self._greeting:
            return self._greeting[0]
        kind = self._unread[0]
        size = _SIZES.get(kind, _LONGEST)
        if kind == _ENCODINGS and len(self._unread) >= size:
            size += 4 * int.from_bytes(self._unread[2:4])
        elif kind == _CLIPBOARD and len(self._unread) >= size:
            size += abs(int.from_bytes(self._unread[4:8], signed=True))
        if size >= _LONGEST:
            raise ValueError(f"a message of kind {kind} is unknown or too long")
        return size


def _sorted(message: bytes) -> bytes | Input:
    if message[0] == _KEY:
        down, keysym = struct.unpack(">x?xxI", message)
        return Input("key", {"keysym": keysym, "down": down})
    if message[0] == _POINTER:
        buttons, x, y = struct.unpack(">xBhh", message)
        return Input("point", {"x": x, "y": y, "buttons": buttons})
    if message[0] == _ENCODINGS:
        kept = [each for (each,) in struct.iter_unpack(">i", message[4:]) if each in _PICTURES_ONLY]
        return struct.pack(f">BxH{len(kept)}i", _ENCODINGS, len(kept), *kept)
    return message
