"""The accessible objects of one window. Firefox can search its own tree; other applications must be walked.

A search in LibreOffice would visit every cell of a sheet, which hangs it.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from runner.guest.structure import protocol as spi
from runner.guest.structure.captions import caption_of
from runner.guest.structure.legibility import drop_unseen_text
from runner.guest.structure.link import Link
from runner.guest.structure.nodes import (
    MAX_DEPTH,
    add_details,
    box_of,
    describe,
    id_of,
    lineage,
    own_words,
    path_of,
    paths,
    rebased,
)
from runner.wire.shapes import INPUTS, Box, Node, Point, Window, area, centre, contains, fold, overlap

MAX_VISIBLE = 2500
_SHORT_PAGE = 400
_SURROUNDINGS = 40
_MOST_CAPTIONS = 300
_MOST_CHILDREN = 400
_ROW_HEIGHT = 12


@dataclass
class Scene:
    link: Link
    window: Window
    frame: str
    popups: list[tuple[str, Box]]
    """Open menus and lists that are windows of their own, the topmost first."""
    popup_boxes: list[Box]
    """Those, and the menus of a menu bar, which stay its children."""

    @classmethod
    async def of(cls, link: Link, window: Window, popup_boxes: list[Box]) -> "Scene | None":
        tops = paths(await link.one(spi.ROOT, spi.CHILDREN))
        shown = [
            (path, name, state, box_of(extents))
            for path, (name, state, extents) in zip(
                tops, await link.table(tops, spi.NAME, spi.STATE, spi.EXTENTS), strict=True
            )
            if spi.has(state, spi.SHOWING)
        ]
        if not shown:
            return None

        def likeness(top: tuple[str, str, list[int], Box]) -> tuple[bool, bool, bool]:
            _, name, state, box = top
            is_in_place = area(overlap(box, window.box)) > 0.7 * max(area(box), area(window.box))
            return is_in_place, name == window.title, spi.has(state, spi.ACTIVE) == window.is_front

        frame = max(shown, key=likeness)[0]
        popups = [(path, box) for box in popup_boxes for path, _, _, at in shown if at == box and path != frame]
        return cls(link, window, frame, popups, popup_boxes)

    @property
    def is_browser(self) -> bool:
        return self.window.app == "firefox" and not self.window.is_dialog

    async def page(self) -> str | None:
        """The document of the browser's front tab."""
        relations = await self.link.one(self.frame, spi.RELATIONS) if self.is_browser else None
        return next((path for kind, found in relations or [] if kind == spi.EMBEDS for path in paths(found)), None)

    async def prompt(self, focus: Node | None) -> Node | None:
        if not self.is_browser:
            return next((node for node in await describe(self.link, [self.frame]) if node.role == "alert"), None)
        line = await lineage(self.link, [path_of(focus)] if focus else [])
        roles = [spi.role_name(role) for role in await self.link.each(line, spi.ROLE)]
        if "page" in roles or "frame" not in roles[1:]:
            return None
        return next(iter(await describe(self.link, [line[roles.index("frame") - 1]])), None)

    async def visible(self) -> list[Node]:
        if self.is_browser:
            shown = paths(await self.link.one(self.frame, spi.matches([spi.SHOWING], most=MAX_VISIBLE)))
            nodes = await describe(self.link, [self.frame, *shown])
            await asyncio.gather(self._captioned(nodes), drop_unseen_text(self.link, nodes))
            return nodes
        nodes = await self._walk([path for path, _ in self.popups] + [self.frame], lambda _: True)
        await add_details(self.link, nodes)
        return nodes

    async def mentioning(self, phrases: list[str], landmarks: list[str]) -> list[Node]:
        """What a target could mean, off-screen too. Of a long page: its inputs, whatever has one of the `phrases`,
        and the surroundings of whatever has one of the `landmarks`."""
        page = await self.page()
        if page is None:
            return await self.visible()
        asked = [(page, spi.matches()), (page, spi.matches(roles=INPUTS)), (self.frame, spi.matches([spi.SHOWING]))]
        inside, inputs, shown = map(paths, await self.link.ask(asked))
        on_page = {page, *inside}
        furniture = [path for path in shown if path not in on_page]
        if len(inside) > _SHORT_PAGE:
            wanted = set(await lineage(self.link, await self._with_words(inside, phrases, landmarks) + inputs))
            inside = [path for path in inside if path in wanted]
        return await self._captioned(await describe(self.link, [self.frame, *furniture, page, *inside]))

    async def _with_words(self, among: list[str], phrases: list[str], landmarks: list[str]) -> list[str]:
        words = await self.link.each(among, spi.NAME)
        unnamed = [index for index, name in enumerate(words) if not name]
        for index, text in zip(unnamed, await self.link.each([among[i] for i in unnamed], spi.TEXT), strict=True):
            words[index] = text
        found: dict[str, None] = {}
        for index, text in enumerate(fold(each or "") for each in words):
            if any(landmark in text for landmark in landmarks):
                found.update(dict.fromkeys(among[max(0, index - _SURROUNDINGS) : index + _SURROUNDINGS]))
            elif any(phrase in text for phrase in phrases):
                found[among[index]] = None
        return list(found)

    async def _captioned(self, nodes: list[Node]) -> list[Node]:
        with_hours = {node.parent for node in nodes if (node.role, node.name) == ("spinbutton", "Hours")}
        frames = {node.id for node in nodes if node.role == "frame"}
        for node in nodes:
            # A frame that holds no page holds one of the browser's prompts, whatever role that gives itself.
            if node.parent in frames and node.role != "page":
                node.role = "dialog"
            elif node.role == "group" and node.id in with_hours:
                node.role = "field"
        inputs = [node for node in nodes if node.role in INPUTS][:_MOST_CAPTIONS]
        captions = (caption_of(self.link, path_of(node), node.role in ("checkbox", "radio")) for node in inputs)
        for node, caption in zip(inputs, await asyncio.gather(*captions), strict=True):
            node.caption = caption
        return nodes

    async def at(self, point: Point) -> list[Node]:
        """What a click would reach, and then each of its ancestors."""
        root = next((path for path, box in self.popups if contains(box, point)), self.frame)
        if self.is_browser:
            line = await lineage(self.link, [await self._descend(root, point)])
            return await self._captioned(await describe(self.link, line))
        # These toolkits answer wrongly in menus, so take the smallest box around the point.
        menu = next((box for box in self.popup_boxes if contains(box, point)), None)
        if menu and root == self.frame:
            walked = await self._walk([root], self._leads_to_a_menu)
            around = [node for node in walked if node.box[0::2] == menu[0::2]]
        else:
            walked = around = await self._walk([root], lambda node: contains(node.box, point), point)
        by_id = {node.id: node for node in walked}
        around = [node for node in around if contains(node.box, point)]
        chain = [min(reversed(around), key=lambda node: area(node.box))] if around else []
        while chain and chain[-1].parent in by_id:
            chain.append(by_id[chain[-1].parent])
        await add_details(self.link, chain[:3])
        return chain

    def _leads_to_a_menu(self, node: Node) -> bool:
        return node.box[1] <= self.window.box[1] or any(contains(box, centre(node.box)) for box in self.popup_boxes)

    async def _descend(self, path: str, point: Point) -> str:
        for _ in range(MAX_DEPTH):
            child = paths([await self.link.one(path, _at_point(point)) or ("", spi.NULL)])
            if not child or child[0] == path:
                break
            path = child[0]
        return path

    async def _walk(self, roots: list[str], keep: Callable[[Node], bool], point: Point | None = None) -> list[Node]:
        """The showing objects that `keep` lets through, in document order; a level of the tree at a time."""
        nodes: dict[str, tuple[tuple[int, ...], Node]] = {}
        level: list[tuple[str, Node | None, tuple[int, ...]]] = [(path, None, (n,)) for n, path in enumerate(roots)]
        while level and len(nodes) < MAX_VISIBLE:
            placed = await self.link.table([path for path, _, _ in level], spi.STATE, spi.EXTENTS)
            found = []
            for (path, parent, order), (state, extents) in zip(level, placed, strict=True):
                # A tab's page lies outside the tab's own box, and shows even where the tab does not.
                holds_page = parent is not None and parent.role == "tabs" and spi.has(state, spi.SELECTED)
                if path not in nodes and (holds_page or (spi.has(state, spi.SHOWING) and area(box_of(extents)))):
                    node = Node(
                        id_of(self.link, path),
                        "",
                        "",
                        "",
                        spi.state_names(state),
                        rebased(box_of(extents), parent.box) if parent and parent.role == "list" else box_of(extents),
                        parent.id if parent else None,
                    )
                    if holds_page or keep(node):
                        nodes[path] = order, node
                        found.append((path, spi.has(state, spi.MANAGES_DESCENDANTS)))
            questions = [
                (path, question)
                for path, is_managed in found
                for question in (spi.ROLE, spi.NAME, spi.CHILD_COUNT if is_managed else spi.CHILDREN)
            ]
            answers, level = iter(await self.link.ask(questions)), []
            for (path, is_managed), role, name, children in zip(found, answers, answers, answers, strict=True):
                order, node = nodes[path]
                node.role, node.name = spi.role_name(role), own_words(name)
                below = await self._managed(node, children, point) if is_managed else paths(children)
                level += [(child, node, (*order, n)) for n, child in enumerate(below)]
        return [node for _, node in sorted(nodes.values(), key=lambda entry: entry[0])]

    async def _managed(self, table: Node, count: int | None, point: Point | None) -> list[str]:
        """The children of an object that makes them on demand, and may have millions."""
        path, (left, top, right, bottom) = path_of(table), table.box
        if 0 <= (count or 0) <= _MOST_CHILDREN:
            return paths(await self.link.one(path, spi.CHILDREN))
        if point:
            points = [point]
        elif self.window.app == "calc" and not self.window.is_dialog:
            return []
        else:
            points = [(x, y) for y in range(top + 4, bottom, _ROW_HEIGHT) for x in (left + 40, (left + right) // 2)]
        return list(
            dict.fromkeys(paths(filter(None, await self.link.ask([(path, _at_point(each)) for each in points]))))
        )


def _at_point(point: Point) -> spi.Question:
    return spi.method("Component.GetAccessibleAtPoint", "iiu", *point, spi.ON_SCREEN)
