"""Looking at the queue, and changing what is in it."""

from typing import Any

import click

from runner.cli.batch import RETRIED
from runner.cli.options import json_option
from runner.cli.terminal import echo_json, one_line
from runner.runs import wording

_name = click.argument("name", metavar="ID[.ROW]")
_ROW_FIELDS = ("batch", "number", "status", "reason", "run", "worker", "answer", "done_by", "cost", "seconds")


@click.group()
def queue() -> None:
    """List, cancel, retry and remove batches and submitted tasks."""


@queue.command("list")
@click.argument("name", metavar="[ID]", required=False)
@json_option
def list_queue(name: str | None, as_json: bool) -> None:
    """List the latest batches and tasks, or the rows of one."""
    if name:
        from runner.queue import ledger

        found = ledger.rows_of(ledger.find(name)[1])
        entries = [{field: getattr(row, field) for field in _ROW_FIELDS} for row in found]
        lines = [f"{r.batch}.{r.number:<5} {r.status:11} {r.run or '-':8}  {one_line(r.reason)}" for r in found]
    else:
        from runner.queue.progress import batch_summaries

        entries = batch_summaries()
        lines = [
            f"{it['id']}  {one_line(it['name'], 40):40}  {progress_line(it)}"
            + f". Paused. {one_line(it['paused'] or '')}" * bool(it["paused"])
            for it in entries
        ]
    if as_json:
        echo_json(entries)
    else:
        click.echo("\n".join(lines) or "The queue is empty.", err=not lines)


@queue.command()
@_name
def cancel(name: str) -> None:
    """Drop what has not begun, and stop what is running."""
    from runner.queue import ledger

    click.echo(f"Cancelled: {ledger.cancel(name)}.", err=True)


@queue.command()
@_name
@click.option("--interrupted", is_flag=True, help="Also those that were cut off after they may have acted.")
def retry(name: str, interrupted: bool) -> None:
    """Queue the failed and cancelled tasks again, and end a pause."""
    from runner.queue import ledger

    count = ledger.retry(name, RETRIED["failed"] + RETRIED["interrupted"] * interrupted)
    click.echo(f"Queued again: {count}.", err=True)


@queue.command()
@click.argument("name", metavar="ID")
def resume(name: str) -> None:
    """Let a paused batch or task go on."""
    from runner.queue import ledger

    ledger.retry(name, ())


@queue.command()
@click.argument("name", metavar="ID")
def rm(name: str) -> None:
    """Delete an ended batch or task from the queue and the storage. Runs and output folders stay."""
    from runner.queue import ledger

    click.echo(f"Removed {ledger.remove(name)}.", err=True)


def progress_line(summary: dict[str, Any]) -> str:
    parts = [
        f"{summary['done']}/{summary['total']} done",
        f"{summary['running']} running",
        f"{summary['failed']} failed",
    ]
    if summary["cost_usd"] is not None:
        parts.append(wording.cost(summary["cost_usd"]))
    if summary["seconds_left"]:
        parts.append(f"about {wording.duration(summary['seconds_left'])} left")
    return ", ".join(parts)
