"""Being a worker from a terminal."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from runner.cli import STOPPED
from runner.cli.progress import tell
from runner.cli.signals import on_stop_signal
from runner.cli.terminal import one_line
from runner.queue import lookup, storage
from runner.queue.database import Unreachable, patiently
from runner.queue.tickets import COMMON_QUEUE, Ticket
from runner.queue.whereabouts import shared_url
from runner.queue.worker import Worker
from runner.settings import load_settings

LOOK_SECONDS = 0.2


def stop_request() -> asyncio.Event:
    """Set by the first signal. The second ends the process at once, which the queue survives."""
    stopping = asyncio.Event()

    def on_signal() -> None:
        if stopping.is_set():
            os._exit(STOPPED)
        stopping.set()

    on_stop_signal(on_signal)
    return stopping


def work(grants: Mapping[str, Any], jobs: int | None, until_empty: bool, takeover_seconds: float) -> int:
    load_settings(grants)
    if shared_url():
        storage.check_storage()

    async def run() -> int:
        worker = Worker(COMMON_QUEUE, grants, tell, jobs=jobs, takeover_seconds=takeover_seconds)
        worker.on_settled = _tell_outcome
        async with worker.working() as in_touch:
            stopping = stop_request()
            tell(f"Working the queue, {worker.jobs} at a time.")
            while not stopping.is_set():
                if until_empty and not worker.attempts and not await patiently(lookup.has_work, COMMON_QUEUE):
                    return 0
                if (await asyncio.wait([in_touch], timeout=LOOK_SECONDS))[0]:
                    in_touch.result()
        return STOPPED

    return asyncio.run(run())


def _tell_outcome(ticket: Ticket) -> None:
    with suppress(Unreachable):
        if row := lookup.row_and_pause(ticket):
            is_paused = row.status == "held" and row.paused
            outcome = f"is paused. {row.paused}" if is_paused else f"{row.status}. {row.reason}"
            tell(one_line(f"{row.batch}.{row.number} {outcome}"))
