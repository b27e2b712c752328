"""Working out what a press or a key would set off, for the policy to judge."""

from collections.abc import Sequence
from typing import Any

from runner.desktop.step import Step, Workspace
from runner.desktop.tree import control_in
from runner.policy.stakes import Deed
from runner.wire.shapes import CONTROLS, INPUTS, TITLE_BAR, Node, Point, Surroundings, Window, contains

_ENTER = {"return", "kp_enter"}
_PASTE = (["Control_L", "v"], ["Shift_L", "Insert"])


async def of_press(step: Step, summary: str, point: Point, chain: Sequence[Node]) -> Deed:
    space, control = step.space, control_in(chain)
    window = _window_at(space, point)
    if window and point[1] < window.box[1]:
        is_close_button = point[0] >= window.box[2] - TITLE_BAR
        return _deed(space, summary, window, operates=[Node("", "button", "Close")] * is_close_button)
    if control is None or control.role in INPUTS:
        return _deed(space, summary, window, await _surroundings(space, window, control))
    around = await _surroundings(space, window, control)
    # Pages make buttons of plain elements, whose words may be on the element hit or on one around it.
    operates = [control] if control.role in CONTROLS else [node for node in chain[:2] if node.role != "page"]
    return _deed(space, summary, window, around, operates=operates)


async def of_keys(step: Step, summary: str, keys: Sequence[str] = (), text: str = "") -> Deed:
    space, focus, window = step.space, step.space.now.focus, step.space.now.front
    last = (keys[-1] if keys else "space" if text.startswith(" ") else "").lower()
    is_enter, is_chord = last in _ENTER or "\n" in text, len(keys) > 1
    around = await _surroundings(space, window, focus, with_buttons=is_enter)
    operates: list[Node] = []
    if focus and "editable" not in focus.states and focus.role not in INPUTS:
        operates = [focus] if is_enter or last in ("space", " ") else []
    elif focus and is_enter:
        # In a form, Enter in a box of several lines only starts a new one; outside a form it may well send.
        is_newline = "multiline" in focus.states and around.is_in_form and not is_chord
        operates = [] if is_newline else [*around.buttons, *[focus] * (not around.is_in_form)]
    entered = text or ("…" if list(keys) in _PASTE or (len(last) == 1 and "Control_L" not in keys) else "")
    return _deed(space, summary, window, around, operates=operates, field=focus, text=entered.strip("\t\n"), keys=keys)


def of_document(step: Step, summary: str) -> Deed:
    return _deed(step.space, summary, step.space.now.front)


def _deed(
    space: Workspace, summary: str, window: Window | None, around: Surroundings | None = None, **what: Any
) -> Deed:
    around = around or Surroundings()
    # The browser's own furniture has no address, and a message box has that of the page that raised it.
    address = around.address or (space.now.address if around.dialog_text else None)
    on_site = address if address and address.startswith(("http:", "https:")) else None
    is_strange = bool(window and window.id in space.strange_windows)
    return Deed(summary, window, on_site, dialog_text=around.dialog_text, is_strange_window=is_strange, **what)


async def _surroundings(
    space: Workspace, window: Window | None, node: Node | None, with_buttons: bool = False
) -> Surroundings:
    if not window or window.app != "firefox" or window.is_dialog:
        return Surroundings()
    if not node or not node.id:
        return Surroundings(address=space.now.address)
    return await space.guest.get(Surroundings, "structure.surroundings", node_id=node.id, with_buttons=with_buttons)


def _window_at(space: Workspace, point: Point) -> Window | None:
    def covers(window: Window) -> bool:
        left, top, right, bottom = window.box
        return contains((left, top - TITLE_BAR, right, bottom), point)

    return next(filter(covers, space.now.windows), None)
