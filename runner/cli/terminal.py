"""Showing text that came from users, models, screens and file names."""

import json
import os
import re
import sys
from typing import Any

import click

from runner.runs.names import DECEPTIVE

_COLOURS = {"succeeded": "green", "failed": "red", "error": "red", "stopped": "yellow", "running": "cyan"}
_KEPT = 1000


def printable(text: str) -> str:
    """Spells out, as `\\x1b`, each character that a terminal would obey. Line feeds and tabs stay."""
    return DECEPTIVE.sub(_spelled, text.replace("\r\n", "\n"))


def _spelled(found: re.Match[str]) -> str:
    return found[0] if found[0] in "\n\t" else found[0].encode("unicode_escape").decode()


def one_line(text: str, width: int | None = None) -> str:
    """Printable, and unable to pass for a further line of a listing."""
    line = printable(" ".join(text.split()))
    return line if width is None or len(line) <= width else f"{line[: width - 1]}…"


def abridged(text: str) -> str:
    """A message may quote input of any length; its start names the input, and its end the fix."""
    return text if len(text) <= 2 * _KEPT else f"{text[:_KEPT]}…{text[-_KEPT:]}"


def coloured(text: str, status: str) -> str:
    """`click.echo` takes the colour out again when its output is a pipe."""
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=_COLOURS.get(status))


def echo(text: str, *, err: bool = False) -> None:
    """A reader that has gone, such as `head` or a closed terminal, neither ends a run nor changes its exit code."""
    try:
        click.echo(text, err=err)
    except OSError as error:
        if not err and not isinstance(error, BrokenPipeError):
            raise
        # What is still buffered would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())


def echo_json(value: Any) -> None:
    # ASCII only, so that JSON on a terminal is as inert as any other output.
    echo(json.dumps(value))
