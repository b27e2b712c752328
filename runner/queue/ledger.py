"""What users do to the queue: adding a batch, and pausing, cancelling, retrying and removing it."""

import time
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from runner.errors import BadInput
from runner.queue import storage, tickets
from runner.queue.database import TO_DO, UNFINISHED, batches, put, rows, writing
from runner.queue.intake import Intake
from runner.queue.lookup import at, batch_of, find
from runner.queue.table import column_key
from runner.queue.tickets import Ticket
from runner.queue.whereabouts import shared_url
from runner.runs.names import safe_name

_DROPPED = "It is no longer in the file."
AFRESH: dict[str, Any] = {
    **dict.fromkeys(("worker", "run", "answer", "done_by", "cost", "seconds")),
    **dict.fromkeys(("has_acted", "is_cancelled", "is_stored"), False),
    "status": "held",
    "reason": "",
    "earlier_cost": rows.c.earlier_cost + sa.func.coalesce(rows.c.cost, 0),
}
"""A row that is to be done again."""


def add(batch_id: str, intake: Intake, *, queue: str, priority: int = 0, budget: float | None = None) -> None:
    """All or nothing. If the batch is there already, it gets the new options and rows, and goes on where it was."""
    errands = _errands(batch_id, intake)
    plan, of_batch = intake.plan.model_dump(mode="json"), rows.c.batch == batch_id
    with writing() as db:
        old = db.execute(batches.select().where(batches.c.id == batch_id)).first()
        if old and _gist(old.plan) != _gist(plan):
            raise BadInput("That folder belongs to a batch with another task or other columns; name another with -o.")
        is_learning = intake.plan.reuse and (not old or old.is_learning or not old.plan["reuse"])
        fields = {"name": safe_name(intake.name), "plan": plan, "queue": queue, "priority": priority, "budget": budget}
        fields |= {"created": old.created if old else time.time(), "paused": None, "is_learning": is_learning}
        put(db, batches, batch_id, **fields)
        if old and (old.queue, old.priority) != (queue, priority):
            db.execute(rows.update().where(of_batch, rows.c.status == "queued").values(status="held"))

        known = {row.fingerprint: row for row in db.execute(rows.select().where(of_batch))}
        new, first_free = list[dict[str, Any]](), len(known) + 1
        for entry, errand in zip(intake.entries, errands, strict=True):
            content = {"cells": entry.cells, "errand": errand}
            if not (row := known.pop(entry.fingerprint, None)):
                new.append(
                    {"batch": batch_id, "number": first_free + len(new), "fingerprint": entry.fingerprint} | content
                )
            elif (row.cells, row.errand) != (entry.cells, errand) or row.reason == _DROPPED:
                db.execute(rows.update().where(at(row)).values(content | (AFRESH if row.reason == _DROPPED else {})))
        for row in known.values():
            if row.status in TO_DO:
                db.execute(rows.update().where(at(row)).values(status="cancelled", reason=_DROPPED))
        if new:
            db.execute(rows.insert(), new)
        release(db, batch_id)


def _gist(plan: dict[str, Any]) -> tuple[str, list[str]]:
    return plan["template"], list(map(column_key, plan["columns"]))


def _errands(batch_id: str, intake: Intake) -> list[dict[str, Any]]:
    errands = [entry.errand.model_dump(mode="json") for entry in intake.entries]
    if not shared_url():
        return errands
    storage.check_storage()
    stored = cache(lambda path: storage.put_input(batch_id, Path(path), intake.sample.settings))
    return [errand | {"inputs": list(map(stored, errand["inputs"]))} for errand in errands]


def release(db: sa.Connection, batch_id: str) -> None:
    """Gives tickets to the held rows that may go: none in a pause, and one at a time while a recipe is learnt."""
    batch, of_batch = batch_of(db, batch_id), rows.c.batch == batch_id
    is_busy = sa.select(sa.exists().where(of_batch, rows.c.status.in_(("queued", "running"))))
    if batch.paused or (batch.is_learning and db.scalar(is_busy)):
        return
    ready = of_batch & (rows.c.status == "held")
    if batch.is_learning:
        ready &= rows.c.number == db.scalar(sa.select(sa.func.min(rows.c.number)).where(ready))
    queued = rows.update().where(ready).values(status="queued", ticket=rows.c.ticket + 1)
    issued = db.execute(queued.returning(rows.c.batch, rows.c.number, rows.c.ticket))
    tickets.issue(db, batch, sorted(Ticket(*each) for each in issued))


def pause(db: sa.Connection, batch_id: str, reason: str) -> None:
    """Its tickets stay good. One that is drawn during the pause leaves its row held."""
    unpaused = batches.update().where(batches.c.id == batch_id, batches.c.paused.is_(None))
    db.execute(unpaused.values(paused=safe_name(reason)))


def cancel(name: str) -> int:
    """Returns how many rows that was. Those that are running are stopped by their workers."""
    batch_id, chosen = find(name)
    with writing() as db:
        count = db.execute(
            rows.update().where(chosen, rows.c.status.in_(UNFINISHED)).values(is_cancelled=True)
        ).rowcount
        waiting = rows.update().where(chosen, rows.c.status.in_(TO_DO))
        db.execute(waiting.values(status="cancelled", reason="The user cancelled it."))
        release(db, batch_id)
    return count


def retry(name: str, statuses: Collection[str]) -> int:
    """Returns how many rows are to be done again. It also ends a pause."""
    batch_id, chosen = find(name)
    with writing() as db:
        again = rows.update().where(chosen, rows.c.status.in_(statuses), rows.c.reason != _DROPPED)
        count = db.execute(again.values(AFRESH)).rowcount
        db.execute(batches.update().where(batches.c.id == batch_id).values(paused=None))
        release(db, batch_id)
    return count


def remove(name: str) -> str:
    if "." in name:
        raise BadInput("Only a whole batch can be removed; `hotdesk queue cancel` takes a single row.")
    batch_id, chosen = find(name)
    with writing() as db:
        if db.scalar(sa.select(sa.exists().where(chosen, rows.c.status.in_(UNFINISHED)))):
            raise BadInput(f"Batch {batch_id} has not ended; `hotdesk queue cancel {batch_id}` ends it.")
        db.execute(rows.delete().where(chosen))
        db.execute(batches.delete().where(batches.c.id == batch_id))
    tickets.discard(batch_id)
    if shared_url():
        storage.discard(batch_id)
    return batch_id
