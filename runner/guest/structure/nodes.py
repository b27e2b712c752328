"""Turning accessible objects into nodes."""

from collections.abc import Sequence
from typing import Any

from runner.guest.structure import protocol as spi
from runner.guest.structure.link import Link
from runner.wire.shapes import CONTROLS, INPUTS, Box, Node, area, centre, contains

MAX_DEPTH = 120
MAX_NODE_TEXT = 1000
_PREFIX = "/org/a11y/atspi/accessible/"
_NAMED_ENOUGH = {"button", "link", "menuitem", "menu", "tab", "checkbox", "radio", "label", "image"}
_WORDLESS = {"window", "group", "toolbar", "menubar", "scrollbar", "separator", "table", "row", "canvas", "tabs"}
_TAKES_A_LABEL = {"field", "password", "combobox", "spinbutton", "slider", "listbox", "table"}


def id_of(link: Link, path: str) -> str:
    return f"{link.name}/{path.removeprefix(_PREFIX)}"


def split_id(node_id: str) -> tuple[str, str]:
    """The application's name on the bus, and the object's path."""
    name, _, tail = node_id.partition("/")
    return name, _PREFIX + tail


def path_of(node: Node) -> str:
    return split_id(node.id)[1]


def paths(references: Any) -> list[str]:
    return [path for _, path in references or [] if path != spi.NULL]


def box_of(extents: Any) -> Box:
    x, y, width, height = extents or (0, 0, 0, 0)
    return x, y, x + width, y + height


def rebased(box: Box, holder: Box) -> Box:
    """In LibreOffice's lists of pictures, such as chart types, an entry's place counts from the list's corner."""
    moved = box[0] + holder[0], box[1] + holder[1], box[2] + holder[0], box[3] + holder[1]
    return moved if contains(holder, centre(moved)) and not contains(holder, centre(box)) else box


def unpadded(text: str) -> str:
    """Firefox follows each character beyond 16 bits with a filler, to keep its offsets."""
    return text.replace("\ufeff", "")


def focused_among(nodes: list[Node]) -> Node | None:
    return next((node for node in reversed(nodes) if "focused" in node.states and area(node.box)), None)


def own_words(text: str | None) -> str:
    return " ".join(unpadded(text or "").replace(spi.EMBEDDED, " ").split())


async def describe(link: Link, wanted: Sequence[str]) -> list[Node]:
    """Objects that have gone are left out."""
    nodes = []
    answers = await link.table(wanted, spi.ROLE, spi.STATE, spi.NAME, spi.EXTENTS, spi.PARENT)
    for path, (role, state, name, extents, parent) in zip(wanted, answers, strict=True):
        if role and state and not spi.has(state, spi.DEFUNCT):
            above = id_of(link, parent[1]) if parent and parent[1] not in (spi.NULL, spi.ROOT) else None
            states = spi.state_names(state)
            words = own_words(name)[:MAX_NODE_TEXT]
            nodes.append(Node(id_of(link, path), spi.role_name(role), words, "", states, box_of(extents), above))
    await add_details(link, nodes)
    return nodes


async def add_details(link: Link, nodes: list[Node]) -> None:
    """Fills in texts and values, and the names of fields that have theirs from a label."""
    worded = [n for n in nodes if n.role not in _WORDLESS and not (n.name and n.role in _NAMED_ENOUGH)]
    unnamed = [n for n in nodes if not n.name and n.role in _TAKES_A_LABEL]
    answers = await link.ask(
        [(path_of(node), spi.NUMBER if node.role in ("slider", "progress") else spi.TEXT) for node in worded]
        + [(path_of(node), spi.RELATIONS) for node in unnamed]
    )
    for node, text in zip(worded, answers, strict=False):
        if isinstance(text, float):
            node.text = f"{text:g}"
        elif text:
            node.text = (unpadded(text).replace(spi.EMBEDDED, "") if "editable" in node.states else own_words(text))[
                :MAX_NODE_TEXT
            ]

    labelled = [
        (node, paths(targets)[0])
        for node, relations in zip(unnamed, answers[len(worded) :], strict=True)
        for kind, targets in relations or []
        if kind == spi.LABELLED_BY and paths(targets)
    ]
    for (node, _), name in zip(labelled, await link.each([label for _, label in labelled], spi.NAME), strict=True):
        node.name = own_words(name)
    icons = [
        node for node in nodes if node.role in CONTROLS and not node.name and (node.role in INPUTS or not node.text)
    ]
    for node, tooltip in zip(icons, await link.each(list(map(path_of, icons)), spi.DESCRIPTION), strict=True):
        node.name = own_words(tooltip)[:80]
    for node in nodes:
        if node.role == "combobox" and "editable" not in node.states:
            node.text = await _chosen(link, path_of(node)) or node.text


async def _chosen(link: Link, combobox: str) -> str:
    # GTK keeps the selection on the box and Firefox on the list inside it.
    holders = [combobox, *paths(await link.one(combobox, spi.CHILDREN))[:1]]
    selected = paths(filter(None, await link.each(holders, spi.method("Selection.GetSelectedChild", "i", 0))))
    return own_words(await link.one(selected[0], spi.NAME)) if selected else ""


async def lineage(link: Link, starts: Sequence[str]) -> list[str]:
    """`starts` and all their ancestors below the application."""
    found = dict.fromkeys(starts)
    level = list(found)
    for _ in range(MAX_DEPTH):
        parents = paths(filter(None, await link.each(level, spi.PARENT)))
        level = [path for path in dict.fromkeys(parents) if path not in found and path != spi.ROOT]
        if not level:
            break
        found.update(dict.fromkeys(level))
    return list(found)
