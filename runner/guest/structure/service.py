"""The host's questions about structure, answered for whichever window they concern."""

import asyncio
from contextlib import suppress
from itertools import takewhile

from runner.guest.pointer import Pointer
from runner.guest.settle import Settler
from runner.guest.structure import protocol as spi
from runner.guest.structure.bus import Bus
from runner.guest.structure.link import Link, Unresponsive
from runner.guest.structure.nodes import (
    box_of,
    describe,
    focused_among,
    own_words,
    path_of,
    paths,
    rebased,
    split_id,
    unpadded,
)
from runner.guest.structure.page_text import MAX_OBJECTS, page_text
from runner.guest.structure.scene import Scene
from runner.guest.structure.surroundings import setting_of, surroundings_of
from runner.guest.structure.watch import Watch
from runner.guest.windows import OFFICE, Windows
from runner.wire.channel import Failure
from runner.wire.shapes import (
    MAX_TEXT,
    Box,
    Node,
    Point,
    Setting,
    Situation,
    Surroundings,
    Window,
    area,
    centre,
    overlap,
)
from runner.wire.waiting import until

_MOST_ENTRIES = 5000
_ANYWHERE = 6


class Structure:
    def __init__(self, bus: Bus, windows: Windows, pointer: Pointer, settler: Settler) -> None:
        self._bus = bus
        self._windows = windows
        self._settler = settler
        self._pointer = pointer
        self._placed: set[tuple[int, Box]] = set()
        self.watch = Watch(bus)

    async def scene(self, window: Window | None = None, patience: float = 2) -> Scene | None:
        """An application's tree comes a moment after its window."""
        window = window or self._windows.front()
        if window and window.app in self._windows.hidden_apps:
            return None

        async def attempt() -> Scene | None:
            link = window and await self._bus.link_of_process(window.pid)
            if not window or not link:
                return None
            if window.app == "firefox":
                self.watch.browser = link
            elif window.app in OFFICE and window.is_front and not window.is_dialog:
                await self._show_its_place(window)
            return await Scene.of(link, window, self._windows.popups() if window.is_front else [])

        return await until(attempt, patience if window else 0, every=0.03)

    async def fill_in(self, situation: Situation) -> None:
        with suppress(Unresponsive, TimeoutError):
            async with asyncio.timeout(3):
                if scene := await self.scene(situation.front, patience=0):
                    situation.focus = await self.watch.focus(scene.link)
                    if not situation.focus and scene.window.is_dialog:
                        situation.focus = focused_among(await scene.visible())
                    situation.prompt = await scene.prompt(situation.focus)
                    if page := await scene.page():
                        situation.address = await scene.link.one(page, spi.PAGE_ADDRESS)
                situation.appeared = await self.watch.take_appeared()

    async def has_button_down(self) -> bool:
        front = self._windows.front()
        with suppress(Unresponsive):
            scene = await self.scene(front, patience=0) if front and front.is_dialog else None
            nodes = await scene.visible() if scene else []
            return any(n.role == "button" and "armed" in n.states and "checked" not in n.states for n in nodes)
        return False

    async def visible(self) -> list[Node]:
        scene = await self.scene()
        return await scene.visible() if scene else []

    async def mentioning(self, phrases: list[str], landmarks: list[str]) -> list[Node]:
        scene = await self.scene()
        return await scene.mentioning(phrases, landmarks) if scene else []

    async def at(self, point: Point) -> list[Node]:
        window = self._windows.at(point)
        scene = window and await self.scene(window, patience=0)
        return await scene.at(point) if scene else []

    async def node(self, node_id: str) -> Node | None:
        link, path = await self._find(node_id)
        return next(iter(await describe(link, [path])), None)

    async def is_loading(self) -> bool:
        scene = await self.scene()
        page = scene and await scene.page()
        if not scene or not page:
            return True
        state, address = await scene.link.ask([(page, spi.STATE), (page, spi.PAGE_ADDRESS)])
        return spi.has(state, spi.BUSY) or address is None

    async def text(self, node_id: str | None = None, most: int = MAX_OBJECTS) -> str | None:
        """The front page's text, or that of one object. None for a window that is not a browser's."""
        if node_id:
            return (await page_text(*await self._find(node_id)))[:MAX_TEXT]
        scene = await self.scene()
        page = scene and await scene.page()
        return (await page_text(scene.link, page, most=most))[:MAX_TEXT] if scene and page else None

    async def value(self, node_id: str) -> str | None:
        link, path = await self._find(node_id)
        text: str | None = await link.one(path, spi.TEXT)
        if text and spi.EMBEDDED in text:
            return (await page_text(link, path, inside_only=True))[:MAX_TEXT]
        return text and unpadded(text)[:MAX_TEXT]

    async def surroundings(self, node_id: str, with_buttons: bool = False) -> Surroundings:
        return await surroundings_of(*await self._find(node_id), with_buttons)

    async def tooltip(self, node_id: str) -> str:
        link, path = await self._find(node_id)
        return own_words(await link.one(path, spi.DESCRIPTION))[:300]

    async def inside(self, node_id: str, roles: list[str]) -> list[Node]:
        """Its descendants of these roles, showing or not: a list's entries, or a date field's parts."""
        link, path = await self._find(node_id)
        if not 0 < (await link.one(path, spi.CHILD_COUNT) or 0) <= _MOST_ENTRIES:
            return []
        return await describe(link, paths(await link.one(path, spi.matches(roles=roles, most=_MOST_ENTRIES))))

    async def cell(self, row: int, column: int) -> Node | None:
        scene = await self.scene()
        nodes = await scene.visible() if scene else []
        sheets = {node.id for node in nodes if node.role == "sheet"}
        grids = [path_of(node) for node in nodes if node.parent in sheets and node.role == "table"]
        if not scene or not grids:
            return None
        cells = paths(await scene.link.each(grids, spi.method("Table.GetAccessibleAt", "ii", row, column)))
        return next((node for node in await describe(scene.link, cells) if "showing" in node.states), None)

    async def aim(self, node_id: str, words: str | None = None) -> Point:
        """A point at which a click reaches the object, scrolling to it if need be; failing that, its middle."""
        link, path = await self._find(node_id)
        scene = await self.scene()
        if not scene:
            raise Failure("No window is open.")
        scrolls = [
            spi.method("Component.ScrollTo", "u", _ANYWHERE),
            # In view, but perhaps under a header or a banner that stays put.
            spi.method("Component.ScrollToPoint", "uii", spi.ON_SCREEN, *centre(scene.window.box)),
        ]
        while True:
            points = [centre(box) for box in await self._boxes(link, path, words, scene)]
            if not scene.is_browser:
                break
            for point in points:
                chain = await scene.at(point)
                inner = takewhile(lambda node: node.id != node_id, chain)
                if any(node.id == node_id for node in chain) and not any(n.role in ("button", "link") for n in inner):
                    return point
            if not scrolls:
                break
            await link.one(path, scrolls.pop(0))
            await self._settler.settle(limit=2)
        if not points:
            raise Failure("It is not on the screen, and could not be scrolled into view.")
        return points[0]

    async def setting(self, node_id: str) -> Setting:
        return await setting_of(*await self._find(node_id))

    async def _show_its_place(self, window: Window) -> None:
        """LibreOffice reports everything a menu bar's height too high until the pointer has moved within it."""
        if (window.id, window.box) not in self._placed and not self._windows.popups():
            self._placed.add((window.id, window.box))
            resting = await self._pointer.position()
            await self._pointer.move((window.box[0] + 3, centre(window.box)[1]))
            await self._windows.caught_up()
            await self._pointer.move(resting)

    async def _boxes(self, link: Link, path: str, words: str | None, scene: Scene) -> list[Box]:
        """Where to try: on the words themselves, in the middle, and on the first letter of a link that wraps."""
        extents, text, role = await link.ask([(path, spi.EXTENTS), (path, spi.TEXT), (path, spi.ROLE)])
        if extents and spi.role_name(role) == "spinbutton":
            # Its arrows take up the right of it.
            extents = (*extents[:2], extents[2] // 3, extents[3])
        if extents and spi.role_name(role) == "item" and scene.window.app in OFFICE:
            _, holder = await link.one(path, spi.PARENT)
            extents = (*rebased(box_of(extents), box_of(await link.one(holder, spi.EXTENTS)))[:2], *extents[2:])
        start = (text or "").casefold().find(words.casefold()) if words else -1
        spans = [(start, start + len(words or ""))] if start >= 0 else []
        spans += [(max(start, 0), max(start, 0) + 1)] if text else []
        ranges = await link.ask(
            [(path, spi.method("Text.GetRangeExtents", "iiu", *span, spi.ON_SCREEN)) for span in spans]
        )
        boxes = [box_of(each) for each in ([*ranges, extents] if start >= 0 else [extents, *ranges])]
        # A card that is a link may have a button of its own in the middle.
        left, top, right, bottom = box_of(extents)
        boxes += [(left, top, left + 16, top + 16), (right - 16, bottom - 16, right, bottom)] * (bottom - top > 40)
        bounds = [scene.window.box, *self._windows.popups()]
        clipped = (max((overlap(box, bound) for bound in bounds), key=area) for box in boxes)
        return [box for box in clipped if area(box)]

    async def _find(self, node_id: str) -> tuple[Link, str]:
        name, path = split_id(node_id)
        link = await self._bus.link(name)
        if link is None:
            raise Failure("Its application has closed.")
        return link, path
