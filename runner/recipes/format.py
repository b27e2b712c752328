"""The recipe file, and all that can be found wrong with one before a desktop starts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from runner.desktop import actions
from runner.desktop.actions import Duration, Words, parse_action
from runner.desktop.keys import parse_chord
from runner.errors import ActionFailed, BadInput
from runner.recipes.quoting import Quoter, fault_in
from runner.recipes.template import NAME, Value, map_leaves, names_in, texts_of
from runner.runs.options import Request
from runner.settings import MAX_TOML_BYTES, Strict, read_toml, suggestion, validate

MAX_STEPS = 2000
POINTS = ("coordinate", "start_coordinate", "path")

Name = Annotated[str, Field(pattern=f"^{NAME}$")]


class Parameter(Strict):
    default: str | None = Field(None, coerce_numbers_to_str=True)
    """Without one, a value must be given."""
    file: bool = False
    """The value is a file or folder to hand in; in the steps it stands for the name that this has in /shared."""


class Seen(Strict):
    """What was at a step's coordinates when they were recorded."""

    screen: str = Field(pattern=r"^\d+x\d+$")
    role: str | None = None
    name: str = ""
    box: tuple[int, int, int, int] | None = None


class Extras(Strict):
    """What a step may say besides its action."""

    into: Name | None = None
    after: Words | None = None
    before: Words | None = None
    number: bool = False
    columns: tuple[Words, ...] = ()
    numbers: tuple[Words, ...] = ()
    focus: Words | None = None
    seen: Seen | None = None
    may_fail: bool = False


class Body(Strict):
    version: Literal[1]
    parameters: dict[Name, Parameter] = Field({}, max_length=200)
    answer: JsonValue = None
    patience: Duration = 20
    leaves_unsaved: bool = False
    step: list[dict[str, Any]] = Field(min_length=1, max_length=MAX_STEPS)


@dataclass(frozen=True)
class Recipe:
    body: Body
    request: Request
    folder: Path
    """Where its own paths start."""
    source: str

    @property
    def parameters(self) -> dict[str, Parameter]:
        return self.body.parameters

    @property
    def steps(self) -> list[dict[str, Any]]:
        return self.body.step

    def plain(self) -> dict[str, Any]:
        options = self.request.model_dump(mode="json", exclude_defaults=True, by_alias=True)
        return {"version": self.body.version} | options | self.body.model_dump(exclude_defaults=True)


def load_recipe(path: Path) -> Recipe:
    """Reads and checks a recipe, or raises `BadInput`. Its `parameters` say which values it takes."""
    if path.exists() and not (path.is_file() and path.stat().st_size <= MAX_TOML_BYTES):
        raise BadInput(f"{path} is no recipe: that is a TOML file of up to {MAX_TOML_BYTES // 10**6} MB.")
    return parse_recipe(read_toml(path), path.absolute().parent, str(path))


def parse_recipe(document: Mapping[str, Any], folder: Path, source: str) -> Recipe:
    own = {key: value for key, value in document.items() if key in Body.model_fields}
    for key in document.keys() - own.keys() - Request.model_fields.keys():
        if hint := suggestion(key, list(Body.model_fields)):
            raise BadInput(f"In {source}, `{key}` is unknown.{hint}")
    request = Request.parse({key: value for key, value in document.items() if key not in own}, source)
    if own.get("version", 1) != 1:
        raise BadInput(f"{source} is a recipe of version {own['version']!r:.20}; this Hotdesk reads version 1.")
    if isinstance(given := own.get("parameters"), dict):
        own["parameters"] = {name: it if isinstance(it, dict) else {"default": it} for name, it in given.items()}
    body = validate(Body, own, source)

    samples: dict[str, Value] = dict.fromkeys(body.parameters, "1")
    _check_names([request.task, request.open, request.expect], samples, source)
    for number, step in enumerate(body.step, 1):
        _check_step(step, samples, f"step {number} of {source}")
    _check_names(body.answer, samples, f"the answer of {source}")
    return Recipe(body, request, folder, source)


def split_step(step: Mapping[str, Any], where: str = "a step") -> tuple[actions.Action, Extras]:
    """Of a step whose values have been filled in."""
    extras = validate(Extras, {key: value for key, value in step.items() if key in Extras.model_fields}, where)
    return parse_action({key: value for key, value in step.items() if key not in Extras.model_fields}), extras


def _check_step(step: Mapping[str, Any], samples: dict[str, Value], where: str) -> None:
    texts = texts_of(step)
    _check_names([text for text, _ in texts], samples, where)
    try:
        if not isinstance(step.get("rows", []), str | list):
            raise ActionFailed("`rows` should be a list of rows, or a table that was read.")
        action, extras = split_step(Quoter(samples).step(step), where)
        if isinstance(action, actions.Key | actions.HoldKey):
            parse_chord(action.text)
    except ActionFailed as failure:
        cause = re.sub(r"^In \w+, ", "", str(failure))
        raise BadInput(f"In {where}: {cause}") from failure
    if fault := next(filter(None, (fault_in(*each) for each in texts)), _misuse(step, action, extras, samples)):
        raise BadInput(f"In {where}, {fault}.")
    if extras.into:
        samples[extras.into] = [["1"]] if extras.columns else "1"


def _misuse(step: Mapping[str, Any], action: actions.Action, extras: Extras, known: Mapping[str, Value]) -> str | None:
    picks_value = extras.after or extras.before or extras.number
    rules = {
        "a `ref` lasts only for one desktop; give a `target`": step.keys() & {"ref", "start_ref"},
        'coordinates need the screen that they are for, as in seen = { screen = "1280x800" }': (
            step.keys() & POINTS and not extras.seen
        ),
        "only `read` and `shell` have a value to put `into` a name": (
            extras.into and not isinstance(action, actions.Read | actions.Shell)
        ),
        "`into` takes from one whole text, so it does not go with `addresses`, `find`, `page` or `may_fail`": (
            extras.into and step.keys() & {"addresses", "find", "page", "may_fail"}
        ),
        "say with `into` what to call the value": (picks_value or extras.columns) and not extras.into,
        "`columns` reads a table, so it does not go with `after`, `before` or `number`": extras.columns and picks_value,
        "`numbers` should name some of the `columns`": set(extras.numbers) - set(extras.columns),
        f"the name `{extras.into}` is taken already": extras.into in known,
    }
    return next((fault for fault, is_broken in rules.items() if is_broken), None)


def _check_names(texts: Any, known: Mapping[str, Value], where: str) -> None:
    def check(text: str) -> None:
        for name in names_in(text):
            if name not in known:
                raise BadInput(
                    f"In {where}, `{name}` is neither a parameter nor read before it.{suggestion(name, list(known))}"
                )

    map_leaves(texts, check)
