"""A window's visible controls in few words. What does not fit is folded into regions, each with a ref of its own."""

from collections.abc import Sequence

from runner.desktop.refs import Refs
from runner.desktop.tree import ROWS, Tree, label_of, mention, quoted
from runner.wire.shapes import CONTROLS, INPUTS, Node, area, centre

BUDGET = 3600
"""Characters: under 1,500 tokens, although refs and quotes make short ones."""
_LINE_SLACK = 6
_REGIONS = ("toolbar", "region", "form", "table", "list", "listbox", "frame", "menubar", "status", "group")
_NOTABLE = ("checked", "selected", "pressed", "expanded", "focused", "disabled", "required", "invalid")
_SILENT = ("window", "scrollbar", "separator", "sheet", "dialog", "alert", "tooltip", "app", *_REGIONS)


class Outline:
    def __init__(self, tree: Tree, refs: Refs) -> None:
        self._tree = tree
        self._refs = refs

    def text(self, nodes: Sequence[Node], budget: int = BUDGET) -> str:
        items = [node for node in nodes if self._is_worth_showing(node)]
        among = {node.id for node in nodes}
        regions: dict[str, tuple[Node, list[Node]]] = {}
        for item in items:
            for outer in self._tree.ancestors(item):
                if outer.id in among and outer.role in _REGIONS and (outer.name or outer.role != "group"):
                    regions.setdefault(outer.id, (outer, []))[1].append(item)
        sizes = {item.id: len(self._words(item)) + 7 for item in items}

        folded: dict[str, Node] = {}
        foldable = [(region, inside) for region, inside in regions.values() if 3 < len(inside) < len(items)]
        # Toolbars are the same on every screen, so they go whether or not there is room.
        foldable.sort(key=lambda entry: (entry[0].role != "toolbar", -len(entry[1])))
        for region, inside in foldable:
            spent = sum(size for item_id, size in sizes.items() if item_id not in folded) + 70 * len(
                set(map(id, folded.values()))
            )
            is_furniture = (
                region.role == "toolbar" and not self._tree.is_on_page(region) and region.name != "Browser tabs"
            )
            if (is_furniture or spent > budget) and inside[0].id not in folded and len(inside) < 0.9 * len(items):
                folded |= dict.fromkeys((item.id for item in inside), region)
        return self._lines(items, folded, sizes, budget)

    def _lines(self, items: list[Node], folded: dict[str, Node], sizes: dict[str, int], budget: int) -> str:
        lines: list[str] = []
        previous: Node | None = None
        done: set[str] = set()
        spent = 0
        for index, item in enumerate(items):
            if spent > budget * 0.9 and sum(sizes[each.id] for each in items[index:]) > budget * 0.1:
                return "\n".join(lines + self._stretches(items[index:], sizes))
            if region := folded.get(item.id):
                if region.id not in done:
                    done.add(region.id)
                    lines.append(self._summary(region, [each for each in items if folded.get(each.id) is region]))
                    spent += len(lines[-1])
                previous = None
                continue
            entry = self._entry(item)
            spent += len(entry) + 1
            if previous and _side_by_side(previous, item):
                lines[-1] += f" {entry}"
            else:
                lines.append(entry)
            previous = item
        return "\n".join(lines)

    def _stretches(self, rest: list[Node], sizes: dict[str, int]) -> list[str]:
        count = min(6, sum(sizes[each.id] for each in rest) // BUDGET + 1)
        step = -(-len(rest) // count)
        return [self._summary(None, rest[at : at + step]) for at in range(0, len(rest), step)]

    def _summary(self, region: Node | None, inside: list[Node]) -> str:
        number = self._refs.number(region or inside[0], members=tuple(each.id for each in inside))
        name = f"{region.role} {quoted(region.name)}".removesuffix(' ""') if region else "more"
        ends = " … ".join(quoted(label_of(each), 24) for each in (inside[0], inside[-1]))
        return f"[{number}] {name}: {len(inside)} folded, {ends}"

    def _entry(self, node: Node) -> str:
        if self._is_pressable(node):
            return f"[{self._refs.number(node, self._tree.row_words(node))}] {self._words(node)}"
        return self._words(node)

    def _words(self, node: Node) -> str:
        if not self._is_pressable(node):
            return ("# " if node.role == "heading" else "") + quoted(node.text or node.name, 160)
        words = mention(node).removeprefix("an unnamed ")
        if node.role in INPUTS and node.role not in ("checkbox", "radio") and node.text:
            words += f" = {quoted(node.text)}"
        states = [state for state in _NOTABLE if state in node.states]
        return f"{words} ({', '.join(states)})" if states else words

    def _is_pressable(self, node: Node) -> bool:
        if node.role in CONTROLS or node.role in ("canvas", "image"):
            return True
        parent = next(iter(self._tree.ancestors(node)), None)
        is_listed = node.role == "cell" and not self._tree.is_on_page(node)
        return is_listed or "focusable" in node.states or bool(parent and parent.role == "listbox")

    def _is_worth_showing(self, node: Node) -> bool:
        if (
            area(node.box) <= 1
            or "showing" not in node.states
            or (node.role in _SILENT and node.role != "listbox" and not node.text)
        ):
            return False
        if node.role in CONTROLS or node.role == "canvas":
            return bool(label_of(node)) or node.role not in ("menu", "combobox") or not self._tree.children(node)
        if node.role == "page":
            return False
        words = node.text if node.role in ("cell", "columnheader", "rowheader", *ROWS) else label_of(node)
        owners = (
            each
            for each in self._tree.ancestors(node)
            if each.role in CONTROLS and each.role not in ("tab", "listbox", "menu")
        )
        return bool(words.strip("• ")) and not any(owners) and not self._is_a_label(node)

    def _is_a_label(self, node: Node) -> bool:
        return node.role == "label" and any(
            each.role in INPUTS and label_of(each) == label_of(node) for each in self._tree.nodes
        )


def _side_by_side(left: Node, right: Node) -> bool:
    return left.box[1] <= centre(right.box)[1] < left.box[3] and right.box[0] >= left.box[0]


def in_reading_order(nodes: Sequence[Node]) -> list[Node]:
    """A toolkit lists a grid's children in the order in which they were added, which is often bottom up."""
    lines: list[list[Node]] = []
    for node in sorted(nodes, key=lambda node: centre(node.box)[1]):
        if not lines or centre(node.box)[1] - centre(lines[-1][0].box)[1] > _LINE_SLACK:
            lines.append([])
        lines[-1].append(node)
    return [node for line in lines for node in sorted(line, key=lambda node: node.box[0])]
