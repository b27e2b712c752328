"""Noticing a window or a message box that a batch did not foresee, before a key or a click goes into it."""

from runner.desktop import actions
from runner.desktop.actions import Action
from runner.desktop.tree import quoted
from runner.errors import ActionFailed
from runner.wire.shapes import Situation

_BLIND = (actions.Click, actions.MouseButton, actions.Drag, actions.Type, actions.Key, actions.HoldKey)
_NEVER_ASK_FOR_A_DIALOG = (actions.Fill, actions.Select, actions.WriteCells, actions.SaveAs, actions.Scroll)


def prompt_id(situation: Situation) -> str | None:
    return situation.prompt.id if situation.prompt else None


class Lookout:
    def __init__(self, known: Situation) -> None:
        """`known` is what the caller has been told of."""
        self._known = known
        self._surprise: str | None = None

    def note(self, now: Situation, after: Action | None = None, was_expected: bool = False) -> None:
        known, self._known = self._known, now
        is_as_before = prompt_id(now) == prompt_id(known) and _front_id(now) == _front_id(known)
        if is_as_before and not was_expected:
            return
        was_asked_for = after is not None and not isinstance(after, _NEVER_ASK_FOR_A_DIALOG)
        if was_expected or not now.front:
            self._surprise = None
        elif now.prompt:
            self._surprise = "A message box has come up"
        elif was_asked_for or now.front.id in {window.id for window in known.windows}:
            self._surprise = None
        else:
            self._surprise = f"{quoted(now.front.title)} has come to the front"

    def admit(self, action: Action) -> None:
        # A named target is looked for in whatever is in front, so it cannot go astray.
        is_blind = isinstance(action, _BLIND) and not (isinstance(action, actions.Aimed) and action.is_named)
        if self._surprise and is_blind:
            raise ActionFailed(f"{self._surprise}, so this was not done. Deal with it, or `expect` it next time.")


def _front_id(situation: Situation) -> int | None:
    return situation.front.id if situation.front else None
