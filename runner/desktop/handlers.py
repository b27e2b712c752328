"""Which function carries out which action."""

from collections.abc import Awaitable, Callable
from typing import Any

from runner.desktop import actions, forms, keying, opening, pointing, reading
from runner.desktop.actions import Action
from runner.desktop.step import Step
from runner.desktop.tree import quoted


async def _announce_wait(step: Step, action: actions.WaitFor) -> str:
    step.record("wait for " + ", ".join(f"{name} {quoted(what)}" for name, what in action.conditions.items()))
    return ""


HANDLERS: dict[type[Action], Callable[[Step, Any], Awaitable[str]]] = {
    actions.Click: pointing.click,
    actions.Hover: pointing.hover,
    actions.MouseButton: pointing.mouse_button,
    actions.Drag: pointing.drag,
    actions.Scroll: pointing.scroll,
    actions.Locate: pointing.point_at,
    actions.Type: keying.type_text,
    actions.Key: keying.key,
    actions.HoldKey: keying.hold_key,
    actions.Fill: forms.fill,
    actions.Select: forms.select,
    actions.Open: opening.open_target,
    actions.FocusWindow: opening.focus_window,
    actions.WriteCells: opening.write_cells,
    actions.SaveAs: opening.save_as,
    actions.Shell: opening.shell,
    actions.Read: reading.read,
    actions.Snapshot: reading.snapshot,
    actions.Wait: reading.wait,
    actions.Zoom: reading.zoom,
    actions.Look: reading.look,
    actions.WaitFor: _announce_wait,
}
