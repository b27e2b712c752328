"""How far each batch has come, for the terminal, the report and the web page."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from runner.queue.database import UNFINISHED, Record, batches, reading, rows
from runner.queue.whereabouts import has_queue
from runner.runs import wording

_MOST_ENDED = 100


@dataclass(frozen=True)
class Summary:
    """A submitted task is a batch of one."""

    id: str
    name: str
    paused: str | None
    """The reason."""
    note: str | None
    statuses: dict[str, int]
    total: int
    done: int
    """The rows that succeeded."""
    failed: int
    """The rows that ended in any other way."""
    running: int
    cost_usd: float | None
    seconds_left: float | None

    @property
    def ended(self) -> int:
        return self.done + self.failed

    @property
    def left(self) -> int:
        return self.total - self.ended

    def facts(self) -> list[str]:
        facts = [f"{self.done}/{self.total} done", f"{self.running} running", f"{self.failed} failed"]
        if self.cost_usd is not None:
            facts.append(wording.cost(self.cost_usd))
        if self.seconds_left:
            facts.append(f"{_roughly(self.seconds_left)} left")
        return facts

    def __str__(self) -> str:
        return ", ".join(self.facts())


def summary_of(batch_id: str) -> Summary:
    (summary,) = _summaries(batches.c.id == batch_id)
    return summary


def batch_summaries() -> list[Summary]:
    """Every unfinished batch and the latest others, newest first."""
    if not has_queue():
        return []
    latest = sa.select(batches.c.id).order_by(batches.c.created.desc()).limit(_MOST_ENDED)
    unfinished = sa.select(rows.c.batch).where(rows.c.status.in_(UNFINISHED))
    return _summaries(batches.c.id.in_(latest.correlate(None)) | batches.c.id.in_(unfinished.correlate(None)))


def _summaries(chosen: sa.ColumnElement[bool]) -> list[Summary]:
    sums = [sa.func.sum(rows.c[name]).label(name) for name in ("cost", "earlier_cost", "seconds")]
    tally = sa.select(*batches.c["id", "name", "paused", "note"], rows.c.status, sa.func.count().label("size"), *sums)
    tally = tally.where(chosen, rows.c.batch == batches.c.id).group_by(batches.c.id, rows.c.status)
    by_batch = defaultdict[str, list[Any]](list)
    with reading() as db:
        for group in db.execute(tally.order_by(batches.c.created.desc())):
            by_batch[group.id].append(group)
    return list(map(_summary, by_batch.values()))


def _summary(groups: list[Record]) -> Summary:
    """There is a group for each status that the batch's rows have."""
    batch, statuses = groups[0], Counter({group.status: group.size for group in groups})
    left, running = sum(statuses[status] for status in UNFINISHED), statuses["running"]
    ended, seconds = statuses.total() - left, sum(group.seconds or 0 for group in groups)
    costs = [cost for group in groups for cost in (group.cost, group.earlier_cost or None) if cost is not None]
    is_foreseeable = seconds and running and ended and not batch.paused
    # A running row is half done, on average.
    seconds_left = seconds / ended * (left - running / 2) / running if is_foreseeable else None
    return Summary(
        id=batch.id,
        name=batch.name,
        paused=batch.paused,
        note=batch.note,
        statuses=dict(statuses),
        total=statuses.total(),
        done=statuses["succeeded"],
        failed=ended - statuses["succeeded"],
        running=running,
        cost_usd=round(sum(costs), 8) if costs else None,
        seconds_left=seconds_left if left else 0,
    )


def _roughly(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    return f"about {seconds / 60:.0f} min" if seconds < 90 * 60 else f"about {seconds / 3600:.1f} h"
