"""Looking at the queue, and changing what is in it."""

import click

from runner.cli.batch import RETRIED
from runner.cli.options import json_option
from runner.cli.terminal import echo_json, one_line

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
        from runner.queue import lookup

        found = lookup.rows_of(lookup.find(name)[1])
        entries = [{field: getattr(row, field) for field in _ROW_FIELDS} for row in found]
        lines = [f"{r.batch}.{r.number:<5} {r.status:11} {r.run or '-':8}  {one_line(r.reason)}" for r in found]
    else:
        from runner.queue.progress import batch_summaries

        summaries = batch_summaries()
        entries = list(map(vars, summaries))
        lines = [
            f"{it.id}  {one_line(it.name, 40):40}  {it}" + (f". Paused. {one_line(it.paused)}" if it.paused else "")
            for it in summaries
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
