"""A recipe with its values and options: all that one replay needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.desktop.actions import MAX_TYPED, typeable
from runner.errors import ActionFailed, BadInput
from runner.recipes.format import Recipe, split_step
from runner.recipes.quoting import Quoter
from runner.recipes.template import names_in, texts_of
from runner.runs.names import safe_name
from runner.runs.options import build_task, inside, merged
from runner.runs.task import Task
from runner.settings import suggestion


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    values: dict[str, str]
    """Of every parameter. A file's is its name in /shared."""
    task: Task


def prepare(recipe: Recipe, values: Mapping[str, str], flags: Mapping[str, Any], *, files_in: Path | None) -> Job:
    """Checks the values and builds the `Task`, or raises `BadInput`. It starts nothing.

    `flags` are the user's own options, by the names that `build_task` takes. `files_in` is the folder of the data that
    `values` came from: a file parameter starts there and may not leave it. It is None if the user typed the values.
    """
    for name in values.keys() - recipe.parameters.keys():
        known = list(recipe.parameters)
        hint = suggestion(name, known) or f" It has: {', '.join(known) or 'none'}."
        raise BadInput(f"{recipe.source} has no parameter `{name}`.{hint}")
    texts, files = {}, []
    for name, parameter in recipe.parameters.items():
        value = values.get(name, parameter.default)
        if value is None or (parameter.file and not value):
            raise BadInput(
                f"{recipe.source} needs `{name}`; give it as -p {name}={'PATH' if parameter.file else 'VALUE'}."
            )
        texts[name] = _checked(name, value)
        if parameter.file:
            folder = files_in if name in values else recipe.folder
            files.append(inside(folder, value, f"The parameter `{name}`") if folder else Path(value).expanduser())
            texts[name] = safe_name(files[-1].name)

    quoter = Quoter(texts)
    _try_values(recipe, texts)
    options = recipe.request.options(recipe.folder, recipe.source)
    try:
        options |= {
            "task": quoter.as_plain(recipe.request.task) or f"Replay {Path(recipe.source).name}",
            "input": [*options.get("input", ()), *files],
            "open": [quoter.as_address(target) for target in recipe.request.open],
            "expect": [quoter.as_glob(glob) for glob in recipe.request.expect],
        }
    except ActionFailed as failure:
        raise BadInput(f"In {recipe.source}: {failure}") from failure
    # A recipe and its values are data, so a site that they name is not thereby allowed.
    task = build_task("replay", merged(options, flags)).model_copy(
        update={"is_users_words": False, "holds_data": files_in is not None}
    )
    return Job(recipe, texts, task)


def _checked(name: str, value: str) -> str:
    try:
        if len(value) > MAX_TYPED:
            raise ValueError(f"should have {MAX_TYPED:,} characters at most")
        return typeable(value)
    except ValueError as error:
        raise BadInput(f"The parameter `{name}` {error}.") from error


def _try_values(recipe: Recipe, values: Mapping[str, str]) -> None:
    """A value that a late step cannot take should be refused before the early ones have had their effect."""
    for number, step in enumerate(recipe.steps, 1):
        if all(name in values for text, _ in texts_of(step) for name in names_in(text)):
            try:
                split_step(Quoter(values, app="editor").step(step), f"step {number} of {recipe.source}")
            except ActionFailed as failure:
                raise BadInput(f"Step {number} of {recipe.source} cannot take these values. {failure}") from failure
