"""Testing a case itself: it can be done, and its checker is not fooled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from runner.agent.replay import Replay
from runner.desktop.session import Observer
from runner.errors import Halted
from runner.evals.case import options_for, task_for
from runner.evals.folder import FolderCase
from runner.recipes.job import prepare
from runner.runs.run import Run

Proof = Literal["reference", "untouched", "near miss"]
PROOFS: tuple[Proof, ...] = ("reference", "untouched", "near miss")


@dataclass(frozen=True)
class Finding:
    case: str
    proof: Proof
    run: str
    is_sound: bool
    text: str


async def verify(case: FolderCase, proof: Proof, flags: Mapping[str, Any], observer: Observer) -> Finding:
    with case.site(0) as site:
        if proof == "untouched":
            task = task_for(case, site, flags)
            result = Run.create(task).finish("succeeded", "Nothing was done, to test an eval case's checker.")
        else:
            recipe = case.recipe(as_near_miss=proof == "near miss")
            values = {"site": site.address} if "site" in recipe.parameters else {}
            job = prepare(recipe, values, options_for(case, site, flags), files_in=None)
            task, result = job.task, await Replay(job).run(observer)
    if result.status == "stopped":
        raise Halted(result.reason)
    if result.status != "succeeded":
        return Finding(case.name, proof, result.id, False, f"the recipe did not run to its end: {result.reason}")
    fault = await case.fault(task, result, site)
    text = f"the checker says: {fault}" if fault else "the checker passes it"
    return Finding(case.name, proof, result.id, bool(fault) != (proof == "reference"), text)
