"""Which nodes a target means. Only an exact name counts; a near one is offered, and never taken."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product

from runner.desktop.scope import has_words, within_scope
from runner.desktop.targets import TEXT, Reading
from runner.desktop.tree import Tree, label_of
from runner.wire.shapes import CONTROLS, INPUTS, Node, area, fold

_MOST_NEAR = 6
_SHORTCUT = re.compile(r" \((?:ctrl|alt|shift|f\d)[^)]*\)$")
_STANDS_FOR_ITS_CONTENT = ("window", "group", "toolbar", "region", "form", "frame", "dialog", "row", "table", "list")


@dataclass(frozen=True)
class Match:
    nodes: list[Node]
    reading: Reading


def resolve(tree: Tree, readings: list[Reading], prefer: tuple[str, ...] = CONTROLS) -> Match | None:
    """Controls come before plain text, and what is in front before what is behind."""
    layers = tree.layers()
    # Even a page's plain "Forward" comes before the browser's own button.
    is_browser = len(layers) > 1 and any(node.role == "page" for node in layers[-2])
    for group in (layers[:-1], layers[-1:]) if is_browser else (layers,):
        for fits, layer in product((_is_named, _is_captioned, _says, _contains), group):
            for reading in readings:
                nodes = [node for node in layer if fits(node, reading, prefer)]
                if nodes and (reading.landmark or reading.place):
                    nodes = within_scope(tree, _innermost(tree, nodes), reading)
                if nodes:
                    return Match(_innermost(tree, nodes), reading)
    return None


def near_misses(tree: Tree, readings: list[Reading]) -> list[Node]:
    names = {reading.name for reading in readings if reading.name}

    def nearness(node: Node) -> float:
        label = fold(label_of(node))
        if any(has_words(label, name) or (len(label) > 2 and has_words(name, label)) for name in names):
            return 1 + (label in names)
        return max(
            (SequenceMatcher(None, label, name).ratio() for name in names if len(name) < 2 * len(label)), default=0
        )

    scored = [
        (nearness(node), node)
        for node in tree.nodes
        if area(node.box) and (node.role in CONTROLS or _is_said(node, names))
    ]
    return [node for score, node in sorted(scored, key=lambda entry: -entry[0])[:_MOST_NEAR] if score >= 0.72]


def is_out_of_reach(node: Node) -> bool:
    return area(node.box) <= 16 or node.box[2] < 0


def pressable_part(tree: Tree, node: Node) -> Node:
    """A styled checkbox hides the real one, and is worked by its label."""
    if node.role in ("checkbox", "radio") and is_out_of_reach(node):
        labels = [each for each in tree.nodes if each.role == "label" and label_of(each) == label_of(node)]
        return min(labels, key=lambda each: abs(tree.order[each.id] - tree.order[node.id]), default=node)
    return node


def _is_said(node: Node, names: set[str]) -> bool:
    return node.role in TEXT and fold(node.text) in names


def _is_named(node: Node, reading: Reading, prefer: tuple[str, ...]) -> bool:
    if node.role not in (reading.roles or prefer):
        return False
    if not reading.name:
        return bool(reading.roles) and reading.roles != TEXT
    name = fold(node.name or ("" if node.role in INPUTS else node.text))
    # A file input's name is its label, its button and its file, run together.
    return reading.name in (name, _SHORTCUT.sub("", name), fold(name.partition(" browse...")[0]))


def _is_captioned(node: Node, reading: Reading, prefer: tuple[str, ...]) -> bool:
    return node.role in (reading.roles or prefer) and bool(node.caption) and fold(node.caption) == reading.name


def _says(node: Node, reading: Reading, prefer: tuple[str, ...]) -> bool:
    # Pages build buttons, links and tabs out of plain elements, so the role that a person sees may not be there.
    is_plain = node.role not in (*CONTROLS, *_STANDS_FOR_ITS_CONTENT) and not set(reading.roles) & set(INPUTS)
    could_be = node.role in ("button", "link", "tab", "menuitem") and bool(
        {"button", "link", "tab"} & set(reading.roles)
    )
    return prefer == CONTROLS and (is_plain or could_be) and bool(reading.name) and fold(label_of(node)) == reading.name


def _contains(node: Node, reading: Reading, _: tuple[str, ...]) -> bool:
    return reading.roles == TEXT and node.role in TEXT and bool(reading.name) and has_words(node.text, reading.name)


def _innermost(tree: Tree, nodes: list[Node]) -> list[Node]:
    """A cell has the name of the button in it, and a drop-down's arrow that of its field."""
    # The Day of a date field is meant only where nothing else has that name.
    wholes = [n for n in nodes if n.role != "spinbutton" or all(each.role != "field" for each in tree.ancestors(n))]
    nodes = wholes or nodes
    outer = {each.id for node in nodes for each in tree.ancestors(node)}
    fields = {node.parent for node in nodes if node.role == "field" and not tree.is_on_page(node)}
    return [node for node in nodes if node.id not in outer and not (node.role == "combobox" and node.parent in fields)]
