"""Frames of the screen, and what can be told from their pixels."""

import asyncio
import io

from mss import MSS
from PIL import Image, ImageChops

from runner.guest.veil import Veil
from runner.wire.shapes import Box, area

_JPEG_QUALITY = 80


class Screen:
    def __init__(self, veil: Veil) -> None:
        self._veil = veil
        self._camera = MSS()
        self._pixels = bytearray()
        self._frame = Image.new("RGB", (1, 1))
        self._marked: dict[str, Image.Image] = {}

    def frame(self) -> Image.Image:
        shot = self._camera.grab(self._camera.monitors[0])
        if shot.raw != self._pixels:
            self._pixels = shot.raw
            self._frame = Image.frombytes("RGB", (shot.width, shot.height), shot.raw, "raw", "BGRX")
        return self._frame

    async def veiled(self) -> Image.Image:
        # Looked for on both sides of the grab, since a page may change at any moment.
        before = await self._veil.boxes()
        frame = self.frame()
        return self._veil.drawn_over(frame, before + await self._veil.boxes())

    async def picture(self, size: tuple[int, int] | None = None, region: Box | None = None) -> bytes:
        frame = await self.veiled()

        def encode() -> bytes:
            image = frame.crop(region) if region else frame
            if size and tuple(size) != image.size:
                image = image.resize(size, Image.Resampling.LANCZOS if region else Image.Resampling.HAMMING)
            jpeg = io.BytesIO()
            # Full chroma keeps small coloured text legible.
            image.save(jpeg, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
            return jpeg.getvalue()

        return await asyncio.to_thread(encode)

    async def mark(self, name: str) -> None:
        """Remembers the last frame taken, as one that somebody will aim by."""
        self._marked[name] = self._frame

    async def share_changed(self, name: str, box: Box) -> float:
        """How much of `box` looks clearly different from the marked frame."""
        then, now = self._marked.get(name), self.frame()
        if then is None or then is now:
            return 0
        return sum(ImageChops.difference(then.crop(box), now.crop(box)).convert("L").histogram()[48:]) / area(box)

    async def colours(self, boxes: list[Box]) -> list[list[tuple[int, int, int]]]:
        """The two commonest colours in each box, which are as a rule its background and its text."""
        frame = self.frame()
        counted = (sorted(frame.crop(box).getcolors(max(1, area(box))) or [], reverse=True) for box in boxes)
        return [[colour for _, colour in counts[:2]] for counts in counted]  # type: ignore[misc]
