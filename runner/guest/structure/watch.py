"""What accessibility events tell: where the keyboard focus is, and text that appears on a page, however briefly."""

import asyncio
from collections import deque
from contextlib import suppress

from dbus_fast import Message

from runner.guest.structure import protocol as spi
from runner.guest.structure.bus import Bus
from runner.guest.structure.link import Link, Unresponsive
from runner.guest.structure.nodes import describe, focused_among, lineage, own_words, path_of, paths
from runner.guest.structure.page_text import flat_text
from runner.wire.shapes import Node

MAX_WORDS = 300
_MOST_AT_ONCE = 12
_MOST_PER_OBJECT = 3
_REST_SECONDS = 0.05
"""Between two looks, so that a page that never stops changing costs little."""


class Watch:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._focus: dict[str, str] = {}
        self.browser: Link | None = None
        self._changed: dict[str, bool] = {}
        """Objects to look at, and whether each is new as a whole or has only new text of its own."""
        self._seen: deque[tuple[str, bool, str]] = deque(maxlen=40)
        self._reported: deque[tuple[str, bool, str]] = deque(maxlen=40)
        self._looking = asyncio.Lock()
        self._has_news = asyncio.Event()

    async def start(self) -> None:
        await self._bus.listen("object:state-changed:focused", "StateChanged", "focused", self._on_focus)
        await self._bus.listen("object:text-changed:insert", "TextChanged", None, self._on_text)
        await self._bus.listen("object:children-changed:add", "ChildrenChanged", None, self._on_child)
        self._looker = asyncio.create_task(self._keep_looking())

    async def focus(self, link: Link) -> Node | None:
        """None also where the application has not said, as when a dialog has just opened."""
        nodes = await describe(link, [self._focus[link.name]] if link.name in self._focus else [])
        # For a cell being edited, LibreOffice announces the wrapper of the paragraph that has the focus.
        if nodes and nodes[0].role == "group" and "editable" in nodes[0].states:
            nodes = await describe(link, paths(await link.one(path_of(nodes[0]), spi.CHILDREN))[:20])
        return focused_among(nodes)

    async def gone(self) -> list[str]:
        """Of the texts reported since this was last asked, those that are no longer there."""
        reported = list(self._reported)
        self._reported.clear()
        return [words for words, stays in await self._with_presence(reported) if not stays]

    async def take_appeared(self) -> list[tuple[str, bool]]:
        await self._look()
        seen = list(self._seen)
        self._seen.clear()
        self._reported += seen
        return await self._with_presence(seen)

    async def _with_presence(self, seen: list[tuple[str, bool, str]]) -> list[tuple[str, bool]]:
        if not seen or not self.browser:
            return []
        now = await self._words(self.browser, [(path, is_whole) for path, is_whole, _ in seen])
        news = {words: words in current for (_, _, words), current in zip(seen, now, strict=True)}
        return [(words, stays) for words, stays in news.items() if not any(words in other != words for other in news)]

    def _on_focus(self, event: Message) -> None:
        if event.body[0] == "focused" and event.body[1] and event.sender and event.path:
            self._focus[event.sender] = event.path

    def _on_text(self, event: Message) -> None:
        if event.body[0].startswith("insert") and own_words(event.body[3].value) and event.path:
            self._note(event, event.path, False)

    def _on_child(self, event: Message) -> None:
        if event.body[0].startswith("add") and event.body[3].signature == "(so)":
            self._note(event, event.body[3].value[1], True)

    def _note(self, event: Message, path: str, is_whole: bool) -> None:
        is_typing = path == self._focus.get(event.sender or "") and not is_whole
        if self.browser and event.sender == self.browser.name and not is_typing and len(self._changed) < _MOST_AT_ONCE:
            self._changed[path] = is_whole or self._changed.get(path, False)
            self._has_news.set()

    async def _keep_looking(self) -> None:
        while await self._has_news.wait():
            self._has_news.clear()
            with suppress(Unresponsive):
                await self._look()
            await asyncio.sleep(_REST_SECONDS)

    async def _look(self) -> None:
        async with self._looking:
            changed, self._changed = list(self._changed.items()), {}
            if not changed or not (link := self.browser):
                return
            texts = await self._words(link, changed)
            on_page = await asyncio.gather(*(_is_within_page(link, *each) for each in changed))
            for (path, is_whole), words, counts in zip(changed, texts, on_page, strict=True):
                earlier = [entry for entry in self._seen if entry[0] == path]
                # A clock or a counter must not crowd out everything else.
                if len(earlier) >= _MOST_PER_OBJECT:
                    self._seen.remove(earlier[-1])
                if words and counts:
                    self._seen.append((path, is_whole, words))

    async def _words(self, link: Link, objects: list[tuple[str, bool]]) -> list[str]:
        own = await link.each([path for path, _ in objects], spi.TEXT)
        wholes = iter(await flat_text(link, [path for path, is_whole in objects if is_whole]))
        texts = (
            next(wholes) if is_whole else own_words(text) for (_, is_whole), text in zip(objects, own, strict=True)
        )
        return [text[:MAX_WORDS] for text in texts]


async def _is_within_page(link: Link, path: str, is_whole: bool) -> bool:
    """Not the browser's own furniture, and not a whole page that has just been loaded."""
    roles = await link.each(await lineage(link, [path]), spi.ROLE)
    return "page" in map(spi.role_name, roles[1:] if is_whole else roles)
