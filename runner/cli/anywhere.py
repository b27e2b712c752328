"""A run by its name, whether it is of this home or a queued task's on another machine."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runner.errors import BadInput
from runner.runs.control import request
from runner.runs.store import UnknownRun, find_run

if TYPE_CHECKING:
    from runner.runs.result import Result


def folder_of(name: str) -> Path:
    found = _find(name)
    if not isinstance(found, Path):
        raise BadInput(f"{name} is still running on another machine; its files can be had once it has ended.")
    return found


def result_of(name: str) -> "Result":
    from runner.runs.reader import read_result
    from runner.runs.result import Result

    found = _find(name)
    return read_result(found) if isinstance(found, Path) else Result.model_validate(found("result"))


def ask(name: str, command: str, **arguments: Any) -> Any:
    found = _find(name)
    return request(found, command, **arguments) if isinstance(found, Path) else found(command, **arguments)


def _find(name: str) -> Path | Callable[..., Any]:
    """Its folder, or a way to ask its worker."""
    try:
        return find_run(name)
    except UnknownRun:
        from runner.queue.whereabouts import has_queue

        if not has_queue():
            raise
        from runner.queue import lookup, relay

        if not (row := lookup.find_row(name)):
            raise
        return relay.folder_of(row) or partial(relay.ask, row)
