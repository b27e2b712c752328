"""The other end of the fake vendor, for tests of the model layer alone."""

import io
from contextlib import asynccontextmanager
from functools import cache

from PIL import Image

from runner.models import DESKTOP, Answer, Tool, choose_model
from runner.settings import Preset

SCREEN = (1280, 800)
SYSTEM = "You work a desktop. " * 200
RECAP = "The task: add a totals row."
CLICK = ["left_click", {"coordinate": [5, 9]}]
SHELL = ["shell", {"command": "ls"}]
TOOLS = [
    Tool(
        DESKTOP, "Acts.", {"type": "object", "properties": {"actions": {"type": "array", "items": {"type": "object"}}}}
    ),
    Tool(
        "shell", "Runs.", {"type": "object", "properties": {"command": {"type": "string"}, "wait": {"type": "number"}}}
    ),
]


@cache
def _blank(size):
    out = io.BytesIO()
    Image.new("L", size).save(out, "JPEG", optimize=True)
    return out.getvalue()


def jpeg(mark=0, size=SCREEN, padding=0):
    """A picture that differs from those with another mark. Decoders ignore what follows the image."""
    return _blank(size) + str(mark).encode() + bytes(padding)


def done(reply, text="OK", **outcome):
    return [Answer(call, text, **outcome) for call in reply.calls]


@asynccontextmanager
async def talking_to(vendor, notes=None, screen=SCREEN, **preset):
    """Starts the vendor and yields a conversation with it; `notes` collects what the user is told."""
    presets = {"it": Preset(model=vendor.model, base_url=vendor.url, **preset)}
    model = choose_model("it", None, presets, vendor.env)
    notify = ([] if notes is None else notes).append
    with vendor:
        async with model.converse(SYSTEM, TOOLS, screen, recap=lambda: RECAP, notify=notify) as conversation:
            yield conversation
