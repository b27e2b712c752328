"""Which of several like controls belong with some words: the Delete that is Ann Lima's.

Where the page leaves it in doubt none does, since a wrong press costs more than a question.
"""

import re

from runner.desktop.targets import Reading
from runner.desktop.tree import ROWS, Tree, label_of
from runner.wire.shapes import CONTROLS, INPUTS, Node, area, centre, fold

_LETTER = "[0-9a-zà-ɏα-ωа-я]"
_SEPARATORS = re.compile(r"[,;:] |[|()·•–—]| - ")
_CONTAINERS = {
    "dialog": ("dialog", "alert"),
    "toolbar": ("toolbar",),
    "form": ("form",),
    "table": ("table",),
    "list": ("list", "listbox"),
    "menu": ("menu", "menubar"),
    "frame": ("frame",),
}


def has_words(text: str, words: str) -> bool:
    """`words` is folded already. In scripts that put spaces between words, only whole ones count."""
    before, after = (_LETTER if re.match(_LETTER, end) else "(?!)" for end in (words[:1], words[-1:]))
    return words in (folded := fold(text)) and bool(re.search(f"(?<!{before}){re.escape(words)}(?!{after})", folded))


def within_scope(tree: Tree, candidates: list[Node], reading: Reading) -> list[Node]:
    if reading.landmark is None:
        roles = _CONTAINERS.get(reading.place or "", ())
        return [node for node in candidates if any(outer.role in roles for outer in tree.ancestors(node))]
    belonging = {
        node.id for anchor in _anchors(tree, reading.landmark) for node in _belonging(tree, candidates, anchor)
    }
    return [node for node in candidates if node.id in belonging]


def _anchors(tree: Tree, landmark: str) -> list[Node]:
    """Nodes that say just that; or, if none does, those that say it between separators. `INV-7-B` is not `INV-7`."""
    placed = [node for node in tree.nodes if area(node.box) and node.role not in ("window", "row")]
    if any(node.role == "page" for node in placed):
        placed = [node for node in placed if tree.is_on_page(node) or node.role in ("toolbar", "dialog")]
    said = [
        (node, text)
        for node in placed
        for text in {label_of(node), node.text, node.name * (node.role == "page")}
        if text
    ]
    exact = [node for node, text in said if fold(text) == landmark]
    in_part = exact or [node for node, text in said if landmark in map(fold, _SEPARATORS.split(text))]
    return in_part or _rows_spelling(tree, landmark)


def _rows_spelling(tree: Tree, landmark: str) -> list[Node]:
    """Rows whose cells say it between them, as `Kim Park, Legal` tells one Kim Park from another."""

    def is_spelt_by(row: Node) -> bool:
        rest = landmark
        for text in sorted(filter(None, (fold(node.text) for node in tree.within(row))), key=len, reverse=True):
            rest = re.sub(rf"(?<![^\s,|]){re.escape(text)}(?![^\s,|])", " ", rest)
        return rest != landmark and not re.sub(r"\b(and|with)\b|[\s,|]", "", rest)

    return [node for node in tree.nodes if node.role in ROWS and is_spelt_by(node)]


def _belonging(tree: Tree, candidates: list[Node], anchor: Node) -> list[Node]:
    if inside := [node for node in candidates if tree.holds(anchor, node)]:
        return inside
    if row := anchor if anchor.role in ROWS else tree.row_of(anchor):
        in_row = [node for node in candidates if tree.holds(row, node)]
        return [node for node in in_row if tree.row_of(node) is row] or in_row
    for outer in tree.ancestors(anchor):
        if near := [node for node in candidates if tree.holds(outer, node) and node is not anchor]:
            return _by_layout(tree, near, anchor, outer)
    return []


def _by_layout(tree: Tree, near: list[Node], anchor: Node, holder: Node) -> list[Node]:
    """Firefox leaves plain wrappers out, so cards often come as one flat run of texts and controls."""
    texts = [node for node in tree.within(holder) if _is_peer(node, anchor)]
    place = tree.order

    def peers_between(start: int, end: int) -> list[Node]:
        return [node for node in texts if min(start, end) < place[node.id] < max(start, end)]

    if len(near) == 1 and len(texts) == 1:
        return near
    level = [node for node in near if _on_one_line(anchor, node)]
    if len(level) == 1 and len(near) > 1:
        return level
    if level:
        # Cards side by side: only what follows the words, up to the next card's.
        return [n for n in level if place[n.id] > place[anchor.id] and not peers_between(place[anchor.id], place[n.id])]

    # Stacked cards: the control follows its words, with no more lines between them than the shortest card has.
    starts = [-1, *(place[node.id] for node in near)]
    cards = [peers_between(start, place[node.id]) for start, node in zip(starts, near, strict=False)]
    if not cards[0]:
        return []
    usual = min(len(card) for card in cards if card) if len(near) > 1 else 1
    own = next((index for index, card in enumerate(cards) if any(each is anchor for each in card[-usual:])), None)
    if own is None:
        return []
    # Controls with no words before them are on the same card.
    end = next((index for index in range(own + 1, len(cards)) if cards[index]), len(cards))
    return near[own:end]


def _is_peer(node: Node, anchor: Node) -> bool:
    """Whether it could be the same line of another card."""
    is_worded = bool(label_of(node)) and (anchor.role in CONTROLS or node.role not in INPUTS)
    return node is anchor or (node.role == anchor.role and is_worded)


def _on_one_line(one: Node, other: Node) -> bool:
    return one.box[1] <= centre(other.box)[1] < one.box[3] or other.box[1] <= centre(one.box)[1] < other.box[3]
