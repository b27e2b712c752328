"""The batches that the front page shows a bar for."""

from typing import Any

from runner.queue.progress import batch_summaries
from runner.runs import wording

_MOST_FINISHED = 3


def batch_bars() -> list[dict[str, Any]]:
    """Every unfinished batch, and then the latest that have ended. A single task that has ended is just a run."""
    bars = [_bar(batch) for batch in batch_summaries()]
    finished = [bar for bar in bars if 1 < bar["total"] == bar["ended"]]
    return [bar for bar in bars if bar["ended"] < bar["total"]] + finished[:_MOST_FINISHED]


def _bar(batch: dict[str, Any]) -> dict[str, Any]:
    facts = [
        f"{batch['done']:,} of {batch['total']:,} done",
        batch["failed"] and f"{batch['failed']:,} failed",
        batch["running"] and f"{batch['running']:,} running",
        batch["cost_usd"] and wording.cost(batch["cost_usd"]),
        batch["seconds_left"] and f"about {wording.duration(batch['seconds_left'])} left",
        batch["paused"] and f"paused: {batch['paused']}",
    ]
    counts = {"total": batch["total"], "ended": batch["done"] + batch["failed"]}
    return {"id": batch["id"], "name": batch["name"], **counts, "facts": list(filter(None, facts))}
