"""The pointer's actions."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from runner.desktop.actions import Click, Drag, Hover, Locate, MouseButton, Scroll
from runner.desktop.approach import Hit, approach, approach_node, control_of
from runner.desktop.deeds import of_document, of_press
from runner.desktop.keys import parse_chord
from runner.desktop.locate import Found, NotFound, find_node, locate, setting_of
from runner.desktop.sight import Sighting
from runner.desktop.step import Step
from runner.desktop.targets import menu_path, range_in
from runner.desktop.tree import control_in, mention, quoted
from runner.errors import ActionFailed
from runner.wire.shapes import CONTROLS, Box, Point, centre, contains

LEFT = 1
_CLICKS = {
    "left_click": (LEFT, 1),
    "middle_click": (2, 1),
    "right_click": (3, 1),
    "double_click": (LEFT, 2),
    "triple_click": (LEFT, 3),
    "back_click": (8, 1),
    "forward_click": (9, 1),
}
_WHEEL = {"up": 4, "down": 5, "left": 6, "right": 7}
_TOOLTIP_SECONDS = 0.6
"""Tooltips and submenus open on a timer, of which nothing shows until it fires."""
_DRAG_THRESHOLD = 12
_DRAG_PAUSE = {"quiet": 0.03, "limit": 1.0}
_CORNER_PAUSE = {"quiet": 0.02, "limit": 0.2}


async def click(step: Step, action: Click) -> str:
    cells = step.space.document_app == "calc" and action.action == "left_click" and range_in(action.target or "")
    if cells:
        return await _select_range(step, cells)
    target = action.target and not action.coordinate and await _through_menus(step, action.target)
    hit = await approach(step, action.coordinate, target or action.target, action.ref)
    verb = action.action.removeprefix("left_").replace("_", "-")
    setting = await setting_of(step.space, hit.node) if hit.node and hit.node.id and step.space.now.address else None
    context = (
        f" near {quoted(' | '.join(setting.neighbours))}" if setting and setting.twins and setting.neighbours else ""
    )
    async with holding(step, action.text):
        await press(step, hit, *_CLICKS[action.action], verb=verb)
    return f"{verb.capitalize()}ed {hit.words}{context}."


async def _select_range(step: Step, cells: str) -> str:
    """Through the Name Box, since a range may be larger than the screen."""
    await step.guest.get(list[list[str]], "office.cell_values", reference=cells, size=[1, 1])
    await step.commit(of_document(step, f"select {cells}"))
    await step.space.commit_cell()
    await step.act("keyboard.press", keys=parse_chord("ctrl+shift+F5"))
    await step.act("keyboard.type", text=cells.replace("!", ".") + "\n")
    return f"Selected {cells}."


async def press(step: Step, hit: Hit, button: int = LEFT, count: int = 1, verb: str = "click") -> None:
    await _commit_press(step, hit, verb)
    step.subject = hit.node
    await step.act("pointer.click", button=button, count=count)


async def _commit_press(step: Step, hit: Hit, verb: str) -> None:
    deed, control = await asyncio.gather(
        of_press(step, f"{verb} {hit.words}", hit.point, hit.chain), control_of(step, hit)
    )

    async def is_still_there() -> None:
        await step.guest.do("pointer.move", point=hit.point)
        now = control_in(await step.guest.at(hit.point))
        was = control_in(hit.chain)
        is_same = (now and (now.role, now.name, now.box)) == (was and (was.role, was.name, was.box))
        if not is_same or (now and was and now.role != "cell" and now.id != was.id):
            raise ActionFailed(f"{step.space.naming(hit.words)} is no longer under the pointer; nothing was pressed.")

    await _refuse_if_shifted(step, hit)
    await step.commit(deed, hit.point, control, is_still_there)


async def _refuse_if_shifted(step: Step, hit: Hit) -> None:
    """Judging a press takes long enough for a page to move another control under the pointer."""
    was = control_in(hit.chain)
    if was and was.role in CONTROLS and step.space.now.address and step.space.settings.has("hover"):
        now = await step.guest.node(was.id)
        if not now or (now.box != was.box and not contains(now.box, hit.point)):
            raise ActionFailed(f"{step.space.naming(hit.words)} moved away at the last moment; nothing was pressed.")


async def hover(step: Step, action: Hover) -> str:
    target = action.target and await _through_menus(step, action.target)
    hit = await approach(step, action.coordinate, target, action.ref, to_press=False)
    await step.commit(of_document(step, f"hover over {hit.words}"), hit.point, await control_of(step, hit))
    async with holding(step, action.text):
        await step.settle(quiet=_TOOLTIP_SECONDS if not step.space.is_dragging else 0.04, animation=_TOOLTIP_SECONDS)
    tip = hit.node and hit.node.id and await step.guest.get(str, "structure.tooltip", node_id=hit.node.id)
    return f"Hovering over {hit.words}." + (f" Its tooltip: {quoted(tip, 300)}" if tip else "")


async def mouse_button(step: Step, action: MouseButton) -> str:
    is_down = action.action == "left_mouse_down"
    hit = await approach(step, action.coordinate, action.target, action.ref, to_press=is_down)
    if is_down:
        await _commit_press(step, hit, "press on")
    else:
        await step.commit(of_document(step, f"release on {hit.words}"), hit.point, await control_of(step, hit))
    step.space.is_dragging = is_down
    await step.act("pointer.hold", button=LEFT, down=is_down)
    return f"{'Pressed' if is_down else 'Released'} on {hit.words}."


async def drag(step: Step, action: Drag) -> str:
    path = [(int(x), int(y)) for x, y in action.path or filter(None, [action.coordinate])]
    end = None if path else await locate(step.space, action.target, action.ref)
    # Both ends are found first, so that an end that is not there fails with nothing held.
    start = await approach(
        step, path.pop(0) if action.path else action.start_coordinate, action.start_target, action.start_ref
    )
    await _commit_press(step, start, "drag")
    async with holding(step, action.text):
        await step.guest.do("pointer.hold", button=LEFT, down=True)
        try:
            path = path or [await _point_of(step, end)] if end else path
            await _pull(step, start.point, path)
        finally:
            await step.guest.do("pointer.hold", button=LEFT, down=False)
        await step.settle()
    goal = mention(end.node) if isinstance(end, Found) else step.space.frame.to_caller(path[-1])
    return f"Dragged {start.words} to {goal}."


async def scroll(step: Step, action: Scroll) -> str:
    coordinate = action.coordinate if action.is_aimed else centre(step.space.front.box)
    hit = await approach(step, coordinate, action.target, action.ref, to_press=False)
    await step.commit(of_document(step, f"scroll {action.scroll_direction}"), hit.point)
    async with holding(step, action.text):
        await step.act("pointer.click", button=_WHEEL[action.scroll_direction], count=action.scroll_amount)
    return f"Scrolled {action.scroll_direction}."


async def point_at(step: Step, action: Locate) -> str:
    found = await locate(step.space, action.target)
    point = step.space.frame.to_caller(await _point_of(step, found))
    return f"{point} {mention(found.node) if isinstance(found, Found) else 'by sight'}"


@asynccontextmanager
async def holding(step: Step, modifiers: str | None) -> AsyncIterator[None]:
    keys = parse_chord(modifiers) if modifiers else []
    if keys:
        await step.guest.do("keyboard.down", keys=keys)
    try:
        yield
    finally:
        if keys:
            await step.guest.do("keyboard.up", keys=keys)


async def _point_of(step: Step, found: Found | Sighting) -> Point:
    if isinstance(found, Found):
        return await step.guest.aim(found.part, found.words)
    return centre(found.box)


async def _pull(step: Step, start: Point, path: list[Point]) -> None:
    """A toolkit starts a drag only after some movement, and a drop target must see the pointer move over it."""
    distance = math.dist(start, path[0]) or 1
    share = min(1.0, _DRAG_THRESHOLD / distance)
    first = (round(start[0] + (path[0][0] - start[0]) * share), round(start[1] + (path[0][1] - start[1]) * share))
    await step.guest.do("pointer.move", point=first, seconds=0.05)
    await step.guest.settle(**_DRAG_PAUSE)
    for point in path:
        await step.guest.do("pointer.move", point=point, seconds=0.15 / len(path))
        # Firefox merges the moves of one frame, which would cut a path's corners.
        await step.guest.settle(**_DRAG_PAUSE if point is path[-1] else _CORNER_PAUSE)
    await step.guest.do("pointer.move", point=path[-1])
    await step.guest.settle(**_DRAG_PAUSE)


async def _through_menus(step: Step, target: str) -> str:
    """Opens the menus of `File > Export > PDF`, and returns the last name."""
    *menus, last = menu_path(target)
    if menus:
        with suppress(ActionFailed):
            await find_node(step.space, target)
            return target
    for depth, (name, following) in enumerate(zip(menus, [*menus[1:], last], strict=False)):
        try:
            hit = await approach_node(step, await find_node(step.space, name, ("menu",)))
        except NotFound:
            hit = await approach(step, None, name, None)
        # On a page, hovering comes first, since a click may follow a link.
        if step.space.front.app == "firefox" and any(node.role == "page" for node in hit.chain):
            await step.settle(quiet=0.1)
            if await _is_there(step, following):
                continue
        if not hit.node or "expanded" not in hit.node.states:
            step.record(f"choose {target}", hit.point, await control_of(step, replace(hit, target=target)))
            await press(step, hit)
        if not await _is_there(step, following):
            await step.settle(quiet=_TOOLTIP_SECONDS)
            # On a busy machine the hover may open a submenu just in time for the press to shut it.
            if step.space.document_app and len(await step.guest.get(list[Box], "desktop.popups")) == depth > 0:
                await press(step, hit)
    return last


async def _is_there(step: Step, name: str) -> bool:
    try:
        await find_node(step.space, name)
    except NotFound:
        return False
    return True
