"""Being a worker from a terminal."""

import asyncio
import os
import signal
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from runner.cli import STOPPED
from runner.cli.progress import tell
from runner.cli.terminal import one_line
from runner.queue import storage
from runner.queue.database import Unreachable, batches, patiently, reading, rows
from runner.queue.ledger import at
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

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, on_signal)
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
                if until_empty and not worker.attempts and await patiently(_is_empty):
                    return 0
                if (await asyncio.wait([in_touch], timeout=LOOK_SECONDS))[0]:
                    in_touch.result()
        return STOPPED

    return asyncio.run(run())


def _tell_outcome(ticket: Ticket) -> None:
    latest = sa.select(rows, batches.c.paused).where(at(ticket), batches.c.id == rows.c.batch)
    found = []
    with suppress(Unreachable), reading() as db:
        found = list(db.execute(latest))
    for row in found:
        outcome = f"is paused. {row.paused}" if row.status == "held" and row.paused else f"{row.status}. {row.reason}"
        tell(one_line(f"{row.batch}.{row.number} {outcome}"))


def _is_empty() -> bool:
    is_due = (rows.c.status == "running") | ((rows.c.status == "queued") & batches.c.paused.is_(None))
    with reading() as db:
        due = sa.exists().where(is_due, rows.c.batch == batches.c.id, batches.c.queue == COMMON_QUEUE)
        return not db.scalar(sa.select(due))
