"""Speaking to a run that another process owns."""

from pathlib import Path

import click

from runner.runs.control import request
from runner.runs.store import find_run


@click.command()
@click.argument("run")
@click.argument("text")
@click.option("-i", "--input", "inputs", type=click.Path(path_type=Path), multiple=True, help="Hand it a file too.")
def say(run: str, text: str, inputs: tuple[Path, ...]) -> None:
    """Tell a running task something, or follow up on a kept one."""
    request(find_run(run), "say", text=text, inputs=[str(path.absolute()) for path in inputs])


@click.command()
@click.argument("run")
def stop(run: str) -> None:
    """End a run and keep its files."""
    result = request(find_run(run), "stop")
    click.echo(f"Run {result['id']}: {result['status']}", err=True)
