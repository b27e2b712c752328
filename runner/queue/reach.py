"""Telling from a run's events when it is about to act on the outside world."""

from collections.abc import Callable

from runner.runs.events import Connection, Event, Intent, Steered

_LOOKING = {"screenshot", "zoom", "snapshot", "read", "locate", "wait", "wait_for", "cursor_position"}


class Reach:
    """A desktop reaches out only by a connection, and does harm there only once it does more than look.

    Both events are told before they take effect, and so `before_acting` is called in time to prevent it.
    """

    def __init__(self, openings: int, before_acting: Callable[[], None]) -> None:
        """The first `openings` actions are those of `--open`, which count as looking."""
        self._openings, self._before_acting = openings, before_acting
        self._is_connected = self._has_done_something = self._has_told = False

    def __call__(self, event: Event) -> None:
        match event:
            case Connection(allowed=True, reason=""):
                self._is_connected = True
            case Intent() if self._openings:
                self._openings -= 1
            case Intent() if event.action.get("action") not in _LOOKING:
                self._has_done_something = True
            case Steered(what="taken_over"):
                self._has_done_something = True
            case _:
                return
        if self._is_connected and self._has_done_something and not self._has_told:
            self._before_acting()
            self._has_told = True
