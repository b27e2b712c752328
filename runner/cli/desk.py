"""A desktop for a script or another agent. `do` is called for every action, so it imports nothing slow."""

import json
import sys
from typing import Any

import click

from runner.cli.options import complete_run, desktop_options, given, json_option
from runner.cli.terminal import echo_json
from runner.errors import ActionFailed, BadInput
from runner.runs.control import request
from runner.runs.store import find_run
from runner.wire.nesting import parse_shallow

_desk_id = click.argument("run", metavar="ID", shell_complete=complete_run)


@click.group()
def desk() -> None:
    """Drive a desktop from your own script or agent."""


@desk.command()
@desktop_options
@click.option("--idle-timeout", type=float, metavar="SECONDS", help="End when unused for this long (default 900).")
def start(**flags: Any) -> None:
    """Start a desktop in the background, and print its id."""
    from runner.cli.desk_owner import start_in_background
    from runner.runs.options import build_task

    task = build_task("desk", given(flags))
    click.echo(run_id := start_in_background(task))
    if task.settings.watch:
        from runner.cli.ui import watch

        watch(run_id)


@desk.command()
@_desk_id
@click.argument("actions", metavar="JSON")
def do(run: str, actions: str) -> int:
    """Run one action, or a list of them; `-` reads them from standard input."""
    try:
        batch = parse_shallow(sys.stdin.buffer.read() if actions == "-" else actions)
    except ValueError as error:
        raise BadInput(f"""The actions are not JSON ({error}); write them as '{{"action": "snapshot"}}'.""") from error
    observation = request(find_run(run), "do", actions=batch if isinstance(batch, list) else [batch])
    echo_json(observation)
    return 0 if observation["ok"] else ActionFailed.exit_code


@desk.command()
@_desk_id
@click.argument("description")
def locate(run: str, description: str) -> None:
    """Print the point that a description means, as [x, y]."""
    observation = request(find_run(run), "do", actions=[{"action": "locate", "target": description}])
    if not observation["ok"]:
        raise ActionFailed(observation["error"])
    point, _ = json.JSONDecoder().raw_decode(observation["steps"][0]["text"])
    echo_json(point)


@desk.command()
@_desk_id
@json_option
def stop(run: str, as_json: bool) -> int:
    """End the desktop, and hand back its files."""
    stored = request(find_run(run), "close")

    from runner.cli.outcome import present
    from runner.runs.result import Result

    return present(Result.model_validate(stored), as_json)
