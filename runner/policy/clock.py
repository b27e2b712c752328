"""A run's time limit, which does not count the time spent waiting for a person."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager


class Clock:
    def __init__(self) -> None:
        self._timeout: asyncio.Timeout | None = None
        self._left: float | None = None
        self._stops = 0

    @asynccontextmanager
    async def running(self, seconds: float) -> AsyncIterator[None]:
        async with asyncio.timeout(seconds) as self._timeout:
            try:
                yield
            finally:
                self._timeout = None

    def restart(self, seconds: float | None) -> None:
        """None lifts the limit."""
        self._left = seconds
        if not self._stops:
            self._run_for(seconds)

    @contextmanager
    def stopped(self) -> Iterator[None]:
        if not self._stops:
            deadline = self._timeout and self._timeout.when()
            self._left = deadline and deadline - asyncio.get_running_loop().time()
            self._run_for(None)
        self._stops += 1
        try:
            yield
        finally:
            self._stops -= 1
            self.restart(self._left)

    def _run_for(self, seconds: float | None) -> None:
        if self._timeout and not self._timeout.expired():
            self._timeout.reschedule(None if seconds is None else asyncio.get_running_loop().time() + seconds)
