"""What a worker writes about a row, from claiming it to settling it. Each call is safe to repeat."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sqlalchemy as sa

from runner.queue.database import UNFINISHED, Record, RowStatus, batches, rows, writing
from runner.queue.ledger import AFRESH, pause, release
from runner.queue.lookup import Condition, at, batch_of
from runner.queue.tickets import Ticket
from runner.runs import wording
from runner.runs.names import safe_name
from runner.runs.result import Result

_MAY_HAVE_ACTED = "It may have acted on the outside world, so it is done again only if you say so."


@dataclass(frozen=True)
class Claim:
    ticket: Ticket
    batch: Record
    row: Record


class State(NamedTuple):
    ticket: Ticket
    cost: float | None
    question: str
    """What it is waiting for a person to answer, if anything."""


@dataclass
class Verdict:
    status: RowStatus
    """`held` is for a row that was cut off through no fault of its own."""
    reason: str
    result: Result | None = None
    done_by: str | None = None
    is_stored: bool = False
    pause: str | None = None
    """Why no other row could work either."""
    lesson: dict[str, Any] = field(default_factory=dict)
    """What the batch has learnt, as its columns."""


def claim(ticket: Ticket, worker: str) -> Claim | None:
    with writing() as db:
        is_free = (rows.c.status == "queued") | ((rows.c.status == "running") & (rows.c.worker == worker))
        if not (row := db.execute(rows.select().where(_under(ticket), is_free)).first()):
            return None
        batch = batch_of(db, ticket.batch)
        if row.status == "queued" and (batch.paused or _pause_at_budget(db, batch)):
            db.execute(rows.update().where(at(ticket)).values(status="held"))
            return None
        db.execute(rows.update().where(at(ticket)).values(status="running", worker=worker))
        return Claim(ticket, batch, row)


def decline(ticket: Ticket) -> None:
    with writing() as db:
        if db.execute(rows.update().where(_under(ticket), rows.c.status == "queued").values(status="held")).rowcount:
            release(db, ticket.batch)


def note(ticket: Ticket, **values: Any) -> bool:
    """False if the row has been taken from this worker."""
    with writing() as db:
        return bool(db.execute(rows.update().where(_under(ticket), rows.c.status == "running").values(values)).rowcount)


def reason_to_stop(db: sa.Connection, state: State) -> str | None:
    """Also records how the row is doing."""
    ticket, cost, question = state
    running = rows.update().where(_under(ticket), rows.c.status == "running")
    row = db.execute(running.values(cost=cost, reason=safe_name(question)).returning(rows.c.is_cancelled)).first()
    if not row or row.is_cancelled:
        return "The user cancelled it." if row else "Its worker was given up for dead."
    batch = batch_of(db, ticket.batch)
    if batch.budget is not None and _spent(db, batch, sa.true()) >= batch.budget:
        pause(db, batch.id, _over_budget(batch))
        return "The batch's budget ran out."
    return None


def settle(ticket: Ticket, verdict: Verdict) -> None:
    with writing() as db:
        # A worker that was given up for dead may yet come back with the true ending.
        takes = ("running", "interrupted") if verdict.status in ("succeeded", "failed") else ("running",)
        if not (row := db.execute(rows.select().where(_under(ticket), rows.c.status.in_(takes))).first()):
            return
        status, reason = verdict.status, verdict.reason
        if row.has_acted and status not in ("succeeded", "failed"):
            status, reason = "interrupted", f"{reason} {_MAY_HAVE_ACTED}"
        elif row.is_cancelled and status == "held":
            status = "cancelled"
        values: dict[str, Any] = {"status": status, "reason": safe_name(reason), "done_by": verdict.done_by}
        if result := verdict.result:
            values |= {"answer": result.answer, "cost": result.cost_usd, "seconds": result.seconds}
        db.execute(rows.update().where(at(ticket)).values(values | {"is_stored": verdict.is_stored}))
        if status == "held":
            db.execute(rows.update().where(at(ticket)).values(AFRESH))
        if verdict.lesson:
            db.execute(batches.update().where(batches.c.id == ticket.batch).values(verdict.lesson))
        if verdict.pause:
            pause(db, ticket.batch, verdict.pause)
        release(db, ticket.batch)


def _under(ticket: Ticket) -> Condition:
    return at(ticket) & (rows.c.ticket == ticket.serial)


def _spent(db: sa.Connection, batch: Record, chosen: Condition) -> float:
    cost = sa.func.sum(sa.func.coalesce(rows.c.cost, 0) + rows.c.earlier_cost)
    return float(db.scalar(sa.select(cost).where(rows.c.batch == batch.id, chosen)) or 0)


def _pause_at_budget(db: sa.Connection, batch: Record) -> bool:
    """A row is better not begun than cut off, so each that is running is expected to cost what the others did."""
    if batch.budget is None:
        return False
    of_batch, is_running = rows.c.batch == batch.id, rows.c.status == "running"
    usual = db.scalar(sa.select(sa.func.avg(rows.c.cost)).where(of_batch, rows.c.status.not_in(UNFINISHED))) or 0
    running = db.scalar(sa.select(sa.func.count()).where(of_batch, is_running)) or 0
    if _spent(db, batch, ~is_running) + usual * (running + 1) < batch.budget:
        return False
    pause(db, batch.id, _over_budget(batch))
    return True


def _over_budget(batch: Record) -> str:
    return f"Its budget of {wording.cost(batch.budget)} does not cover another row; --budget raises it."
