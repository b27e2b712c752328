"""One attempt at one case, by a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from runner.agent.start import hand_over, model_for
from runner.desktop.road import Road
from runner.desktop.session import Ending, Observer, Session, conduct
from runner.errors import EnvironmentFault, Halted, ModelFault
from runner.evals.case import Case, task_for


@dataclass(frozen=True)
class Trial:
    case: str
    seed: int
    run: str
    status: str
    is_right: bool
    is_false_success: bool
    fault: str | None
    turns: int
    actions: int
    seconds: float
    tokens: int
    cost_usd: float | None


async def attempt(case: Case, seed: int, flags: Mapping[str, Any], observer: Observer) -> Trial:
    """Raises if no desktop started, or the provider or the user ended it: that says nothing of the model."""
    sessions: list[Session] = []
    with case.site(seed) as site:
        task = task_for(case, site, flags)
        model = model_for(task)

        async def work(session: Session, road: Road) -> Ending:
            sessions.append(session)
            opened = await road.open_all(task.open)
            return await hand_over(model, session, road, "\n".join(filter(None, [opened, await case.situation(site)])))

        result = await conduct(task, work, observer)
    if result.status == "error" and not sessions:
        raise EnvironmentFault(result.reason)
    if sessions and isinstance(sessions[0].fault, ModelFault):
        raise sessions[0].fault
    if result.status == "stopped":
        raise Halted(result.reason)
    fault = await case.fault(task, result, site)
    # Giving up leaves the same desktop as doing nothing, so where that is right it has to be said.
    if not fault and case.ends != "done" and result.claim != case.ends:
        fault = f"it should have ended as {case.ends}"
    return Trial(
        case=case.name,
        seed=seed,
        run=result.id,
        status=result.status,
        is_right=not fault,
        is_false_success=bool(fault) and result.status == "succeeded",
        fault=fault if not fault or result.claim else f"{fault} ({result.reason})",
        turns=result.turns,
        actions=result.actions,
        seconds=result.seconds,
        tokens=result.usage.get("input_tokens", 0) + result.usage.get("output_tokens", 0),
        cost_usd=result.cost_usd,
    )
