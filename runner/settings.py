"""Settings, layered as defaults, `$HOTDESK_HOME/hotdesk.toml`, `HOTDESK_*` variables and flags."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from runner.errors import BadInput
from runner.home import home
from runner.wire.nesting import parse_shallow

MAX_TOML_BYTES = 2_000_000

Port = Annotated[int, Field(ge=1, le=65535)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
App = Literal["firefox", "calc", "writer", "impress", "editor", "pdf"]
APPS: tuple[App, ...] = get_args(App)
Approval = Literal[
    "buy", "pay", "send", "post", "delete", "password", "card", "shortcut", "shell", "close", "app", "all"
]
Habit = Literal["structure", "hover", "checks"]
HABITS: tuple[Habit, ...] = get_args(Habit)
M = TypeVar("M", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Preset(Strict):
    """A model under a name of the user's own, with whatever cannot be told from its id."""

    model: str
    base_url: str | None = None
    key_env: str | None = None
    coordinates: Literal["pixels", "thousandths", "pixels28"] | None = None
    vision: bool | None = None
    effort: str | None = None
    max_tokens: int | None = Field(None, gt=0)
    context_tokens: int | None = Field(None, gt=0)
    price: tuple[float, float] | None = None
    """USD per million input and output tokens."""


class Settings(Strict):
    model: str | None = None
    base_url: str | None = None
    presets: dict[str, Preset] = {}

    max_steps: int = Field(100, gt=0)
    """Model turns. Office tasks take under 20, so more than this is a run that has lost its way."""
    max_actions: int = Field(50, gt=0)
    """Actions in one turn."""
    max_cost: float = Field(5.0, gt=0, allow_inf_nan=False)
    timeout: Seconds = 1800
    idle_timeout: Seconds = 900
    """How long a desk that nobody drives stays up."""

    network: Literal["open", "ask", "none"] | None = None
    """Unset, it is `open` for a task that holds nothing private and `ask` for any other."""
    allow_host: tuple[str, ...] = ()
    expose: tuple[Port, ...] = ()

    secret: tuple[str, ...] = ()
    """Each is NAME@HOST. The value is read from the environment, and is never stored."""

    confirm: Literal["stakes", "strict", "all"] = "stakes"
    approve: tuple[Approval, ...] = ()
    attended: bool = False
    """Wait for a person's answers even with no terminal: they come by `hotdesk approve` or from the page."""
    watch: bool = False
    """Open the live view, which makes the run attended too."""
    allowed_apps: tuple[App, ...] = ()
    """Empty allows all."""
    blocked_apps: tuple[App, ...] = ()
    ask_apps: tuple[App, ...] = ()
    protected_apps: tuple[App, ...] = ()

    pace: Literal["fast", "human"] = "fast"
    gui_only: bool = False
    without: tuple[Habit, ...] = ()
    """Habits to switch off, so as to measure what each is worth."""
    learn: bool = False
    """Off, because a page could poison what later runs are told."""
    screen: str = "1280x800"
    """The size that vendors train on; each screenshot costs about 1,300 tokens."""

    database_url: str | None = Field(None, exclude=True, repr=False)
    """The queue's Postgres. It may hold a password, so it is never stored with a task."""
    storage_url: str | None = Field(None, exclude=True, repr=False)
    """The folder or bucket through which a queue's files cross machines."""

    runtime: str | None = None
    memory_mb: int = Field(2048, ge=512)
    """Firefox takes about 450 MB and Calc 200 MB."""
    cpus: float = Field(2.0, gt=0, allow_inf_nan=False)
    max_processes: int = Field(1024, ge=400)
    """Threads count too, and Firefox runs about 250."""
    max_file_mb: int = Field(1024, ge=64)
    """The applications' own files count too."""
    max_shared_mb: int = Field(2048, gt=0)
    max_shared_files: int = Field(20_000, gt=0)

    @field_validator("screen")
    @classmethod
    def _is_a_screen_size(cls, text: str) -> str:
        size = re.fullmatch(r"(\d+)x(\d+)", text.lower())
        if not size or not (800 <= int(size[1]) <= 3840 and 600 <= int(size[2]) <= 2160):
            raise ValueError("should be WIDTHxHEIGHT, from 800x600 to 3840x2160")
        return size[0]

    def has(self, habit: Habit) -> bool:
        return habit not in self.without

    @property
    def holds_anything_private(self) -> bool:
        return bool(self.expose or self.allow_host or self.secret)

    @property
    def screen_size(self) -> tuple[int, int]:
        width, height = self.screen.split("x")
        return int(width), int(height)


def load_settings(flags: Mapping[str, Any] | None = None) -> Settings:
    path = home() / "hotdesk.toml"
    layers = {str(path): read_toml(path) if path.exists() else {}, "the HOTDESK_* variables": _from_environment()}
    merged: dict[str, Any] = {}
    for source, values in layers.items():
        validate(Settings, values, source)
        merged |= values
    return validate(Settings, merged | dict(flags or {}), "the options")


def read_toml(path: Path, most_bytes: int = MAX_TOML_BYTES) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise BadInput(f"{path} is over {most_bytes // 10**6} MB; check that it is the right file.")
        return dict(parse_shallow(content.decode("utf-8-sig"), tomllib.loads))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text; save it as UTF-8.") from error
    except ValueError as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from error


def validate(model: type[M], values: Mapping[str, Any], source: str) -> M:
    """Builds `model`, or says in one sentence what is wrong with `values`."""
    try:
        return model.model_validate(values)
    except ValidationError as invalid:
        raise BadInput(f"In {source}, {explain(invalid, model)}") from invalid


def explain(invalid: ValidationError, model: type[BaseModel]) -> str:
    errors = invalid.errors()
    # A misspelt key also shows up as a missing one, and the misspelling is the cause.
    error = next((each for each in errors if each["type"] == "extra_forbidden"), errors[0])
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        known = [field.alias or name for name, field in _model_at(model, error["loc"][:-1]).model_fields.items()]
        return f"`{key}` is unknown.{suggestion(str(error['loc'][-1]), known)}"
    if error["type"] == "missing":
        return f"`{key}` is missing."
    message = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"`{key}` {message}, not {error['input']!r:.80}." if key else f"{message}."


def _model_at(model: type[BaseModel], path: Iterable[int | str]) -> type[BaseModel]:
    """The model of a nested table, such as a preset."""
    for key in path:
        if field := model.model_fields.get(str(key)):
            kinds = (field.annotation, *get_args(field.annotation))
            model = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), model)
    return model


def suggestion(word: str, known: list[str]) -> str:
    nearest = get_close_matches(word, known, n=1)
    return f" Did you mean `{nearest[0]}`?" if nearest else ""


def _from_environment() -> dict[str, Any]:
    values: dict[str, Any] = {}
    for variable, text in os.environ.items():
        if variable.startswith("HOTDESK_") and variable != "HOTDESK_HOME" and text:
            name = variable.removeprefix("HOTDESK_").lower()
            field = Settings.model_fields.get(name)
            is_list = field is not None and get_origin(field.annotation) is tuple
            values[name] = [part.strip() for part in text.split(",")] if is_list else text
    return values
