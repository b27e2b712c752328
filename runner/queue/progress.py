"""How far each batch has come, for the progress bar and the web page."""

from typing import Any

from runner.queue.whereabouts import has_queue

_MOST_LISTED = 100


def batch_summaries(batch_id: str | None = None) -> list[dict[str, Any]]:
    """The latest batches, newest first. A submitted task is a batch of one.

    `done` counts the rows that succeeded, and `failed` all that ended otherwise; `statuses` has each status's count.
    `paused` is the reason, or None. `cost_usd` and `seconds_left` are None while unknown.
    """
    if not has_queue():
        return []
    import sqlalchemy as sa

    from runner.queue.database import UNFINISHED, batches, reading, rows

    latest = sa.select(*batches.c["id", "name", "paused", "note"]).order_by(batches.c.created.desc())
    sums = map(sa.func.sum, (rows.c.cost, rows.c.earlier_cost, rows.c.seconds))
    tally = sa.select(rows.c.status, sa.func.count(), *sums).group_by(rows.c.status)
    summaries = []
    with reading() as db:
        for batch in db.execute(latest.where(batches.c.id == batch_id) if batch_id else latest.limit(_MOST_LISTED)):
            groups = db.execute(tally.where(rows.c.batch == batch.id)).all()
            statuses = {status: count for status, count, *_ in groups}
            costs = [cost for group in groups for cost in (group[2], group[3] or None) if cost is not None]
            total, done, running = sum(statuses.values()), statuses.get("succeeded", 0), statuses.get("running", 0)
            left = sum(statuses.get(status, 0) for status in UNFINISHED)
            seconds = sum(group[4] or 0 for group in groups)
            is_foreseeable = seconds and running and total > left and not batch.paused
            seconds_left = seconds / (total - left) * (left - running / 2) / running if is_foreseeable else None
            summaries.append(
                batch._asdict()
                | {"total": total, "done": done, "running": running, "failed": total - left - done}
                | {"cost_usd": round(sum(costs), 8) if costs else None, "seconds_left": seconds_left if left else 0}
                | {"statuses": statuses}
            )
    return summaries
