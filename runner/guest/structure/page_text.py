"""A web page, or a part of one, as text: with links, tables and fields, and with what a person cannot see marked."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from runner.guest.structure import protocol as spi
from runner.guest.structure.legibility import unseen_spans
from runner.guest.structure.link import Link
from runner.guest.structure.nodes import MAX_DEPTH, box_of, describe, id_of, own_words, paths, unpadded
from runner.wire.shapes import INPUTS, Box, Node, area

MAX_OBJECTS = 150_000
_SET_APART = {120: "raised", 125: "struck"}
_MOST_LETTERS_MEASURED = 4000
_LEAST_GAP = 4
_INLINE = {
    *_SET_APART.values(),
    "link",
    "text",
    "label",
    "image",
    "button",
    "cell",
    "columnheader",
    "rowheader",
    *INPUTS,
}
_NAMED = ("image", "link", "button", "menuitem")
_CELLS = ("cell", "columnheader", "rowheader")
_MOST_OPTIONS = 15
_FAR = 900
_UNSEEN_FROM, _UNSEEN_TO = "[may be hidden from a reader: ", "]"


@dataclass
class _Part:
    role: str
    text: str
    children: list[str]
    state: list[int]
    box: Box
    name: str = ""
    address: str = ""
    column: int | None = None
    gaps: list[int] = field(default_factory=list)
    """Where the layout puts room between two characters that have no space between them."""
    unseen: list[tuple[int, int]] = field(default_factory=list)


async def page_text(link: Link, root: str, inside_only: bool = False, most: int = MAX_OBJECTS) -> str:
    """`inside_only` gives what a field holds, without the field around it."""
    everything = [root, *paths(await link.one(root, spi.matches(most=most)))]
    answers = await link.table(everything, spi.ROLE, spi.TEXT, spi.STATE, spi.EXTENTS)
    parts = {
        path: _Part(_SET_APART.get(role) or spi.role_name(role), text, [], state, box_of(extents))
        for path, (role, text, state, extents) in zip(everything, answers, strict=True)
        if role
    }

    async def ask(wanted: Callable[[_Part], object], question: spi.Question) -> "zip[tuple[_Part, object]]":
        chosen = [path for path, part in parts.items() if wanted(part)]
        return zip(map(parts.__getitem__, chosen), await link.each(chosen, question), strict=True)

    for part, children in await ask(lambda part: part.text is None or spi.EMBEDDED in part.text, spi.CHILDREN):
        part.children = paths(children)
        part.text = spi.EMBEDDED * len(part.children) if part.text is None else part.text
    for part, name in await ask(lambda part: part.role in _NAMED and not own_words(part.text), spi.NAME):
        part.name = own_words(str(name or ""))
    for part, address in await ask(lambda part: part.role == "link", spi.LINK_ADDRESS):
        # Any other kind is long, and leads nowhere that could be opened.
        part.address = "" if re.match("blob:|data:|javascript:", address := str(address or "")) else address
    for part, span in await ask(lambda part: part.role in _CELLS, spi.method("TableCell.GetRowColumnSpan")):
        part.column = span[-3] if isinstance(span, list) else None
    for path, spans in (await unseen_spans(link, {path: part.text for path, part in parts.items()})).items():
        parts[path].unseen = spans
    await _find_gaps(link, parts)
    inputs = await describe(link, [path for path, part in parts.items() if part.role in INPUTS])
    by_id = {node.id: node for node in inputs}
    fields = {path: by_id[id_of(link, path)] for path in parts if id_of(link, path) in by_id}
    if inside_only:
        fields.pop(root, None)
    lines = unpadded(_Writer(parts, fields).write(root)).split("\n") if root in parts else []
    cut = [f"[The page goes on past its first {most:,} elements.]"] if len(everything) > most else []
    return "\n".join([*filter(None, map(str.strip, lines)), *cut])


async def flat_text(link: Link, roots: list[str], most_objects: int = 60) -> list[str]:
    """The words within each root on one line, for a glance: a row's cells, or a message that has just appeared."""
    texts: dict[str, str] = {}
    children: dict[str, list[str]] = {}
    level = roots
    while level:
        answers = await link.table(level, spi.TEXT, spi.CHILDREN)
        for path, (text, below) in zip(level, answers, strict=True):
            children[path] = paths(below)
            texts[path] = spi.EMBEDDED * len(children[path]) if text is None else text
        room = max(0, most_objects * len(roots) - len(texts))
        level = [child for path in level for child in children[path] if child not in texts][:room]

    def words(path: str, depth: int = 0) -> str:
        inner = iter(children.get(path, []) if depth < MAX_DEPTH else [])
        return re.sub(spi.EMBEDDED, lambda _: f" {words(next(inner, ''), depth + 1)} ", texts.get(path, ""))

    return [own_words(words(root)) for root in roots]


async def _find_gaps(link: Link, parts: dict[str, _Part]) -> None:
    """Spans set apart by margins come as one text, in which `2` and `15.00` would read as 215.00."""
    places = [
        (path, found.start())
        for path, part in parts.items()
        if part.role not in (*_CELLS, *INPUTS) and len(part.text) <= 80
        for found in re.finditer(r"(?<=\S)(?=[\d$€£])|(?<=\d)(?=[^\W\d])", part.text)
    ][:_MOST_LETTERS_MEASURED]
    letters = [
        (path, spi.method("Text.GetCharacterExtents", "iu", at + side, spi.ON_SCREEN))
        for path, at in places
        for side in (-1, 0)
    ]
    boxes = map(box_of, await link.ask(letters))
    for (path, at), before, after in zip(places, boxes, boxes, strict=True):
        if after[0] - before[2] >= _LEAST_GAP and area(before):
            parts[path].gaps.append(at)


class _Writer:
    def __init__(self, parts: dict[str, _Part], fields: dict[str, Node]) -> None:
        self._parts = parts
        self._fields = fields
        # How far the page is scrolled is not known, but nothing that it shows lies alone far above all the rest.
        tops = sorted(part.box[1] for part in list(parts.values())[1:] if area(part.box))
        gaps = (low for high, low in itertools.pairwise(tops) if low - high > _FAR and low < 200)
        self._top = next((low for low in gaps if not self._spans(low - _FAR)), -(2**31))

    def _spans(self, y: int) -> bool:
        return any(part.box[1] <= y < part.box[3] for part in self._parts.values())

    def write(self, path: str, depth: int = 0, is_marked: bool = False) -> str:
        part = self._parts.get(path)
        if part is None or depth > MAX_DEPTH:
            return ""
        marks = not is_marked and depth > 0 and (_is_out_of_sight(part) or part.box[3] < self._top - _FAR)
        pieces = [self.write(child, depth + 1, is_marked or marks) for child in part.children]
        if path in self._fields:
            return self._field(self._fields[path], part, pieces)
        if part.role == "row":
            words = self._row(part, pieces)
        else:
            insertions = [(at, " ") for at in part.gaps]
            for start, end in [] if is_marked or marks else part.unseen:
                insertions += [(start, _UNSEEN_FROM), (end, _UNSEEN_TO)]
            text, inner = part.text, iter(pieces)
            for at, inserted in sorted(insertions, key=lambda each: (-each[0], each[1] == _UNSEEN_TO)):
                text = text[:at] + inserted + text[at:]
            words = _decorated(part, re.sub(spi.EMBEDDED, lambda _: next(inner, ""), text))
        if marks and words.strip():
            words = _UNSEEN_FROM + words.strip() + _UNSEEN_TO
        return words if part.role in _INLINE else f"\n{words}\n"

    def _row(self, row: _Part, pieces: list[str]) -> str:
        """A cell that spans others leaves their places empty, so that each value stays under its heading."""
        cells: list[str] = []
        for child, piece in zip(row.children, pieces, strict=True):
            column = self._parts[child].column if child in self._parts else None
            cells += [""] * min((column or 0) - len(cells), 100)
            cells.append(" ".join(piece.split()).replace("|", "\\|"))
        return f"| {' | '.join(cells)} |"

    def _field(self, node: Node, part: _Part, pieces: list[str]) -> str:
        inner = [self._parts[child] for child in part.children if child in self._parts]
        if node.role in ("checkbox", "radio"):
            value = "checked" if "checked" in node.states else "not checked"
        elif node.role == "listbox":
            value = ", ".join(own_words(each.text) for each in inner if spi.has(each.state, spi.SELECTED))
        elif any(each.role == "spinbutton" for each in inner):
            value = "/".join(each.text for each in inner if each.role in INPUTS)
        else:
            value = "".join(pieces).strip() if node.role == "field" and pieces else node.text
        return f" [{node.role} {node.name}".rstrip() + f"{_condition(part)}: {value}{self._options(inner)}] "

    def _options(self, lists: list[_Part]) -> str:
        """Those of a drop-down, which a person would see by opening it."""
        entries = [self._parts[child] for each in lists for child in each.children if child in self._parts]
        names = [entry.name or own_words(entry.text) for entry in entries if entry.role == "menuitem"]
        more = " | …" * (len(names) > _MOST_OPTIONS)
        return f" (of {' | '.join(names[:_MOST_OPTIONS])}{more})" if names else ""


def _is_out_of_sight(part: _Part) -> bool:
    left, top, right, bottom = part.box
    has_words = bool(own_words(part.text))
    is_pinhole = (right - left, bottom - top) == (1, 1) or (has_words and min(right - left, bottom - top) <= 1)
    return is_pinhole or right < -500 or (part.role != "frame" and not spi.has(part.state, spi.OPAQUE))


def _condition(part: _Part) -> str:
    states = spi.state_names(part.state)
    is_folded = part.role == "button" and spi.has(part.state, spi.EXPANDABLE) and "expanded" not in states
    return " (disabled)" * ("disabled" in states) + " (folded)" * is_folded


def _decorated(part: _Part, words: str) -> str:
    label = " ".join(words.split()) or part.name
    if part.role == "link":
        return f"[{label}]({part.address})" if part.address else label and f"[link: {label}]"
    if part.role == "button":
        return f" [button{_condition(part)}: {label}] "
    if part.role in _SET_APART.values():
        return f"^{label}" if part.role == "raised" else f"~~{label}~~"
    if part.role == "image":
        return f"[image: {label}]" if label else ""
    return f"# {label}" if part.role == "heading" else words
