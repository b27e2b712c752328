"""The nodes of one window, with their relations."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from runner.wire.shapes import CONTROLS, INPUTS, Box, Node, area, centre, contains

ROWS = ("row", "item")
_MAX_DEPTH = 200


def quoted(text: str, most: int = 80) -> str:
    return json.dumps(text if len(text) <= most else text[: most - 1] + "…", ensure_ascii=False)


def label_of(node: Node) -> str:
    """What a person would call it."""
    if node.role in INPUTS:
        return node.name or node.caption
    return node.text if node.role == "page" else (node.name or node.text).removeprefix("• ")


def mention(node: Node) -> str:
    label = label_of(node)
    role = node.role if node.role not in ("section", "paragraph", "label", "group") else "text" if label else "area"
    return f"{role} {quoted(label)}" if label else f"an unnamed {role}"


def control_in(chain: Sequence[Node]) -> Node | None:
    """What a click on the first of `chain` operates: the nearest control, or else the thing itself."""
    return next((node for node in chain if node.role in CONTROLS), chain[0] if chain else None)


class Tree:
    def __init__(self, nodes: Sequence[Node], popups: Sequence[Box] = ()) -> None:
        self.nodes = list({node.id: node for node in nodes}.values())
        self.order = {node.id: index for index, node in enumerate(self.nodes)}
        self._popups = popups
        self._twins = Counter((node.role, node.name) for node in self.nodes if node.name)
        self._by_id = {node.id: node for node in self.nodes}
        self._children: dict[str | None, list[Node]] = defaultdict(list)
        self._ancestors: dict[str, list[Node]] = {}
        for node in self.nodes:
            self._children[node.parent if node.parent in self._by_id else None].append(node)
        for node in self.nodes:
            if node.role in CONTROLS and not label_of(node) and not self.is_on_page(node):
                node.name = self._borrowed_name(node)

    def children(self, node: Node | None) -> list[Node]:
        return self._children[node.id if node else None]

    def ancestors(self, node: Node) -> list[Node]:
        """The parent first."""
        if node.id not in self._ancestors:
            line: list[Node] = []
            while len(line) < _MAX_DEPTH and (parent := self._by_id.get((line[-1] if line else node).parent or "")):
                line.append(parent)
            self._ancestors[node.id] = line
        return self._ancestors[node.id]

    def within(self, node: Node) -> Iterator[Node]:
        """Its descendants, in document order."""
        pending, seen = self.children(node)[::-1], {node.id}
        while pending:
            if (inner := pending.pop()).id not in seen:
                seen.add(inner.id)
                yield inner
                pending += self.children(inner)[::-1]

    def holds(self, outer: Node, node: Node) -> bool:
        return any(each is outer for each in self.ancestors(node))

    def is_on_page(self, node: Node) -> bool:
        return any(each.role == "page" for each in (node, *self.ancestors(node)))

    def row_of(self, node: Node) -> Node | None:
        return next((each for each in self.ancestors(node) if each.role in ROWS), None)

    def row_words(self, node: Node) -> str:
        """The first words of its row, other than its own; for one of several alike, the last words before it."""
        row = self.row_of(node)
        if not row and self.is_on_page(node) and self._twins[node.role, node.name] > 1:
            earlier = reversed(self.nodes[: self.order[node.id]])
            return next((each.text for each in earlier if each.text and each.role not in (*CONTROLS, "page")), "")
        words = (each.text for each in ([row, *self.within(row)] if row else []) if each.role not in CONTROLS)
        return next((text for text in words if text.strip("• ") and text != label_of(node)), "")

    def layers(self) -> list[list[Node]]:
        """Where to look for something, the foremost first: an open menu, a dialog, the page, and the rest."""
        # A styled checkbox may have no size of its own.
        placed = [node for node in self.nodes if area(node.box) or (node.role in ("checkbox", "radio") and node.name)]
        menus = [
            node
            for node in placed
            if any(contains(box, centre(node.box)) for box in self._popups)
            and any(each.role == "menu" or each.box in self._popups for each in self.ancestors(node))
            and not self.is_on_page(node)
        ]
        dialogs = [node for node in placed if node.role == "dialog" and "showing" in node.states and self._blocks(node)]
        dialog = [dialogs[-1], *(node for node in self.within(dialogs[-1]) if area(node.box))] if dialogs else []
        page = [node for node in placed if self.is_on_page(node)]
        return [layer for layer in (menus, dialog, page, placed) if layer]

    def _blocks(self, dialog: Node) -> bool:
        return "modal" in dialog.states or not self.is_on_page(dialog)

    def _borrowed_name(self, control: Node) -> str:
        """LibreOffice puts the name of a toolbar's box on a wrapper, or on the arrow beside it."""
        for outer in self.ancestors(control):
            if area(outer.box) > 2 * area(control.box):
                break
            if name := outer.name or next((each.name for each in self.children(outer) if each.role == "combobox"), ""):
                return name
        return ""
