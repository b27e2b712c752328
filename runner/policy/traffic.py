"""The record of a run's connections, bounded so that a page can flood neither the log nor the model."""

from collections import Counter
from collections.abc import Callable

from runner.policy.hosts import authority
from runner.runs.events import Connection, Event, Notice

MOST_REPEATS = 5
MOST_DESTINATIONS = 2000
MOST_TOLD = 5


class Traffic:
    def __init__(self, emit: Callable[[Event], None]) -> None:
        self._emit = emit
        # Counted apart, so that a flood of refusals cannot hide a connection that got through.
        self._seen: dict[bool, Counter[tuple[str, int, bool]]] = {True: Counter(), False: Counter()}
        self._untold: list[str] = []

    def record(self, connection: Connection) -> None:
        seen = self._seen[connection.allowed]
        key = connection.host, connection.port, bool(connection.reason)
        if key not in seen and len(seen) == MOST_DESTINATIONS:
            return
        seen[key] += 1
        if seen[key] <= MOST_REPEATS:
            self._emit(connection)
        if seen[key] > 1:
            return
        if not connection.allowed:
            where = authority(connection.host, connection.port)
            self._untold.append(f"The connection to {where} was refused: {connection.reason}.")
        if len(seen) == MOST_DESTINATIONS:
            kind = "allowed" if connection.allowed else "refused"
            self._emit(Notice(text=f"After {MOST_DESTINATIONS} {kind} destinations, further ones are not logged."))

    def take_refusals(self) -> list[str]:
        untold, self._untold = self._untold, []
        more = len(untold) - MOST_TOLD
        return untold[:MOST_TOLD] + ([f"Further connections refused: {more}."] if more > 0 else [])
