"""Noticing that the model does the same thing again and gets the same result."""

from collections import deque
from collections.abc import Hashable

from runner.errors import TaskFailed

_MEMORY = 20
_WARN_AT, _END_AT = 2, 4
_PATIENCE_WHILE_WAITING = 3


class Rut:
    def __init__(self) -> None:
        self._turns: deque[int] = deque(maxlen=_MEMORY)

    def note(self, turn: Hashable, doing: str, is_waiting: bool) -> str:
        """Returns a warning for the model if one is due. `turn` is all that was done, and all that came of it."""
        self._turns.append(hash(turn))
        times = self._turns.count(self._turns[-1])
        patience = _PATIENCE_WHILE_WAITING if is_waiting else 1
        if times >= _END_AT * patience:
            raise TaskFailed(f"The model was stuck: it repeated the same step {times} times to no effect ({doing}).")
        if times >= _WARN_AT * patience:
            return "You have done exactly this before, with the same result. Try another way, or finish as impossible."
        return ""
