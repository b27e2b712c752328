"""Making a recipe out of what a run did."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runner.errors import BadInput
from runner.recipes.format import Recipe, parse_recipe
from runner.recipes.lifting import Lifter
from runner.recipes.origins import Origins
from runner.recipes.template import Value, map_leaves, names_in, texts_of
from runner.recipes.trail import follow, words_in
from runner.recipes.writing import to_toml
from runner.runs.events import Event, Steered
from runner.runs.log import read_events, read_task
from runner.runs.names import safe_name
from runner.runs.reader import read_result
from runner.runs.task import Task

if TYPE_CHECKING:
    from runner.recipes.player import Misfit

_LEFT_UNSAVED = re.compile(r" unsaved\.$|left out on purpose")
_MOST_DOUBTS_SHOWN = 4
_NO_ANSWER = "The run's answer is left out, since a replay could not read it from the screen."


@dataclass(frozen=True)
class Derived:
    recipe: Recipe
    doubts: list[str]
    """Why it cannot stand in for the agent on other values, in sentences. With the same values it replays anyway."""
    notes: list[str]

    @property
    def can_stand_in(self) -> bool:
        return not self.doubts

    @property
    def remarks(self) -> list[str]:
        more = len(self.doubts) - _MOST_DOUBTS_SHOWN
        return [*self.notes, *self.doubts[:_MOST_DOUBTS_SHOWN], *[f"There are {more} more such doubts."] * (more > 0)]

    @property
    def text(self) -> str:
        return to_toml(self.recipe, self.remarks)


def derive_recipe(run: Path, values: Mapping[str, str], folder: Path) -> Derived:
    """The recipe of the successful run in the folder `run`, or `BadInput`.

    Each of `values` becomes a parameter with that default; one that is the path or name of an input becomes a file
    parameter. `folder` is where the recipe is to live. Inputs outside it become file parameters with no default, named
    `input`, `input2` and so on, since a recipe may not reach them by itself.
    """
    result, task = read_result(run), read_task(run)
    if result.status != "succeeded":
        raise BadInput(f"Run {run.name} has not succeeded (its status is {result.status}), so it makes no recipe.")
    parameters, texts, inputs = _parameters(task, values, folder)
    lifter = Lifter(texts)
    origins = _origins(read_events(run), task, texts)
    answer = None if result.answer is None else origins.answer(result.answer)
    if not (steps := origins.steps()):
        raise BadInput(f"Run {run.name} did nothing on the desktop, so it makes no recipe.")
    document = {
        "version": 1,
        "task": lifter.leaves(task.text),
        "input": inputs,
        "expect": lifter.leaves(task.expect, "glob"),
        "schema": task.answer_schema if answer is not None else None,
        "network": task.settings.network if task.settings.network != "open" else None,
        "screen": task.settings.screen if any("seen" in step for step in steps) else None,
        "leaves_unsaved": bool(_LEFT_UNSAVED.search(result.reason)),
        "answer": answer,
        "parameters": parameters,
        "step": steps,
    }
    recipe = parse_recipe({key: it for key, it in document.items() if it}, folder, f"the recipe of run {run.name}")
    grants = [f"--expose {port}" for port in task.settings.expose]
    grants += [f"--allow-host {host}" for host in task.settings.allow_host]
    grants += [f"--approve {kind}" for kind in task.settings.approve]
    grants += [f"--secret {binding}" for binding in task.settings.secret]
    notes = [_NO_ANSWER] * (result.answer is not None and answer is None)
    notes += ["The answer holds only the values that a replay can read."] * bool(answer and not origins.is_answer_whole)
    notes += [f"The run had {' '.join(grants)}; a replay needs that too."] * bool(grants)
    if any(isinstance(event, Steered) and event.what == "taken_over" for event in read_events(run)):
        origins.doubts.append("A person took the desktop over, and what they did is not in the recipe.")
    return Derived(recipe, origins.doubts + _unsure_values(recipe, {name: texts[name] for name in values}), notes)


def mend(
    recipe: Recipe, misfit: "Misfit", values: Mapping[str, Value], task: Task, events: Iterable[Event], answer: Any
) -> Derived:
    """The steps that fitted, and then what the agent did. `events` begin where it took over."""
    kept = recipe.steps[: misfit.step - 1] if misfit.step else list(recipe.steps)
    if misfit.step and misfit.was_done:
        kept.append({key: it for key, it in recipe.steps[misfit.step - 1].items() if key != "expect"})
    texts = {name: str(value) for name, value in values.items() if not isinstance(value, list)}
    origins = _origins(events, task, texts, taken=values.keys())
    needed: list[str] = []
    map_leaves(recipe.body.answer, lambda text: needed.extend(names_in(text)))
    template = recipe.body.answer if set(needed) <= values.keys() else origins.answer(answer)
    document = recipe.plain() | {"answer": template, "step": [*kept, *origins.steps()]}
    mended = parse_recipe({key: it for key, it in document.items() if it is not None}, recipe.folder, recipe.source)
    return Derived(mended, origins.doubts, [_NO_ANSWER] * (template is None and bool(needed)))


def _origins(events: Iterable[Event], task: Task, texts: Mapping[str, str], taken: Iterable[str] = ()) -> Origins:
    volatile = {word for value in texts.values() for word in words_in(value)}
    words = "\n".join([task.text, *task.open, *task.expect, *(path.name for path in task.inputs)])
    return Origins(follow(events, task.settings.screen, volatile), words, Lifter(texts), {*texts, *taken})


def _parameters(
    task: Task, values: Mapping[str, str], folder: Path
) -> tuple[dict[str, dict[str, Any]], dict[str, str], list[str]]:
    """The recipe's parameters, the text that each stands for, and the inputs that stay fixed."""
    parameters: dict[str, dict[str, Any]] = {name: {"default": value} for name, value in values.items()}
    texts, fixed = dict(values), []
    for path in task.inputs:
        is_near = path.resolve().is_relative_to(folder.resolve())
        near = str(path.resolve().relative_to(folder.resolve())) if is_near else None
        name = next((name for name, value in values.items() if value and Path(value).name == path.name), None)
        if not name and near:
            fixed.append(near)
            continue
        name = name or next(it for n in range(1, 9999) if (it := "input" + str(n) * (n > 1)) not in parameters)
        parameters[name], texts[name] = {"file": True, "default": near}, safe_name(path.name)
    return parameters, texts, fixed


def _unsure_values(recipe: Recipe, values: Mapping[str, str]) -> list[str]:
    used = {name for step in recipe.steps for text, _ in texts_of(step) for name in names_in(text)}
    doubts = []
    for name, value in values.items():
        twins = [other for other in values if other != name and values[other] == value]
        if not value.strip():
            doubts.append(f"`{name}` was empty, so the run does not show where it goes.")
        elif twins and name in used:
            doubts.append(f"`{name}` and `{twins[0]}` had the same value, so the run does not show which goes where.")
        elif name not in used and name in names_in(recipe.request.task) and not recipe.parameters[name].file:
            doubts.append(f"No step holds the value of `{name}`, so another value would change nothing.")
    return doubts
