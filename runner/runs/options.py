"""From options, however they were given, to a task; and what a file may and may not ask for."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from runner.errors import BadInput
from runner.runs.openable import among_inputs
from runner.runs.task import Task
from runner.settings import Settings, Strict, load_settings, read_toml, validate
from runner.wire.nesting import parse_shallow

MAX_TASK_CHARACTERS = 100_000
_MAX_SCHEMA_BYTES = 200_000
_STRICTNESS = (None, "open", "ask", "none")

Several = Annotated[tuple[str, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)]


class Request(Strict):
    """What data may ask for: a task file, a recipe, a batch row or an MCP caller. None of it grants anything."""

    task: str = Field("", max_length=MAX_TASK_CHARACTERS)
    input: Several = ()
    output: str | None = None
    open: Several = ()
    expect: Several = ()
    answer_schema: str | dict[str, Any] | None = Field(None, alias="schema")
    model: str | None = None
    max_steps: int | None = None
    max_cost: float | None = None
    timeout: float | None = None
    network: Literal["ask", "none"] | None = None
    pace: str | None = None
    screen: str | None = None
    gui_only: bool = False

    @classmethod
    def parse(cls, values: Mapping[str, Any], source: str) -> "Request":
        values = {key.replace("-", "_"): value for key, value in values.items()}
        granted = [key for key in values if key in Settings.model_fields and key not in cls.model_fields]
        if granted or values.get("network") == "open":
            key = granted[0] if granted else "network"
            raise BadInput(f"{source} may not set `{key}` so; only a flag or your own hotdesk.toml can grant that.")
        return validate(cls, values, source)

    def options(self, folder: Path, source: str) -> dict[str, Any]:
        """As flags would give them. Paths start at `folder`, and must stay in it."""
        options = self.model_dump(exclude_defaults=True, by_alias=True)
        if self.input:
            options["input"] = [inside(folder, name, source) for name in self.input]
        for key in ("output", "schema"):
            if isinstance(options.get(key), str):
                options[key] = inside(folder, options[key], source)
        # It may tighten the user's own setting, and never loosen it.
        if _STRICTNESS.index(self.network) < _STRICTNESS.index(load_settings().network):
            options.pop("network", None)
        return options


def inside(folder: Path, name: str, source: str) -> Path:
    # After a link, `..` means one thing to the system and another as text, and both readings are in use.
    readings = (Path(os.path.realpath(folder / each)) for each in (name, os.path.normpath(name)))
    if "\0" in name or name.startswith("~") or not all(each.is_relative_to(folder.resolve()) for each in readings):
        raise BadInput(f"{source} names {name!r}, which is outside {folder}; only a flag can grant that.")
    return folder / name


def read_task_file(path: Path) -> dict[str, Any]:
    return Request.parse(read_toml(path), str(path)).options(path.absolute().parent, str(path))


def merged(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """The upper options win, except that files, things to open and expected files add up."""
    lists = {key: [*lower[key], *upper[key]] for key in ("input", "open", "expect") if key in lower and key in upper}
    return {**lower, **upper, **lists}


def build_task(kind: Literal["run", "replay", "desk"], options: Mapping[str, Any]) -> Task:
    """`options` go by their names as flags: `task`, `input`, `output`, `open`, `expect`, `schema` and the settings."""
    flags = {name: value for name, value in options.items() if value is not None}
    text, schema = flags.pop("task", "").strip(), flags.pop("schema", None)
    if kind == "run" and not text:
        raise BadInput('There is no task; say what to do, as in `hotdesk run "Sum the sales" -i sales.csv`.')
    if len(text) > MAX_TASK_CHARACTERS:
        raise BadInput(f"The task is over {MAX_TASK_CHARACTERS:,} characters; hand long text in as a file, with -i.")
    fields = {
        "kind": kind,
        "text": text.encode(errors="replace").decode(),
        "inputs": _several(flags.pop("input", ())),
        "output": flags.pop("output", None),
        "open": _several(flags.pop("open", ())),
        "expect": _several(flags.pop("expect", ())),
        "keep": flags.pop("keep", False),
        "answer_schema": schema if schema is None or isinstance(schema, dict) else _read_schema(Path(schema)),
    }
    task = validate(Task, fields | {"settings": load_settings(flags)}, "the options")
    return task.model_copy(update={"open": tuple(among_inputs(target, task.inputs) for target in task.open)})


def _several(given: Any) -> Any:
    return (given,) if isinstance(given, str | Path) else given


def _read_schema(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_SCHEMA_BYTES + 1)
        if len(content) > _MAX_SCHEMA_BYTES:
            raise BadInput(f"{path} is over {_MAX_SCHEMA_BYTES // 1000} kB, which is too much for a schema.")
        return parse_shallow(content)
    except OSError as error:
        raise BadInput(f"Cannot read the schema {path}: {error.strerror}.") from error
    except ValueError as error:
        raise BadInput(f"{path} is not valid JSON: {error}.") from error
