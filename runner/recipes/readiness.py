"""Whether the desktop is ready for a step. These only look and hover, so they leave nothing in the trail."""

from collections.abc import Awaitable, Callable

from runner.desktop import actions
from runner.desktop.approach import approach
from runner.desktop.locate import Found, NotFound, find_node, locate
from runner.desktop.step import Step, Workspace
from runner.desktop.targets import menu_path, range_in
from runner.desktop.tree import control_in, label_of, mention, quoted
from runner.errors import ActionFailed
from runner.recipes.format import Extras, Seen
from runner.wire.shapes import CONTROLS, INPUTS, fold
from runner.wire.waiting import until

_PAUSE = 0.1


async def patiently(space: Workspace, check: Callable[[], Awaitable[object]], seconds: float) -> ActionFailed | None:
    """Repeats `check` until it no longer raises. Returns why it still does, if the time runs out."""
    failures: list[ActionFailed] = []

    async def passes() -> bool:
        try:
            if failures:
                await space.observe()
            await check()
        except ActionFailed as failure:
            failures[:] = [failure]
            return False
        return True

    if not await until(passes, seconds, every=_PAUSE):
        return failures[0]
    if failures:
        await space.guest.settle()
        await space.observe()
    return None


async def check_targets(space: Workspace, action: actions.Action) -> None:
    if isinstance(action, actions.Fill):
        await _check_field(space, next(iter(action.fields)))
    elif isinstance(action, actions.Select) and action.target:
        await _check_field(space, action.target)
    elif isinstance(action, actions.Aimed) and not action.coordinate:
        for target in filter(None, [getattr(action, "start_target", None), action.target]):
            await _check_target(space, target)


async def has_field(space: Workspace, target: str) -> bool:
    try:
        await _check_field(space, target)
    except ActionFailed:
        return False
    return True


async def _check_field(space: Workspace, target: str) -> None:
    try:
        found = await find_node(space, target, (*INPUTS, "table"))
    except NotFound:
        # A file input is a button, and a group of radio buttons goes by its legend.
        found = await find_node(space, target, CONTROLS)
    _check_enabled(found)


async def check_reachable(space: Workspace, action: actions.Action, screen: bytes) -> None:
    """After a try that pressed nothing, such as at a control under a spinner. `screen` is how that try left it."""
    if isinstance(action, actions.Click | actions.Type) and action.target:
        await approach(Step(space, 0, action), None, menu_path(action.target)[0], None)
    elif await space.guest.picture() == screen:
        raise ActionFailed("Nothing has changed.")


async def check_guards(space: Workspace, action: actions.Action, extras: Extras) -> None:
    """For a step that names no target, and so would go to whatever is there."""
    focus = space.now.focus
    if extras.focus and not (focus and fold(label_of(focus)) == fold(extras.focus)):
        raise ActionFailed(f"The focus is on {mention(focus) if focus else 'nothing'}, not {quoted(extras.focus)}.")
    path = getattr(action, "path", None)
    point = path[0] if path else getattr(action, "start_coordinate", None) or getattr(action, "coordinate", None)
    if point and extras.seen and extras.seen.role:
        await _check_point(space, (int(point[0]), int(point[1])), extras.seen)


async def _check_point(space: Workspace, point: tuple[int, int], seen: Seen) -> None:
    node = control_in(await space.guest.at(point))
    if (node.role if node else "nothing", label_of(node)[:200] if node else "") != (seen.role, seen.name):
        there = mention(node) if node else "nothing"
        raise ActionFailed(f"At {list(point)} there is now {there}, not the {seen.role} that was recorded.")
    if node and seen.box and tuple(node.box) != seen.box:
        raise ActionFailed(f"The {seen.role} at {list(point)} has moved or changed size since it was recorded.")


async def _check_target(space: Workspace, target: str) -> None:
    if space.document_app == "calc" and range_in(target):
        return
    first, *further = menu_path(target)
    try:
        found = await locate(space, first)
    except ActionFailed:
        if not further:
            raise
        found = await find_node(space, target)
    if isinstance(found, Found):
        _check_enabled(found)


def _check_enabled(found: Found) -> None:
    if "disabled" in found.node.states:
        raise ActionFailed(f"{mention(found.node)} is disabled; nothing was pressed.")
