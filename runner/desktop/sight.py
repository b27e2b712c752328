"""Finding a target by its pixels, where there is no structure: by OCR, or by asking a vision model."""

import itertools
import re
from dataclasses import dataclass
from functools import reduce

from runner.desktop.step import OFFICE, Vision, Workspace
from runner.desktop.targets import readings
from runner.desktop.tree import Tree, quoted
from runner.errors import ActionFailed
from runner.wire.shapes import Box, Word, area, centre, contains, fold, hull, overlap

MARK = "sighting"
_LEAST_PICTURE = 40 * 20
_GAP_IN_HEIGHTS = 0.9
"""Words further apart than this belong to different labels."""
_CLOSE_UP = 4
_QUESTION = (
    "Where in this picture is the middle of: {target}?\n"
    "Answer with only x and y, as thousandths of the picture's width and height, like [512, 87]. "
    "If it is not clearly there, or two things fit equally well, answer only: none."
)


@dataclass(frozen=True)
class Sighting:
    box: Box
    words: str | None = None
    """What OCR read there."""


def unstructured_parts(space: Workspace, tree: Tree) -> list[Box]:
    """The parts of the front window that say nothing of themselves."""
    front = space.now.front
    whole = front.box if front else (0, 0, *space.frame.screen)
    if not tree.nodes or (front and front.app == "pdf"):
        return [whole]
    boxes = (overlap(node.box, whole) for node in tree.nodes if node.role in ("canvas", "image"))
    return [box for box in boxes if area(box) >= _LEAST_PICTURE]


async def read_pixels(space: Workspace, parts: list[Box]) -> list[tuple[str, Box]]:
    """Each label or line that OCR finds within `parts`."""
    if not parts:
        return []
    words = await space.guest.get(list[Word], "screen.ocr", region=reduce(hull, parts))
    await space.guest.do("screen.mark", name=MARK)
    labels: list[tuple[str, Box]] = []
    for before, word in itertools.pairwise([Word("", (0, 0, 0, 0), -1), *words]):
        height = max(each.box[3] - each.box[1] for each in (before, word))
        if word.line == before.line and word.box[0] - before.box[2] <= _GAP_IN_HEIGHTS * height:
            labels[-1] = f"{labels[-1][0]} {word.text}", hull(labels[-1][1], word.box)
        else:
            labels.append((word.text, word.box))
    return [(text, box) for text, box in labels if any(contains(part, centre(box)) for part in parts)]


async def find_by_ocr(space: Workspace, target: str) -> Sighting | None:
    # A LibreOffice dialog may draw a part itself, such as a wizard's steps.
    front = space.now.front
    is_partly_drawn = front and front.is_dialog and front.app in OFFICE
    parts = [space.front.box] if is_partly_drawn else unstructured_parts(space, await space.visible())
    labels = await read_pixels(space, parts)
    # Nothing that OCR gives can vouch for a scope, a rank or a colour.
    names = {each.name for each in readings(target) if not (each.landmark or each.colour or each.ordinal is not None)}
    found = [(text, box) for text, box in labels if fold(text).strip("[]|() ") in names]
    if len(found) > 1:
        places = ", ".join(str(space.frame.to_caller(centre(box))) for _, box in found)
        raise ActionFailed(f"{quoted(target)} is drawn in {len(found)} places, at {places}; nothing was done.")
    return Sighting(found[0][1], found[0][0]) if found else None


async def find_by_vision(space: Workspace, vision: Vision, target: str) -> Sighting | None:
    """First the region on the whole screen, then the control in a close-up of it."""
    width, height = space.frame.screen
    region: Box = (0, 0, width, height)
    for is_close_up in (False, True):
        picture = await space.guest.picture(space.frame.image, region)
        await space.guest.do("screen.mark", name=MARK)
        answer = re.search(
            r"(\d+(?:\.\d+)?)\D{1,12}(\d+(?:\.\d+)?)", await vision(_QUESTION.format(target=target), picture)
        )
        if not answer or max(float(answer[1]), float(answer[2])) > 1000:
            return None
        x = region[0] + round(float(answer[1]) * (region[2] - region[0] - 1) / 1000)
        y = region[1] + round(float(answer[2]) * (region[3] - region[1] - 1) / 1000)
        if not is_close_up:
            across, down = width // _CLOSE_UP, height // _CLOSE_UP
            left, top = min(max(0, x - across // 2), width - across), min(max(0, y - down // 2), height - down)
            region = (left, top, left + across, top + down)
    return Sighting((x - 12, y - 12, x + 12, y + 12))
