"""Real pointer events, through XTEST."""

import asyncio
import math
import time

from Xlib import X
from Xlib.ext.xtest import fake_input

from runner.guest.display import Display
from runner.wire.shapes import Point

_FRAME_SECONDS = 1 / 60
_DOUBLE_CLICK_SECONDS, _DOUBLE_CLICK_PIXELS = 0.41, 8
_WHEEL = range(4, 8)


class Pointer:
    def __init__(self, display: Display) -> None:
        self._display = display
        self._last_click = (0.0, (0, 0))

    async def position(self) -> Point:
        pointer = self._display.root.query_pointer()
        return pointer.root_x, pointer.root_y

    async def move(self, point: Point, seconds: float = 0) -> None:
        """Jumps, or glides for `seconds`, starting and ending slowly as a hand does."""
        start = await self.position()
        frames = max(1, round(seconds / _FRAME_SECONDS))
        for frame in range(1, frames + 1):
            share = (1 - math.cos(math.pi * frame / frames)) / 2
            x, y = (round(begin + (end - begin) * share) for begin, end in zip(start, point, strict=True))
            fake_input(self._display.x, X.MotionNotify, x=x, y=y)
            self._display.x.sync()
            if frame < frames:
                await asyncio.sleep(_FRAME_SECONDS)

    async def click(self, button: int, count: int = 1) -> None:
        if button not in _WHEEL:
            # Actions follow each other faster than a hand could, and two clicks must not merge into a double one.
            (then, there), here = self._last_click, await self.position()
            if math.dist(there, here) <= _DOUBLE_CLICK_PIXELS:
                await asyncio.sleep(then + _DOUBLE_CLICK_SECONDS - time.monotonic())
            self._last_click = time.monotonic(), here
        for _ in range(count):
            fake_input(self._display.x, X.ButtonPress, button)
            fake_input(self._display.x, X.ButtonRelease, button)
        self._display.x.sync()

    async def hold(self, button: int, down: bool) -> None:
        fake_input(self._display.x, X.ButtonPress if down else X.ButtonRelease, button)
        self._display.x.sync()
