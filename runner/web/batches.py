"""The batches that the front page shows a bar for."""

from typing import Any

from runner.queue.progress import Summary, batch_summaries

_MOST_UNFINISHED = 10
_MOST_FINISHED = 3


def batch_bars() -> list[dict[str, Any]]:
    """Those that are at work, those that wait, and the latest that ended. A single task that ended is just a run."""
    summaries = batch_summaries()
    unfinished = sorted((each for each in summaries if each.left), key=lambda each: (not each.running, each.total == 1))
    finished = [each for each in summaries if not each.left and each.total > 1]
    return list(map(_bar, unfinished[:_MOST_UNFINISHED] + finished[:_MOST_FINISHED]))


def _bar(batch: Summary) -> dict[str, Any]:
    facts = batch.facts() + [f"paused: {batch.paused}"] * bool(batch.paused)
    return {"id": batch.id, "name": batch.name, "total": batch.total, "ended": batch.ended, "facts": facts}
