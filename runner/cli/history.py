"""Looking at runs and tidying them up. Each command imports what is slow by itself, so that `ls` starts at once."""

import re
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from runner.cli.options import complete_run, json_option, run_argument
from runner.cli.terminal import coloured, echo_json, one_line, printable
from runner.errors import BadInput, EnvironmentFault, HotdeskError
from runner.runs import store, wording

_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_NARROWEST_TASK = 20


@click.command()
@click.option("-n", "most", type=click.IntRange(0), default=20, show_default=True, help="How many; 0 for all.")
@json_option
def ls(most: int, as_json: bool) -> None:
    """List runs, newest first."""
    ids = store.run_ids()
    runs = store.runs_folder()
    rows = (row for run_id in ids[: most or None] if (row := _summary(runs, run_id, in_full=as_json)))
    if as_json:
        echo_json(list(rows))
    elif ids:
        header = f"{'ID':8}  {'STATUS':9}  {'STARTED':16}  {'TIME':>7}  {'COST':>7}  {'FILES':>5}  "
        room = max(shutil.get_terminal_size().columns - len(header), _NARROWEST_TASK) if sys.stdout.isatty() else None
        click.echo("\n".join([f"{header}TASK", *(_line(row, room) for row in rows)]))
        if 0 < most < len(ids):
            click.echo(f"{len(ids) - most} older not shown; `hotdesk ls -n 0` lists all.", err=True)
    else:
        click.echo("No runs yet.", err=True)


def _summary(runs: Path, run_id: str, in_full: bool) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = store.read_json(f"{runs}/{run_id}/{store.RESULT}")
        if stored["version"] == 1:
            return stored
    folder = runs / run_id
    with suppress(OSError, ValueError, KeyError):
        if not in_full and store.is_alive(run_id):
            started = (folder / store.TASK).stat().st_mtime
            text = store.read_json(folder / store.TASK)["text"]
            return {
                "id": run_id,
                "status": "running",
                "started": started,
                "seconds": time.time() - started,
                "task": text,
            }
    from runner.runs.reader import read_result

    try:
        return read_result(folder).model_dump(mode="json")
    except HotdeskError as error:
        click.echo(printable(str(error)), err=True)
        return None


def _line(row: dict[str, Any], room: int | None) -> str:
    status = coloured(f"{row['status']:9}", row["status"])
    cost = "-" if row.get("cost_usd") is None else wording.cost(row["cost_usd"])
    files = len(row["files"]) if "files" in row else "-"
    when = f"{wording.moment(row['started'])}  {wording.duration(row['seconds']):>7}"
    return f"{row['id']}  {status}  {when}  {cost:>7}  {files:>5}  {one_line(row['task'], room)}"


@click.command()
@run_argument
@json_option
def show(run: str, as_json: bool) -> None:
    """Show what came of a run. RUN is an id, the start of one, or `last`."""
    from runner.cli.anywhere import result_of
    from runner.cli.views import describe

    result = result_of(run)
    if as_json:
        echo_json(result.model_dump(mode="json"))
    else:
        click.echo("\n".join(describe(result)))


@click.command()
@run_argument
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="DIR", help="Copy them here.")
def files(run: str, output: Path | None) -> None:
    """Print the paths of a run's new and changed files, or copy them. Nothing is overwritten."""
    from runner.cli.anywhere import folder_of
    from runner.runs.deliver import check_output, deliver
    from runner.runs.reader import read_result

    folder = folder_of(run)
    result = read_result(folder)
    if output is None and result.status == "running":
        # Until the folder is sealed, the container can turn any of these paths into a link.
        raise BadInput(f"Run {result.id} is still running; add -o DIR to copy what it has saved so far.")
    if not result.files:
        click.echo(f"Run {result.id} has no new or changed files.", err=True)
    elif output is None:
        click.echo("\n".join(printable(str(folder / "files" / file.path)) for file in result.files))
    else:
        check_output(output.absolute())
        delivery = deliver(folder / "files", result.files, output)
        for path in delivery.paths.values():
            click.echo(printable(str(path)))
        for note in delivery.notes:
            click.echo(printable(note), err=True)
        if delivery.failure:
            raise EnvironmentFault(delivery.failure)


@click.command()
@run_argument
@click.option("--json", "as_json", is_flag=True, help="Print the events as JSON, one a line.")
def audit(run: str, as_json: bool) -> None:
    """List a run's actions, connections, checks and messages, in order."""
    from runner.cli.anywhere import folder_of
    from runner.cli.views import audit_lines
    from runner.runs.log import read_events
    from runner.runs.reader import read_result

    folder = folder_of(run)
    read_result(folder)  # Gives a killed run its ending.
    if as_json:
        for event in read_events(folder):
            echo_json(event.model_dump(mode="json"))
    else:
        for line in audit_lines(read_events(folder)):
            click.echo(line)


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, shell_complete=complete_run)
def rm(runs: tuple[str, ...]) -> None:
    """Delete runs, with their files. What was copied to an output folder stays."""
    from runner.runs.reader import refuse_if_alive, remove_run

    folders = dict.fromkeys(map(store.find_run, runs))
    for folder in folders:
        refuse_if_alive(folder)
    for folder in folders:
        remove_run(folder)
        click.echo(f"Removed {folder.name}.")


@click.command()
@click.option("--older-than", "age", default="30d", show_default=True, metavar="AGE", help="Such as 12h, 7d or 4w.")
@click.option("-y", "--yes", is_flag=True, help="Delete without asking.")
def clean(age: str, yes: bool) -> None:
    """Remove leftover containers and outdated images, and delete old runs with their files."""
    from runner.runs.reader import remove_run
    from runner.sandbox.sweep import sweep

    parsed = re.fullmatch(r"(\d{1,9})([mhdw])", age)
    if not parsed:
        raise BadInput(f"--older-than {age!r} is not an age; give a number and m, h, d or w, such as 7d.")
    try:
        for line in sweep():
            click.echo(printable(line))
    except EnvironmentFault as error:
        click.echo(printable(f"Containers and images were not checked. {error}"), err=True)
    old = store.ended_before(time.time() - int(parsed[1]) * _SECONDS[parsed[2]])
    if not old:
        click.echo(f"No run is older than {age}.")
        return
    names = ", ".join(folder.name for folder in old[:10]) + (f" and {len(old) - 10} more" if old[10:] else "")
    click.echo(f"Runs older than {age}, to be deleted with their files: {one_line(names)}.")
    if not yes and not sys.stdin.isatty():
        raise BadInput("No run was deleted, as there is nobody to ask; add --yes.")
    if yes or click.confirm("Delete them?"):
        for folder in old:
            remove_run(folder)
        click.echo(f"Runs deleted: {len(old)}.")
