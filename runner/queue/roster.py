"""Which workers are alive, and what becomes of the rows of one that is not."""

import asyncio
import secrets
import shutil
import socket
import time
from contextlib import suppress

import sqlalchemy as sa

from runner.errors import HotdeskError
from runner.home import home
from runner.queue import tickets
from runner.queue.attempt import conclude
from runner.queue.claims import Verdict
from runner.queue.database import Record, put, reading, rows, workers, writing
from runner.queue.lookup import run_here
from runner.queue.tickets import Ticket
from runner.runs.log import read_task
from runner.runs.reader import read_result, remove_run
from runner.runs.store import TASK, ended_before, hold_lock, is_held

_MAKING_SECONDS = 10
"""A run's folder is without its lock for far less than this."""


class Roster:
    """In this home a lock shows who lives. Elsewhere it is a count that goes up, so no two clocks need agree."""

    def __init__(self, takeover_seconds: float) -> None:
        self.id = f"{socket.gethostname()}-{secrets.token_hex(4)}"
        self._takeover_seconds = takeover_seconds
        self._folder = home() / "workers"
        self._beats = 0
        self._seen: dict[str, tuple[int, float]] = {}
        (self._folder / self.id).mkdir(0o700, parents=True)
        self._lock = hold_lock(self._folder / self.id)

    def beat(self, db: sa.Connection) -> None:
        self._beats += 1
        put(db, workers, self.id, beat=self._beats)

    def start_over(self) -> None:
        """While the database was away, nobody could show that they live."""
        self._seen.clear()

    def leave(self) -> None:
        self._lock.close()
        with suppress(HotdeskError):
            self._strike(self.id)
            tickets.reclaim(_living)

    async def take_over_from_the_dead(self) -> None:
        for row in await asyncio.to_thread(self._orphans):
            await conclude(Ticket(row.batch, row.number, row.ticket), await asyncio.to_thread(_verdict_on, row))

    def _orphans(self) -> list[Record]:
        with reading() as db:
            listed = db.execute(workers.select()).all()
        now = time.monotonic()
        for worker, beat in listed:
            if worker not in self._seen or self._seen[worker][0] != beat:
                self._seen[worker] = beat, now
            if worker in (each.name for each in self._folder.iterdir()):
                is_dead = not is_held(self._folder / worker)
            else:
                is_dead = now - self._seen[worker][1] > self._takeover_seconds
            if is_dead:
                self._strike(worker)
        tickets.reclaim(_living)
        with reading() as db:
            is_orphan = rows.c.worker.not_in(sa.select(workers.c.id))
            return list(db.execute(rows.select().where(rows.c.status == "running", is_orphan)))

    def _strike(self, worker: str) -> None:
        with writing() as db:
            db.execute(workers.delete().where(workers.c.id == worker))
        for folder in self._folder.iterdir():
            if folder.name == worker:
                shutil.rmtree(folder, ignore_errors=True)


def remove_unused_runs() -> None:
    """The folders of warm desktops whose worker was killed."""
    for folder in ended_before(time.time() - _MAKING_SECONDS):
        if not (folder / TASK).exists():
            with suppress(HotdeskError):
                remove_run(folder)


def _living() -> list[str]:
    with reading() as db:
        return list(db.scalars(sa.select(workers.c.id)))


def _verdict_on(row: Record) -> Verdict:
    """A run of this home may have ended in the instant before its worker died."""
    verdict = Verdict("held", "Its worker was killed or lost.")
    if folder := run_here(row):
        with suppress(HotdeskError):
            result = verdict.result = read_result(folder)
            verdict.done_by = "recipe" if read_task(result.dir).kind == "replay" and not result.turns else "agent"
            if result.status in ("succeeded", "failed"):
                verdict.status, verdict.reason = result.status, result.reason
            elif result.status == "running":
                verdict.result = None
    return verdict
