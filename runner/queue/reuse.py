"""Learning a batch's recipe from the agent's run of one row, and fitting it to the others."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from runner.errors import BadInput
from runner.queue.plan import Errand
from runner.recipes.derive import derive_recipe
from runner.recipes.format import parse_recipe
from runner.recipes.job import Job, prepare
from runner.runs.result import Result
from runner.runs.task import Task

_MOST_DOUBTS_SHOWN = 3


def lesson_of(result: Result, errand: Errand, task: Task, number: int) -> dict[str, Any]:
    """The batch's columns, now that the agent has done a row. If it failed, the next row is learnt from."""
    if result.status != "succeeded":
        return {}
    try:
        derived = derive_recipe(result.dir, _values(errand, task), result.dir)
        doubts = derived.doubts[:_MOST_DOUBTS_SHOWN]
    except BadInput as error:
        doubts = [str(error)]
    if doubts:
        note = f"No recipe can stand in for the agent, so it does every row. {' '.join(doubts)}"
        return {"is_learning": False, "learnt": None, "note": note}
    note = f"The agent did row {number}, and its recipe does the rest."
    return {"is_learning": False, "learnt": derived.recipe.plain(), "note": note}


def job_for(learnt: dict[str, Any], errand: Errand, task: Task) -> Job | None:
    """None for a row whose values the recipe cannot take."""
    # The inputs are the task's own, so a file parameter is only a name, in a folder that is never read.
    nowhere = Path("/shared")
    try:
        job = prepare(parse_recipe(learnt, nowhere, "the batch's recipe"), _values(errand, task), {}, files_in=nowhere)
    except BadInput:
        return None
    # What the first row opened is among the recipe's steps.
    return replace(job, task=task.model_copy(update={"kind": "replay", "open": ()}))


def _values(errand: Errand, task: Task) -> dict[str, str]:
    named = {Path(value).name for value in errand.values.values()}
    return errand.values | {f"input_{n}": it.name for n, it in enumerate(task.inputs, 1) if it.name not in named}
