"""Reading the screen's pixels, for canvases and pictures, which have no structure."""

import asyncio
import io
import os

from PIL import Image

from runner.wire.shapes import Box, Word

_ENLARGEMENT = 2
"""Tesseract is made for print, whose letters have twice the pixels."""
_SPARSE_TEXT = "11"
_LEAST_CONFIDENCE = 45


async def read_words(frame: Image.Image, region: Box) -> list[Word]:
    part = frame.crop(region).convert("L")
    picture = io.BytesIO()
    part.resize((part.width * _ENLARGEMENT, part.height * _ENLARGEMENT), Image.Resampling.LANCZOS).save(picture, "PPM")
    # Sauvola's local threshold, since a screen has light text on dark buttons beside dark text on white.
    options = ["--psm", _SPARSE_TEXT, "--dpi", "192", "-c", "thresholding_method=2", "-c", "tessedit_create_tsv=1"]
    process = await asyncio.create_subprocess_exec(
        *["tesseract", "-", "-", *options],
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    )
    table, _ = await process.communicate(picture.getvalue())
    words, line = [], 0
    for row in table.decode().splitlines()[1:]:
        level, *_, left, top, width, height, confidence, text = row.split("\t")
        line += level == "4"
        if text.strip() and float(confidence) >= _LEAST_CONFIDENCE:
            x, y = region[0] + int(left) // _ENLARGEMENT, region[1] + int(top) // _ENLARGEMENT
            words.append(Word(text, (x, y, x + int(width) // _ENLARGEMENT, y + int(height) // _ENLARGEMENT), line))
    return words
