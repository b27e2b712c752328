"""Speaking to a run that another process owns, and the kill switch."""

from pathlib import Path

import click

from runner.cli.anywhere import ask
from runner.cli.options import complete_run, run_argument
from runner.cli.terminal import printable
from runner.queue.switch import allow_work, stop_everything

_question = click.argument("question", type=int, required=False)


@click.command()
@run_argument
@click.argument("text")
@click.option("-i", "--input", "inputs", type=click.Path(path_type=Path), multiple=True, help="Hand it a file too.")
def say(run: str, text: str, inputs: tuple[Path, ...]) -> None:
    """Tell a running task something, or follow up on a kept one."""
    ask(run, "say", text=text, inputs=[str(path.absolute()) for path in inputs])


@click.command()
@run_argument
@_question
def approve(run: str, question: int | None) -> None:
    """Say yes to what a run is asking."""
    click.echo(printable(f"Approved: {ask(run, 'decide', approved=True, question=question)}"), err=True)


@click.command()
@run_argument
@_question
def deny(run: str, question: int | None) -> None:
    """Say no to what a run is asking."""
    click.echo(printable(f"Denied: {ask(run, 'decide', approved=False, question=question)}"), err=True)


@click.command()
@run_argument
def pause(run: str) -> None:
    """Hold a run before its next action."""
    ask(run, "pause")


@click.command()
@run_argument
def resume(run: str) -> None:
    """Let a paused run go on."""
    ask(run, "resume")


@click.command()
@click.argument("run", required=False, shell_complete=complete_run)
def stop(run: str | None) -> None:
    """End a run and keep its files; with no RUN, end all and refuse new work."""
    if run is not None:
        result = ask(run, "stop")
        click.echo(f"Run {result['id']}: {result['status']}", err=True)
        return
    stop_everything()
    click.echo("Everything is stopped, and the files are kept. `hotdesk go` allows new work.", err=True)


@click.command()
def go() -> None:
    """Allow new work again after `stop`."""
    allow_work()
