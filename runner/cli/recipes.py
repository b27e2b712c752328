"""Repeating a flow with no model, and making the recipe for it."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from runner.cli.options import desktop_options, given, json_option, model_options, run_argument
from runner.cli.terminal import printable
from runner.errors import BadInput
from runner.runs.store import MENDED, PLAYED, find_run

_parameter_option = partial(click.option, "-p", "--parameter", "pairs", metavar="NAME=VALUE", multiple=True)


@click.command()
@click.argument("path", metavar="RECIPE", type=click.Path(path_type=Path))
@_parameter_option(help="Give one of the recipe's parameters a value.")
@desktop_options
@model_options
@json_option
def replay(path: Path, pairs: tuple[str, ...], as_json: bool, **flags: Any) -> int:
    """Repeat a recipe on a fresh desktop, with no model unless --model names one to take over where it fails."""
    from runner.agent.replay import Replay
    from runner.cli.attend import attend
    from runner.recipes.format import load_recipe
    from runner.recipes.job import prepare

    job = prepare(load_recipe(path), _values(pairs), given(flags), files_in=None)
    model = None
    if flags["model"]:
        from runner.agent.start import model_for

        model = model_for(job.task)
    return attend(Replay(job, model).run, as_json)


@click.command()
@run_argument
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="Write it to this new file.")
@_parameter_option(help="Make this value, or this input file, a parameter.")
def recipe(run: str, output: Path | None, pairs: tuple[str, ...]) -> None:
    """Print the recipe of a successful run."""
    text, remarks = _recipe_of(find_run(run), _values(pairs), output.absolute().parent if output else Path.cwd())
    if output:
        try:
            with output.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise BadInput(f"Cannot write {output} ({error.strerror}); name a new file.") from error
        remarks.append(f"Wrote {output}; `hotdesk replay {output}` runs it.")
    else:
        click.echo(printable(text), nl=False)
    for remark in remarks:
        click.echo(printable(remark), err=True)


def _recipe_of(run: Path, values: dict[str, str], folder: Path) -> tuple[str, list[str]]:
    from runner.recipes.derive import derive_recipe
    from runner.recipes.template import placeholder

    # A replay's events hold its values and not where they came from, which its recipe still knows.
    if stored := next((path for path in (run / MENDED, run / PLAYED) if path.exists()), None):
        if values:
            raise BadInput(f"Run {run.name} is a replay, so its recipe has parameters already; edit that to add more.")
        return stored.read_text(encoding="utf-8"), []
    derived = derive_recipe(run, values, folder)
    for name, value in values.items():
        if placeholder(name) not in derived.text and not derived.recipe.parameters[name].file:
            raise BadInput(f"Run {run.name} used {value!r} nowhere, so it cannot become `{name}`.")
    return derived.text, derived.remarks


def _values(pairs: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or name in values:
            raise BadInput(f"-p {pair!r} {'gives a second value' if equals else 'is not NAME=VALUE'}.")
        values[name] = value
    return values
