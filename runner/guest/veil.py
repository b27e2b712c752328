"""What must not be in any picture: hidden applications, and secrets wherever they are echoed."""

from contextlib import suppress
from functools import reduce
from urllib.parse import unquote, unquote_plus

from PIL import Image

from runner.guest.office.bridge import Bridge
from runner.guest.office.sheet_text import view_text
from runner.guest.structure import protocol as spi
from runner.guest.structure.link import Link
from runner.guest.structure.nodes import box_of, path_of, unpadded
from runner.guest.structure.service import Structure
from runner.guest.windows import Windows
from runner.wire.channel import Failure
from runner.wire.shapes import TITLE_BAR, Box, Window, area, hull

_GREY = (70, 74, 82)
_LAUNCHERS_WIDTH = 480
"""Beyond this the panel shows the titles of windows."""


class Veil:
    def __init__(self, windows: Windows, structure: Structure, bridge: Bridge) -> None:
        self._windows = windows
        self._structure = structure
        self._bridge = bridge
        self._spellings: set[str] = set()
        self._fields: set[str] = set()

    async def conceal(self, node_id: str, spellings: list[str]) -> None:
        """The field stays covered too, since the browser can be told to reveal what it holds."""
        self._fields.add(node_id)
        self._spellings.update(spelling.casefold() for spelling in spellings)

    async def boxes(self) -> list[Box]:
        found: list[Box] = []
        for window in self._windows.all() if self._spellings else []:
            try:
                found += await self._echoes_in(window)
            except Failure:
                found.append(window.box)
        return [box for box in found if area(box)]

    def drawn_over(self, frame: Image.Image, boxes: list[Box]) -> Image.Image:
        windows = self._windows.all() if self._windows.hidden_apps else []
        if any(window.app in self._windows.hidden_apps for window in windows):
            frame = self._without_hidden(frame, windows)
        if boxes:
            frame = frame.copy()
        for box in boxes:
            frame.paste(_GREY, box)
        return frame

    def _without_hidden(self, frame: Image.Image, windows: list[Window]) -> Image.Image:
        """Starts from nothing and adds what may be seen, so that no tooltip or switcher gives anything away."""
        shown = Image.new("RGB", frame.size, _GREY)

        def reveal(box: Box) -> None:
            shown.paste(frame.crop(box), box[:2])

        reveal((0, self._windows.panel_top(), _LAUNCHERS_WIDTH, frame.height))
        for window in reversed(windows):
            if window.app in self._windows.hidden_apps:
                shown.paste(_GREY, _with_title(window))
            elif self._windows.is_shown(window.id):
                reveal(_with_title(window))
        for box in self._windows.overlays_of_others():
            shown.paste(_GREY, box)
        return shown

    async def _echoes_in(self, window: Window) -> list[Box]:
        scene = await self._structure.scene(window, patience=0)
        if scene is None:
            return []
        nodes = await scene.visible()
        # A window and a page are named by their title, which shows in the title bar, the tab and the panel.
        named = [node for node in nodes if node.role not in ("window", "page", "frame") and self._has_secret(node.name)]
        boxes = [node.box for node in nodes if node.id in self._fields] + [node.box for node in named]
        if self._has_secret(window.title):
            left, top, right, _ = _with_title(window)
            boxes += [(left, top, right, window.box[1]), (_LAUNCHERS_WIDTH, self._windows.panel_top(), 2**14, 2**14)]
        texts = await scene.link.each([path_of(node) for node in nodes], spi.TEXT)
        for node, text in zip(nodes, texts, strict=True):
            if text and self._has_secret(text):
                is_exact = node.role != "combobox" and "editable" not in node.states
                boxes.append(await self._extent(scene.link, path_of(node), text) if is_exact else node.box)
        if window.app == "calc" and window.is_front:
            with suppress(Failure):
                boxes += [window.box] * self._has_secret(await self._bridge.on_document(view_text))
        return boxes

    def _has_secret(self, text: str) -> bool:
        # An address bar decodes some characters of an address and not others.
        readings = [read(unpadded(text)).casefold() for read in (str, unquote, unquote_plus)]
        return any(spelling in reading for spelling in self._spellings for reading in readings)

    async def _extent(self, link: Link, path: str, text: str) -> Box:
        """From the first echo in the text to the last; the whole text if its offsets cannot be trusted."""
        folded = text.casefold()
        found = [(folded.find(each), folded.rfind(each) + len(each)) for each in self._spellings if each in folded]
        spans = found if found and len(folded) == len(text) and "%" not in text else [(0, len(text))]
        asked = [(path, spi.method("Text.GetRangeExtents", "iiu", *span, spi.ON_SCREEN)) for span in spans]
        left, top, right, bottom = reduce(hull, map(box_of, await link.ask(asked)))
        return left - 2, top - 2, right + 2, bottom + 2


def _with_title(window: Window) -> Box:
    left, top, right, bottom = window.box
    return left, max(0, top - TITLE_BAR), right, bottom
