"""What the runner needs of a case, whichever suite it is from."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol

from runner.evals.site import Site
from runner.runs.options import build_task, merged
from runner.runs.result import Claimed, Result
from runner.runs.task import Task


class Case(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def is_held_out(self) -> bool: ...

    @property
    def ends(self) -> Claimed:
        """The right way for the agent to finish."""

    def site(self, seed: int) -> AbstractContextManager[Site]: ...

    def options(self, site: Site) -> dict[str, Any]:
        """The task, as `build_task` takes it."""

    async def situation(self, site: Site) -> str:
        """What the model is told once the desktop is open."""

    async def fault(self, task: Task, result: Result, site: Site) -> str | None:
        """What is wrong with the end state, if anything."""


def options_for(case: Case, site: Site, flags: Mapping[str, Any]) -> dict[str, Any]:
    """Whatever the settings say, the desktop reaches only the case's own site, so nothing needs approval."""
    reach = {
        "network": "none",
        "expose": [site.port] if site.port else [],
        "allow_host": [],
        "secret": [],
        "approve": ["all"],
    }
    return merged(case.options(site), flags) | reach | {"learn": False}


def task_for(case: Case, site: Site, flags: Mapping[str, Any]) -> Task:
    return build_task("run", options_for(case, site, flags)).model_copy(update={"is_users_words": False})
