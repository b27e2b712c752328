"""What `--without` and `--gui-only` take off offer, and out of what a model is told."""

import re

from runner.desktop.actions import Action
from runner.errors import ActionFailed
from runner.settings import Habit, Settings

_ACTIONS_AND_FIELDS: dict[Habit, tuple[str, ...]] = {
    "structure": (
        *("snapshot", "read", "fill", "select", "locate", "windows", "focus_window", "write_cells", "save_as", "open"),
        *("target", "ref", "start_target", "start_ref"),
    ),
    "checks": ("wait_for", "expect"),
}
_PASSAGE = re.compile(r"«(\w+):([^«»|]*)\|?([^«»]*)»")


def withheld(settings: Settings) -> dict[str, Habit]:
    """The names of actions and fields, each with the habit that it belongs to."""
    return {name: habit for habit in settings.without for name in _ACTIONS_AND_FIELDS.get(habit, ())}


def refuse_if_withheld(action: Action, settings: Settings) -> None:
    if action.bypasses_interface and settings.gui_only:
        raise ActionFailed(f"This task may use only the interface, so there is no `{action.action}`.")
    for name, habit in withheld(settings).items():
        if name == action.action or getattr(action, name, None) is not None:
            raise ActionFailed(f"This task runs without {habit}, so there is no `{name}`.")


def worded(text: str, settings: Settings) -> str:
    """`«habit:these words|those»` reads as these with the habit, and as those, if any, without. They may nest."""
    while _PASSAGE.search(text):
        text = _PASSAGE.sub(lambda passage: passage[3] if passage[1] in settings.without else passage[2], text)
    return text
