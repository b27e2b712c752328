"""Many tasks: doing a file of them, queueing one, and working the queue."""

from pathlib import Path
from typing import Any

import click

from runner.cli.options import desktop_options, given, json_option, model_options
from runner.cli.terminal import echo_json, one_line
from runner.errors import BadInput
from runner.queue import MOST_PRIORITY, TAKEOVER_SECONDS

RETRIED = {"failed": ("failed", "error", "cancelled"), "interrupted": ("interrupted",)}
_PATH = click.Path(path_type=Path)
_MOST_JOBS = 256
_priority = click.option(
    "--priority",
    type=click.IntRange(-MOST_PRIORITY, MOST_PRIORITY),
    default=0,
    metavar="N",
    help="Higher goes first (default 0).",
)


@click.command()
@click.argument("file", type=_PATH)
@click.option("--task", metavar="TEMPLATE", help="Each row's task; {column} works in -i, --open and --expect too.")
@click.option("--recipe", type=_PATH, metavar="FILE", help="Replay this for each row, with its columns as parameters.")
@click.option("--reuse", is_flag=True, help="Let the agent do the first row, and its recipe the rest.")
@click.option("--sheet", metavar="NAME", help="The sheet of an xlsx file, if several fit.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(0, _MOST_JOBS),
    metavar="N",
    help="Tasks at once (default: by memory and cores); 0 leaves them all to workers.",
)
@click.option("--budget", type=click.FloatRange(0, 1e9, min_open=True), metavar="USD", help="Limit on the total cost.")
@click.option("--retry", type=click.Choice(list(RETRIED)), multiple=True, help="Do such rows of an earlier go again.")
@click.option("--dry-run", is_flag=True, help="Check the file and print its tasks.")
@_priority
@desktop_options
@model_options
@json_option
def batch(
    file: Path,
    recipe: Path | None,
    reuse: bool,
    sheet: str | None,
    jobs: int | None,
    budget: float | None,
    retry: tuple[str, ...],
    dry_run: bool,
    priority: int,
    as_json: bool,
    output: Path | None,
    **flags: Any,
) -> int:
    """Do a task for each row of a CSV, xlsx, JSON Lines, TOML or text file. Run it again to go on where it was."""
    from runner.queue.intake import of_file

    if budget is not None and not budget > 0:
        raise BadInput("--budget should be a number of dollars.")
    intake = of_file(file, _unwatched(flags), recipe=recipe, reuse=reuse, sheet=sheet)
    if dry_run:
        errands = [entry.errand for entry in intake.entries]
        if as_json:
            echo_json([errand.model_dump(mode="json") for errand in errands])
        else:
            click.echo("\n".join(f"{n}. {one_line(errand.describe())}" for n, errand in enumerate(errands, 1)))
        return 0
    from runner.cli.batch_follow import carry_out

    again = [status for name in retry for status in RETRIED[name]]
    return carry_out(intake, output or Path(f"{file.stem}-results"), jobs, priority, budget, again, as_json)


@click.command()
@click.argument("task", required=False)
@click.option("--file", "task_file", type=_PATH, help="Read the task and its options from TOML.")
@_priority
@desktop_options
@model_options
@json_option
def submit(task_file: Path | None, priority: int, as_json: bool, **flags: Any) -> None:
    """Queue one task for a worker, and print its id."""
    import secrets

    from runner.queue import ledger
    from runner.queue.intake import of_task
    from runner.queue.signals import refuse_if_halted_anywhere
    from runner.queue.tickets import COMMON_QUEUE
    from runner.queue.whereabouts import shared_url
    from runner.runs.options import build_task, merged, read_task_file

    task = build_task("run", merged(read_task_file(task_file) if task_file else {}, _unwatched(flags)))
    if task.output and shared_url():
        raise BadInput("A worker elsewhere cannot write to -o; fetch the files with `hotdesk files ID -o DIR`.")
    intake, task_id = of_task(task), secrets.token_hex(4)
    refuse_if_halted_anywhere()
    ledger.add(task_id, intake, queue=COMMON_QUEUE, priority=priority)
    if as_json:
        echo_json({"id": task_id, "status": "queued"})
    else:
        click.echo(task_id)
        click.echo(f"Queued for a `hotdesk worker`; `hotdesk show {task_id}` says how it went.", err=True)


@click.command()
@click.option(
    "-j", "--jobs", type=click.IntRange(1, _MOST_JOBS), metavar="N", help="Tasks at once (default: what fits)."
)
@click.option("--until-empty", is_flag=True, help="End when there is nothing left to do.")
@click.option("--model", metavar="PROVIDER/NAME", help="For tasks that name none.")
@click.option("--base-url", metavar="URL", help="Let tasks use this model server.")
@click.option("--secret", metavar="NAME@HOST", multiple=True, help="Let tasks use this secret.")
@click.option("--expose", type=int, metavar="PORT", multiple=True, help="Let tasks reach this machine's PORT.")
@click.option("--runtime", metavar="NAME", help="A container runtime, such as runsc or kata.")
@click.option(
    "--takeover-after",
    type=click.FloatRange(2),
    default=TAKEOVER_SECONDS,
    metavar="SECONDS",
    help=f"How long another machine may be silent before its tasks are taken over (default {TAKEOVER_SECONDS}).",
)
def worker(jobs: int | None, until_empty: bool, takeover_after: float, **grants: Any) -> int:
    """Work the queue on this machine's Docker engine, until stopped."""
    from runner.cli.batch_work import work

    return work(given(grants), jobs, until_empty, takeover_after)


def _unwatched(flags: dict[str, Any]) -> dict[str, Any]:
    if flags["watch"]:
        raise BadInput("--watch is for a single run; `hotdesk ui` shows queued tasks as they run.")
    return given(flags)
