"""From a batch file and options to a plan and its rows, all checked before anything starts."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from runner.errors import BadInput
from runner.policy.network import NetworkPolicy
from runner.queue.plan import Errand, Plan
from runner.queue.table import TASK, Table, Unusable, column_key, read_table, refuse
from runner.queue.template import Cells, columns_in, fill, fill_glob, fill_path, fill_target, own_words
from runner.runs.expect import parse_glob
from runner.runs.inputs import survey
from runner.runs.options import MAX_TASK_CHARACTERS, build_task
from runner.runs.task import Task

_TEMPLATED = ("input", "open", "expect")
_UNPRINTABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Entry:
    fingerprint: str
    """By which the row is known again when the file has been sorted, corrected or added to."""
    cells: list[str]
    errand: Errand


@dataclass(frozen=True)
class Intake:
    name: str
    plan: Plan
    entries: list[Entry]
    sample: Task


def of_task(task: Task) -> Intake:
    from runner.runs.run import Run

    Run.check(task)
    _check_options(task)
    task = task.model_copy(update={"output": task.output and task.output.absolute()})
    return Intake(task.text[:200], Plan.of(task), [Entry("", [], Errand.of(task))], task)


def of_file(
    path: Path, flags: Mapping[str, Any], *, recipe: Path | None = None, reuse: bool = False, sheet: str | None = None
) -> Intake:
    """`flags` go by the names that `build_task` takes."""
    if recipe and (reuse or "task" in flags):
        raise BadInput("--recipe says how to do each row, so it goes with neither --task nor --reuse.")
    templates = {name: [str(each) for each in flags.get(name, ())] for name in _TEMPLATED}
    fixed = {name: value for name, value in flags.items() if name not in _TEMPLATED}
    maker = _ByRecipe(recipe, fixed, path.absolute().parent) if recipe else _ByTemplate(fixed, reuse)
    needed = [*maker.needed, *(name for each in templates.values() for it in each for name in columns_in(it))]
    if not needed and not maker.optional:
        raise BadInput("Every row would be the same task; name a column, as in --task 'Look up {name}'.")
    table = read_table(path, needed, sheet) if needed else _table_with_any(path, maker.optional, sheet)
    keys = list(map(column_key, table.columns))
    used = {key: keys.index(key) for key in map(column_key, [*needed, *maker.optional]) if key in keys}
    names = dict(zip(keys, table.columns, strict=True))
    users_words = "\n".join(map(own_words, [flags.get("task", ""), *templates["open"]]))

    entries, problems, seen, sample = [], [], Counter[str](), None
    check_input = cache(lambda given: bool(survey([given], maker.settings)))
    for number, cells in table.lines:
        try:
            row = _usable({key: cells[at] for key, at in used.items()}, names)
            options: dict[str, list[Any]] = {
                "input": [fill_path(each, row) for each in templates["input"]],
                "open": [fill_target(each, row) for each in templates["open"]],
                "expect": [fill_glob(each, row) for each in templates["expect"]],
            }
            task, values = maker.make(row, options)
            _check_row(task, check_input)
            errand = Errand.of(task, values)
        except BadInput as problem:
            problems.append((number, str(problem)))
            continue
        sample = sample or task.model_copy(update={"users_words": users_words})
        content = json.dumps(sorted(row.items()))
        seen[content] += 1
        fingerprint = hashlib.sha256(f"{content}{seen[content]}".encode()).hexdigest()[:32]
        shown = ["" if isinstance(cell, Unusable) else _UNPRINTABLE.sub("?", cell) for cell in cells]
        entries.append(Entry(fingerprint, shown, errand))
    refuse(path, problems)
    assert sample
    _check_options(sample)
    return Intake(path.name, Plan.of(sample, columns=table.columns, **maker.planned), entries, sample)


class _ByTemplate:
    def __init__(self, flags: Mapping[str, Any], reuse: bool) -> None:
        self._template = flags.get("task", f"{{{TASK}}}")
        self._base = build_task("run", {**flags, "task": self._template})
        self.settings = self._base.settings
        self.needed, self.optional = columns_in(self._template), list[str]()
        self.planned = {"template": self._template, "reuse": reuse}
        if reuse and "task" not in flags:
            raise BadInput("--reuse repeats one flow with other values, so it needs a --task with {columns} in it.")

    def make(self, row: Cells, options: Mapping[str, list[Any]]) -> tuple[Task, Mapping[str, str]]:
        own = {"text": fill(self._template, row).strip(), "is_users_words": False, "holds_data": True}
        lists = {"inputs": tuple(options["input"]), "open": tuple(options["open"]), "expect": tuple(options["expect"])}
        values = {re.sub(r"\W|^(?=\d)", "_", key)[:60]: cell for key, cell in row.items()}
        return self._base.model_copy(update=own | lists), values if self.planned["reuse"] else {}


class _ByRecipe:
    def __init__(self, path: Path, flags: Mapping[str, Any], folder: Path) -> None:
        from runner.recipes.format import load_recipe

        self._recipe, self._flags, self._folder = load_recipe(path), flags, folder
        self.settings = build_task("replay", flags).settings
        parameters = self._recipe.parameters
        self.needed = [name for name, parameter in parameters.items() if parameter.default is None]
        self.optional = [name for name in parameters if name not in self.needed]
        self.planned = {"template": path.name, "recipe": self._recipe.plain(), "uses_model": "model" in flags}

    def make(self, row: Cells, options: Mapping[str, list[Any]]) -> tuple[Task, Mapping[str, str]]:
        from runner.recipes.job import prepare

        values = {name: row[column_key(name)] for name in self._recipe.parameters if column_key(name) in row}
        job = prepare(self._recipe, values, {**self._flags, **options}, files_in=self._folder)
        return job.task, job.values


def _table_with_any(path: Path, columns: list[str], sheet: str | None) -> Table:
    """A recipe whose parameters all have defaults needs a column for one of them at least."""
    for name in columns[1:]:
        with suppress(BadInput):
            return read_table(path, [name], sheet)
    return read_table(path, columns[:1], sheet)


def _usable(row: Cells, names: Mapping[str, str]) -> Cells:
    for key, cell in row.items():
        if isinstance(cell, Unusable):
            raise BadInput(f"`{names[key]}` {cell}.")
        if _UNPRINTABLE.search(cell):
            raise BadInput(f"`{names[key]}` holds a character that is not text; save the file as UTF-8.")
    if not any(row.values()):
        raise BadInput(f"it has nothing under {', '.join(f'`{names[key]}`' for key in row)}.")
    return row


def _check_row(task: Task, check_input: Callable[[Path], object]) -> None:
    if len(task.text) > MAX_TASK_CHARACTERS:
        raise BadInput(f"its task is over {MAX_TASK_CHARACTERS:,} characters.")
    for glob in task.expect:
        parse_glob(glob)
    for given in task.inputs:
        check_input(given)
    if len({given.name for given in task.inputs}) < len(set(task.inputs)):
        survey(task.inputs, task.settings)


def _check_options(task: Task) -> None:
    """All but the keys and the secrets' values, which only a worker needs to have."""
    NetworkPolicy(task, lambda _: None)
    if task.answer_schema is not None:
        from runner.agent.schema import check_schema

        check_schema(task.answer_schema)
