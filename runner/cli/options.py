"""The arguments and options that several commands share. Values are checked where they are used."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from runner.runs.store import run_ids

F = TypeVar("F", bound=Callable[..., Any])
_PATH = click.Path(path_type=Path, readable=False)


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _flag(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(name, is_flag=True, default=None, help=text)


def complete_run(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in ("last", *run_ids()) if name.startswith(typed)]


run_argument = click.argument("run", shell_complete=complete_run)

habit_options = _together(
    _flag("--gui-only", "Withhold the shell, and whatever else bypasses the interface."),
    click.option("--without", metavar="HABIT", multiple=True, help="Switch a habit off: structure, hover or checks."),
)

desktop_options = _together(
    click.option("-i", "--input", type=_PATH, multiple=True, help="Copy a file or folder into /shared."),
    click.option("-o", "--output", type=_PATH, metavar="DIR", help="Copy the new and changed files here at the end."),
    click.option("--open", metavar="APP|URL|FILE", multiple=True, help="Have it open from the start."),
    click.option("--expect", metavar="GLOB", multiple=True, help="Fail unless such a file comes back."),
    click.option("--timeout", type=float, metavar="SECONDS", help="Time limit (default 1800)."),
    click.option(
        "--network",
        type=click.Choice(["open", "ask", "none"]),
        help="The public web, only the sites named, or nothing (default: ask if the task holds anything private).",
    ),
    click.option("--allow-host", metavar="HOST[:PORT]", multiple=True, help="Let the desktop reach this site."),
    click.option("--expose", type=int, metavar="PORT", multiple=True, help="Let it reach your 127.0.0.1:PORT."),
    click.option("--secret", metavar="NAME@HOST", multiple=True, help="Let the agent fill in $NAME there, unseen."),
    click.option(
        "--approve",
        metavar="KIND",
        multiple=True,
        help="Agree beforehand to: buy, pay, send, post, delete, password, card, shortcut, shell, close, app or all.",
    ),
    click.option(
        "--confirm",
        type=click.Choice(["stakes", "strict", "all"]),
        help="Ask before what cannot be undone on a site (default), before anything destructive too, or always.",
    ),
    _flag("--watch", "Open the live view in your browser."),
    _flag("--attended", "Wait for `hotdesk approve` or the page, even with no terminal."),
    click.option("--pace", type=click.Choice(["fast", "human"]), help="`human` is slow enough to follow."),
    habit_options,
    click.option("--screen", metavar="WxH", help="Screen size (default 1280x800)."),
    click.option("--runtime", metavar="NAME", help="A container runtime, such as runsc or kata."),
)

model_and_limit_options = _together(
    click.option("--model", metavar="PROVIDER/NAME", help="A model or preset (default: by the key that is set)."),
    click.option("--base-url", metavar="URL", help="The server of a compatible/ model."),
    click.option("--max-steps", type=int, metavar="N", help="Limit on model turns (default 100)."),
    click.option("--max-cost", type=float, metavar="USD", help="Limit on cost (default 5)."),
)

model_options = _together(
    model_and_limit_options,
    click.option("--schema", type=_PATH, metavar="FILE", help="The answer must be JSON that fits this JSON Schema."),
    _flag("--learn", "Use what earlier runs learnt of these applications and sites, and add to it."),
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """Only those that were typed, so that the rest fall through to the task file and the settings."""
    return {name: value for name, value in flags.items() if value not in (None, ())}
