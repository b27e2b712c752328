"""Waiting until the desktop has finished reacting: nothing is painted, computed or fetched for a moment."""

import asyncio
import time

from runner.guest import processes
from runner.guest.display import Display
from runner.guest.traffic import Traffic
from runner.wire.shapes import Box, area, hull, overlap

QUIET = 0.04
"""Over two frames at 60 Hz, so that a repaint that waits for the next one is seen."""
QUIET_BESIDE_ANIMATION = 0.15
"""Longer, because processor time says nothing while something animates."""
ANIMATION = 1.5
"""Painting that goes on for this long is taken never to end."""
LIMIT = 15.0
_TICK = 0.004
_BUSY_SHARE = 0.15
_PAUSE_IN_ANIMATION = 0.3


class Settler:
    def __init__(self, display: Display, traffic: Traffic) -> None:
        self._display = display
        self._traffic = traffic
        self._restless: Box | None = None
        """Where an endless animation was last seen; an empty box if it was the processor that never rested."""

    async def settle(self, quiet: float = QUIET, limit: float = LIMIT, animation: float = ANIMATION) -> bool:
        """False if the desktop was still busy when the wait ended."""
        start = now = stirred = news = painted_at = painting_since = time.monotonic()
        cpu = processes.cpu_seconds()
        moving: Box | None = None
        while now - start < limit:
            await asyncio.sleep(_TICK)
            painted = self._display.take_damage()
            before, now = now, time.monotonic()
            cpu_before, cpu = cpu, processes.cpu_seconds()
            if painted:
                if now - painted_at > _PAUSE_IN_ANIMATION:
                    painting_since, moving = now, None
                painted_at = now
                if now - painting_since > animation / 2:
                    moving = hull(moving, painted) if moving else painted
            if self._traffic.is_waiting():
                stirred = news = painting_since = now
                moving = None
            if painted and not (self._restless and area(overlap(painted, self._restless)) == area(painted)):
                news = now
            if painted or abs(cpu - cpu_before) > _BUSY_SHARE * (now - before):
                stirred = now

            if now - stirred >= quiet and not processes.any_runnable():
                self._restless = None
                return True
            # An animation that has ended is no reason to stop waiting for an application that is still at work.
            is_still_restless = self._restless and (painted_at > start or not area(self._restless))
            if is_still_restless and now - news >= QUIET_BESIDE_ANIMATION:
                return False
            if moving and painted and now - painting_since > animation:
                self._restless = _padded(moving)
                return False
        if limit == LIMIT:
            self._restless = self._restless or (0, 0, 0, 0)
        return False


def _padded(box: Box, margin: int = 16) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin
