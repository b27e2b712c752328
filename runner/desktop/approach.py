"""Bringing the pointer to something, and making sure that it is what a press would reach."""

from dataclasses import dataclass

from runner.desktop.locate import Found, locate, setting_of, target_for
from runner.desktop.sight import MARK, Sighting
from runner.desktop.step import Step
from runner.desktop.targets import readings
from runner.desktop.tree import control_in, label_of, mention, quoted
from runner.errors import ActionFailed
from runner.runs.events import Control
from runner.wire.shapes import CONTROLS, Box, Node, Point, centre, fold

SHOWN = "shown"
"""The name under which the guest keeps the frame that the caller last got."""
HUMAN_GLIDE = 0.6
_HOVER = {"quiet": 0.022, "limit": 1.0, "animation": 0.3}
"""Quiet for just over a frame: long enough for a hover state to begin to show."""
_MOST_AIMS = 3
_CHANGED_SHARE = 0.12
_COMPOSITES = ("combobox", "field", "listbox", "spinbutton")


@dataclass(frozen=True)
class Hit:
    point: Point
    chain: list[Node]
    node: Node | None
    target: str | None = None
    """The caller's words for it, if they are fit to be used again."""

    @property
    def words(self) -> str:
        return mention(self.node) if self.node else "a place with no control"


async def approach(
    step: Step, coordinate: tuple[float, float] | None, target: str | None, ref: int | None, *, to_press: bool = True
) -> Hit:
    if coordinate:
        return await _go_to_point(step, (int(coordinate[0]), int(coordinate[1])), target, to_press)
    if target is None and ref is None:
        return await _look_under(step, await step.guest.pointer())
    found = await locate(step.space, target, ref)
    if isinstance(found, Found):
        return await approach_node(step, found, target, to_press=to_press)
    return await _go_to_sighting(step, found, target or "", to_press)


async def approach_node(step: Step, found: Found, target: str | None = None, *, to_press: bool = True) -> Hit:
    if not step.space.settings.has("hover"):
        return await _aim_once(step, found, target)
    guest, meant = step.guest, mention(found.node)
    before: Node | None = await guest.node(found.part.id)
    trouble = "keeps moving"
    for _ in range(_MOST_AIMS):
        if before is None:
            break
        goal = await guest.aim(found.part, found.words)
        aimed_at = await guest.node(found.part.id)
        point = await move(step, goal)
        await guest.settle(**_HOVER)
        chain, now = await guest.at(point), await guest.node(found.part.id)
        if now is None or aimed_at is None:
            before = None
        elif now.name != before.name or (before.name and before.name != found.part.name):
            raise ActionFailed(f"{meant} turned into {mention(now)}; nothing was pressed.")
        elif now.box == aimed_at.box:
            if not _reaches(chain, found):
                if point != goal:
                    trouble = "was missed by the pointer"
                    continue
                there = mention(control_in(chain) or now) if chain else "another window"
                raise ActionFailed(f"{meant} is covered by {there}; nothing was pressed.")
            if to_press and "disabled" in (now if found.part is found.node else found.node).states:
                raise ActionFailed(f"{meant} is disabled; nothing was pressed.")
            return Hit(point, chain, found.node, target)
    raise ActionFailed(f"{meant} {trouble if before else 'went away'}; nothing was pressed.")


async def _aim_once(step: Step, found: Found, target: str | None) -> Hit:
    """Nothing is refused, but the policy and the record still go by what is really under the pointer."""
    point = await move(step, await step.guest.aim(found.part, found.words))
    chain = await step.guest.at(point)
    there = Hit(point, chain, control_in(chain))
    is_as_found = _reaches(chain, found) and (found.part is not found.node or there.words == mention(found.node))
    return Hit(point, chain, found.node, target) if is_as_found else there


async def move(step: Step, point: Point) -> Point:
    """Returns where the pointer came to rest, which is where a press would go."""
    await step.guest.do("pointer.move", point=point, seconds=HUMAN_GLIDE if step.space.settings.pace == "human" else 0)
    return await step.guest.pointer()


async def control_of(step: Step, hit: Hit) -> Control | None:
    if not hit.node:
        return None
    front = step.space.now.front
    target = hit.target or target_for(hit.node, await setting_of(step.space, hit.node))
    return Control(
        role=hit.node.role,
        name=label_of(hit.node)[:200],
        window=front.title if front else "",
        box=hit.node.box,
        target=target,
    )


def _reaches(chain: list[Node], found: Found) -> bool:
    for node in chain:
        if node.id in (found.part.id, found.node.id) or (node.role == "label" and node.name == label_of(found.node)):
            return True
        # A sheet makes its cells afresh each time that it is asked.
        if node.role == found.node.role == "cell" and (node.name, node.box) == (found.node.name, found.node.box):
            return True
        # The text of a shape on a slide has the shape's own box.
        if node is chain[0] and node.id == found.node.parent and found.node.role == "paragraph" and not _is_web(chain):
            return True
        if node.role in CONTROLS and found.node.role not in _COMPOSITES:
            return False
    return False


def _is_web(chain: list[Node]) -> bool:
    return any(node.role == "page" for node in chain)


async def _go_to_point(step: Step, point: Point, target: str | None, to_press: bool) -> Hit:
    if not step.space.settings.has("hover"):
        return await _look_under(step, await move(step, point))
    if to_press and step.aims_by_picture:
        step.aims_by_picture = False
        await _refuse_if_changed(step, SHOWN, (point[0] - 30, point[1] - 12, point[0] + 30, point[1] + 12))
    point = await move(step, point)
    if target:
        await step.guest.settle(**_HOVER)
    hit = await _look_under(step, point)
    if to_press:
        _refuse_if_unfit(step, hit, target)
    return hit


async def _go_to_sighting(step: Step, sighting: Sighting, target: str, to_press: bool) -> Hit:
    if not step.space.settings.has("hover"):
        return await _go_to_point(step, centre(sighting.box), None, to_press)
    await _refuse_if_changed(step, MARK, sighting.box)
    point = await move(step, centre(sighting.box))
    await step.guest.settle(**_HOVER)
    hit = await _look_under(step, point)
    if to_press:
        _refuse_if_unfit(step, hit, sighting.words)
    if sighting.words:
        return Hit(hit.point, hit.chain, Node("", "text", sighting.words), target)
    return hit


async def _look_under(step: Step, point: Point) -> Hit:
    try:
        chain = await step.guest.at(point)
    except ActionFailed:
        # A busy application says nothing of itself, and pixels must still work.
        chain = []
    return Hit(point, chain, control_in(chain))


def _refuse_if_unfit(step: Step, hit: Hit, target: str | None) -> None:
    if not hit.node or hit.node.role not in CONTROLS:
        return
    if "disabled" in hit.node.states:
        raise ActionFailed(f"{step.space.naming(hit.words)} is disabled; nothing was pressed.")
    names = {fold(name) for name in (hit.node.name, hit.node.caption) if name}
    if target and names and not names & {reading.name for reading in readings(target)}:
        raise ActionFailed(f"What is there is {hit.words}, not {quoted(target)}; nothing was pressed.")


async def _refuse_if_changed(step: Step, mark: str, box: Box) -> None:
    space = step.space
    has_changed = await step.guest.get(float, "screen.share_changed", name=mark, box=box) > _CHANGED_SHARE
    # Something that never stops moving can be pressed by insisting.
    space.refused_at = box if has_changed and space.refused_at != box else None
    if space.refused_at:
        there = f", where there is now {(await _look_under(step, centre(box))).words}" * space.settings.has("structure")
        raise ActionFailed(f"The screen has changed at that point{there}; nothing was pressed.")
