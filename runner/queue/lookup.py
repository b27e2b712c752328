"""Finding batches and rows. Nothing here writes, or loads DBOS."""

from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from runner.errors import BadInput
from runner.queue.database import Record, batches, reading, rows
from runner.runs.store import TASK, runs_folder

if TYPE_CHECKING:
    from runner.queue.tickets import Ticket

Condition = sa.ColumnElement[bool]


def at(row: "Record | Ticket") -> Condition:
    return (rows.c.batch == row.batch) & (rows.c.number == row.number)


def batch_of(db: sa.Connection, batch_id: str) -> Record:
    return db.execute(batches.select().where(batches.c.id == batch_id)).one()


def rows_of(chosen: Condition) -> list[Record]:
    with reading() as db:
        return list(db.execute(rows.select().where(chosen).order_by(rows.c.number)))


def find(name: str) -> tuple[str, Condition]:
    """The batch and the rows that `ID` or `ID.ROW` names."""
    with reading() as db:
        ids = db.scalars(sa.select(rows.c.batch).where(_named(name)).distinct().limit(2)).all()
    if len(ids) != 1:
        raise BadInput(f"{name!r} names no single batch or task in the queue; `hotdesk queue list` lists them.")
    return ids[0], (rows.c.batch == ids[0]) & _named(name)


def find_row(name: str) -> Record | None:
    """By the id of a run or of a submitted task, or by `BATCH.ROW`."""
    with reading() as db:
        found = db.execute(rows.select().where(_named(name) | _starts(rows.c.run, name)).limit(2)).all()
    if len(found) > 1:
        raise BadInput(f"{name!r} fits several tasks; give more of the id, or a batch's row as {found[0].batch}.1.")
    return found[0] if found else None


def _named(name: str) -> Condition:
    batch, dot, number = name.partition(".")
    if not dot:
        return _starts(rows.c.batch, batch)
    is_number = number.isdecimal() and len(number) < 9
    return _starts(rows.c.batch, batch) & (rows.c.number == int(number) if is_number else sa.false())


def _starts(column: sa.ColumnElement[str], start: str) -> Condition:
    """The start of an id will do."""
    return column.startswith(start.lower(), autoescape=True) if start else sa.false()


def run_here(row: Record) -> Path | None:
    """The folder of the row's run, if that is in this home."""
    is_here = row.run and row.run.isalnum() and (runs_folder() / row.run / TASK).exists()
    return runs_folder() / row.run if is_here else None


def asking(batch_id: str) -> list[Record]:
    """The rows that wait for a person. Their `reason` is the question."""
    return rows_of((rows.c.batch == batch_id) & (rows.c.status == "running") & (rows.c.reason != ""))


def row_and_pause(ticket: "Ticket") -> Record | None:
    with reading() as db:
        return db.execute(sa.select(rows, batches.c.paused).where(at(ticket), batches.c.id == rows.c.batch)).first()


def has_work(queue: str) -> bool:
    is_due = (rows.c.status == "running") | ((rows.c.status == "queued") & batches.c.paused.is_(None))
    with reading() as db:
        return bool(
            db.scalar(sa.select(sa.exists().where(is_due, rows.c.batch == batches.c.id, batches.c.queue == queue)))
        )
