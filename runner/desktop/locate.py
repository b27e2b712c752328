"""From a ref or a target to the one thing that it means: by structure, then by OCR, then by a vision model."""

from dataclasses import dataclass

from runner.desktop.colours import colour_name
from runner.desktop.refs import stale
from runner.desktop.resolve import Match, near_misses, pressable_part, resolve
from runner.desktop.sight import Sighting, find_by_ocr, find_by_vision
from runner.desktop.snapshot import in_reading_order
from runner.desktop.step import Workspace
from runner.desktop.targets import TEXT, Reading, cell_in, readings
from runner.desktop.tree import Tree, label_of, mention, quoted
from runner.errors import ActionFailed
from runner.wire.shapes import CONTROLS, INPUTS, Node, Setting, area, centre, fold

_MOST_LISTED = 8


class NotFound(ActionFailed):
    """Nothing there is called that; not yet, at least."""

    def __init__(self, message: str, has_near_match: bool) -> None:
        super().__init__(message)
        self.has_near_match = has_near_match


@dataclass(frozen=True)
class Found:
    node: Node
    part: Node
    """What to put the pointer on: the node itself, or its label."""
    words: str | None = None
    """Where in its text."""


async def locate(space: Workspace, target: str | None, ref: int | None = None) -> Found | Sighting:
    if target is None:
        node = await referred_to(space, ref or 0)
        return Found(node, node if area(node.box) > 16 else pressable_part(await space.visible(), node))
    try:
        return await find_node(space, target)
    except NotFound as missing:
        sighting = await find_by_ocr(space, target)
        # With a near match in sight, whatever a model picked would be a guess.
        if not sighting and space.vision and not missing.has_near_match:
            sighting = await find_by_vision(space, space.vision, target)
            missing.args = (f"{missing} Nor could it be picked out of the picture; give its `coordinate`.",)
        if not sighting:
            raise
        return sighting


async def find_node(space: Workspace, target: str, prefer: tuple[str, ...] = CONTROLS) -> Found:
    if space.document_app == "calc" and (reference := cell_in(target)):
        try:
            cell = await space.guest.maybe(Node, "office.cell", reference=reference)
        except ActionFailed:
            # Not an address after all, but perhaps a name like `Q1.A`.
            if target.lower().startswith(("cell", "the cell")):
                raise
        else:
            if not cell:
                raise ActionFailed(f"Cell {reference} could not be brought into view.")
            return Found(cell, cell)
    ways = readings(target)
    names, landmarks = {each.name for each in ways if each.name}, {each.landmark for each in ways if each.landmark}
    # Words that are spread over several cells of a row are in none of them, but their first is.
    first_words = {words.replace(",", " ").split()[0] for words in landmarks if words.strip(", ")} - {"the", "row"}
    tree = await space.mentioning(sorted(names), sorted(landmarks | first_words))
    match = resolve(tree, ways, prefer)
    nodes = await _narrowed(space, match) if match else []
    if match and len(nodes) == 1:
        words = match.reading.name if nodes[0].role in TEXT else None
        return Found(nodes[0], pressable_part(tree, nodes[0]), words)
    if nodes:
        raise ActionFailed(
            f"{quoted(target)} fits {len(nodes)} things; nothing was done. {await _listed(space, nodes)}"
        )
    raise await _not_found(space, tree, target, ways)


async def find_ahead(space: Workspace, targets: list[str], prefer: tuple[str, ...]) -> dict[str, Node]:
    """In one search of a page, those targets that are simply one control's own name. They may be stale when used."""
    tree = await space.mentioning(sorted(map(fold, targets)), [])
    matches = {target: resolve(tree, [Reading(fold(target))], prefer) for target in targets}
    return {
        target: match.nodes[0]
        for target, match in matches.items()
        if match and [fold(node.name) for node in match.nodes] == [fold(target)] and match.nodes[0].role in prefer
    }


async def referred_to(space: Workspace, number: int) -> Node:
    ref = space.refs.find(number)
    if ref.members:
        raise ActionFailed(f"Ref {number} is a folded region; open it with `snapshot`.")
    try:
        node = await space.guest.node(ref.node_id)
    except ActionFailed:
        node = None
    if node is None or not (area(node.box) or node.role in ("checkbox", "radio")):
        raise stale(number, f"the {ref.role} {quoted(ref.name)} is no longer there")
    # Some names are lent by a neighbour, which a node asked for by itself does not have.
    if node.role != ref.role or (node.name != ref.name and (node.name or space.front.app == "firefox")):
        raise stale(number, f"it was {ref.role} {quoted(ref.name)} and is now {mention(node)}")
    if ref.row and ref.row[:60] not in " ".join((await setting_of(space, node)).neighbours):
        raise stale(number, f"it is no longer in the row of {quoted(ref.row)}")
    return node


async def setting_of(space: Workspace, node: Node) -> Setting:
    return await space.guest.get(Setting, "structure.setting", node_id=node.id)


def target_for(node: Node, setting: Setting) -> str | None:
    """Words that would find this node again on another day."""
    label = label_of(node)
    words = f"{'text' if node.role in TEXT else 'menuitem' if node.role == 'menu' else node.role} {quoted(label, 200)}"
    if node.role == "cell" and cell_in(node.name) and "editable" in node.states:
        return f"cell {node.name}"
    if node.role not in (*CONTROLS, *TEXT, "image") or len(label) > 200 or node.role in ("page", "form"):
        return None
    is_one_of_many = setting.twins or (setting.is_in_row and node.role in ("button", "checkbox"))
    if is_one_of_many and setting.neighbours:
        scope = f" {'in the row of' if setting.is_in_row else 'near'} {quoted(setting.neighbours[0], 200)}"
        return (words if label else node.role) + scope
    return words if label and not setting.twins else None


async def _narrowed(space: Workspace, match: Match) -> list[Node]:
    nodes, reading = match.nodes, match.reading
    if reading.colour:
        shown = [node for node in nodes if "showing" in node.states]
        palettes = await space.guest.get(
            list[list[tuple[int, int, int]]], "screen.colours", boxes=[n.box for n in shown]
        )
        named = [(node, [colour_name(rgb) for rgb in palette]) for node, palette in zip(shown, palettes, strict=False)]
        # A blue button is one with a blue ground; failing that, a blue link has blue letters.
        by_ground = [node for node, names in named if reading.colour in names[:1]]
        by_ink = [node for node, names in named if reading.colour in names and reading.colour not in ("black", "white")]
        nodes = by_ground or by_ink
    if reading.ordinal is not None:
        return (in_reading_order(nodes) if space.front.is_dialog else nodes)[reading.ordinal :][:1]
    if space.front.is_dialog and all(node.role in INPUTS for node in nodes):
        # LibreOffice gives the spare rows of a dialog the names of its first.
        nodes = [node for node in nodes if "disabled" not in node.states] or nodes
    if 1 < len(nodes) <= _MOST_LISTED:
        return [node for node in nodes if not await _is_behind_an_overlay(space, node)] or nodes
    return nodes


async def _is_behind_an_overlay(space: Workspace, node: Node) -> bool:
    """Many a page's dialog is only a box on a sheet that covers the rest."""
    chain = await space.guest.at(centre(node.box)) if "showing" in node.states and space.now.address else []
    is_covered = bool(chain) and all(each.id != node.id for each in chain) and chain[0].role != "page"
    return is_covered and chain[0].id != node.parent and area(chain[0].box) > 0.7 * area(space.front.box)


async def _not_found(space: Workspace, tree: Tree, target: str, ways: list[Reading]) -> NotFound:
    tree = Tree([*tree.nodes, *(await space.visible()).nodes])
    near = near_misses(tree, ways)
    where = f"in {quoted(space.now.front.title)}" if space.now.front else "on the screen"
    message = f"Nothing {where} is exactly {quoted(target)}; nothing was done. {await _listed(space, near)}"
    return NotFound(message.strip(), has_near_match=bool(near))


async def _listed(space: Workspace, nodes: list[Node]) -> str:
    lines = []
    for node in nodes[:_MOST_LISTED]:
        setting = await setting_of(space, node)
        context = f" near {quoted(' | '.join(setting.neighbours))}" if setting.neighbours else ""
        remarks = [*(["disabled"] * ("disabled" in node.states)), *(["off-screen"] * ("showing" not in node.states))]
        row = setting.neighbours[0] if setting.neighbours else ""
        lines.append(f"[{space.refs.number(node, row)}] {mention(node)}{context}" + "".join(f" ({r})" for r in remarks))
    more = [f"and {len(nodes) - _MOST_LISTED} more"] if len(nodes) > _MOST_LISTED else []
    return "Candidates, by ref:\n" + "\n".join(lines + more) if lines else ""
