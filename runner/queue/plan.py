"""What the queue stores of a batch and of each row, and the task that a worker makes of them."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from runner.errors import BadInput
from runner.queue.whereabouts import shared_url
from runner.runs.openable import among_inputs
from runner.runs.run import bare_address
from runner.runs.task import Task
from runner.settings import Settings, Strict, load_settings, validate

_MACHINES_OWN = {"presets", "database_url", "storage_url", "runtime", "memory_mb", "cpus", "max_processes"}


class Errand(Strict):
    """The part of a task that differs from row to row."""

    text: str
    inputs: tuple[str, ...] = ()
    """Paths; in a shared queue, keys in the storage."""
    open: tuple[str, ...] = ()
    expect: tuple[str, ...] = ()
    values: dict[str, str] = Field(default_factory=dict)
    """For a recipe's parameters."""

    @classmethod
    def of(cls, task: Task, values: Mapping[str, str] | None = None) -> "Errand":
        """It must mean the same in another working folder."""
        return cls(
            text=task.text,
            inputs=tuple(str(path.absolute()) for path in task.inputs),
            open=tuple(among_inputs(target, task.inputs) for target in task.open),
            expect=task.expect,
            values=dict(values or {}),
        )

    def describe(self) -> str:
        options = {"-i": self.inputs, "--open": self.open, "--expect": self.expect}
        options["-p"] = tuple(f"{name}={value}" for name, value in self.values.items())
        listed = shlex.join(word for flag, values in options.items() for value in values for word in (flag, value))
        return f"{self.text} [{listed}]" if listed else self.text


class Plan(Strict):
    version: Literal[1] = 1
    shape: dict[str, Any]
    """The fields of `Task` that all rows share."""
    settings: dict[str, Any]
    """Only those that the user set."""
    columns: tuple[str, ...] = ()
    template: str = ""
    recipe: dict[str, Any] | None = None
    uses_model: bool = True
    reuse: bool = False

    @classmethod
    def of(cls, task: Task, **more: Any) -> "Plan":
        shape = task.model_dump(mode="json", exclude={"settings", *Errand.model_fields})
        settings = task.settings.model_dump(mode="json", exclude_unset=True, exclude={"presets"})
        if task.settings.base_url:
            settings["base_url"] = bare_address(task.settings.base_url)
        return cls(shape=shape, settings=settings, **more)

    def task(self, errand: Errand, inputs: Sequence[Path], grants: Mapping[str, Any]) -> Task:
        """`grants` are the worker's own flags."""
        fields = self.shape | errand.model_dump(exclude={"values"})
        fields |= {"inputs": inputs, "settings": self._settings(grants)}
        return validate(Task, fields | ({"output": None} if shared_url() else {}), "the queued task")

    def _settings(self, grants: Mapping[str, Any]) -> Settings:
        own, asked = load_settings(grants), validate(Settings, self.settings, "the queued task")
        is_own_address = bool(own.base_url and asked.base_url == bare_address(own.base_url))
        chosen = {name: getattr(asked, name) for name in asked.model_fields_set | {"secret", "expose"}}
        if is_own_address:
            del chosen["base_url"]
        elif asked.model:
            chosen["base_url"] = asked.base_url
        # A home's own queue is as private as its hotdesk.toml. A shared one is written by others.
        if shared_url():
            lacking = [f"--secret {each}" for each in asked.secret if each not in own.secret]
            lacking += [f"--expose {port}" for port in asked.expose if port not in own.expose]
            lacking += [f"--base-url {asked.base_url}"] * bool(asked.base_url and not is_own_address)
            lacking += [f"--runtime {asked.runtime}"] * (asked.runtime not in (None, own.runtime))
            if lacking:
                raise BadInput(f"The task needs {' '.join(lacking)}, which each worker must be started with too.")
            chosen = {name: value for name, value in chosen.items() if name not in _MACHINES_OWN}
        return load_settings({**grants, **chosen})
