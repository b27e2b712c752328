"""Hotdesk gives a task a throwaway Linux desktop, lets a model work it, and hands back the answer and the files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from runner.errors import ActionFailed, BadInput, DesktopDied, EnvironmentFault, HotdeskError

if TYPE_CHECKING:
    from runner.api import Desktop, Observation, Result, run

__all__ = [
    "ActionFailed",
    "BadInput",
    "Desktop",
    "DesktopDied",
    "EnvironmentFault",
    "HotdeskError",
    "Observation",
    "Result",
    "run",
]


def __getattr__(name: str) -> Any:
    # On demand, because the command line starts through this module too.
    if name in __all__:
        return getattr(import_module("runner.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
