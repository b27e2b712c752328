"""One go at one row: its task, a desktop for it, and the verdict."""

import asyncio
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from runner.agent.replay import Replay
from runner.agent.start import hand_over, model_for
from runner.desktop.road import Road
from runner.desktop.session import Ending, Session, check_grants
from runner.errors import BadInput, HotdeskError
from runner.models import AccountFault, Model
from runner.policy.network import Refused
from runner.queue import claims, reuse, storage
from runner.queue.claims import Claim, State, Verdict
from runner.queue.database import Unreachable, patiently
from runner.queue.plan import Errand, Plan
from runner.queue.reach import Reach
from runner.queue.tickets import Ticket
from runner.queue.warm import Setup, WarmDesktop
from runner.queue.whereabouts import shared_url
from runner.recipes.format import parse_recipe
from runner.recipes.job import Job
from runner.runs.halt import is_halted
from runner.runs.task import Task
from runner.settings import validate


class Attempt:
    def __init__(self, claim: Claim, grants: Mapping[str, Any], desktop_for: Callable[[Setup], WarmDesktop]) -> None:
        self.ticket = claim.ticket
        self.session: Session | None = None
        """Set once the run has its task."""
        self._batch, self._row, self._grants, self._desktop_for = claim.batch, claim.row, grants, desktop_for
        self._desktop: WarmDesktop | None = None
        self._model: Model | None = None
        self._replay: Replay | None = None
        self._cut_off: str | None = None

    def state(self) -> State:
        if not self.session:
            return State(self.ticket, None, "")
        question = " ".join(each.text for each in self.session.steering.questions)
        return State(self.ticket, self.session.run.cost_usd, self.session.secrets.redact(question))

    def cut_off(self, reason: str) -> None:
        """Stops it through no fault of the row's."""
        self._cut_off = self._cut_off or reason
        if self._desktop:
            self._desktop.stop()

    async def make(self) -> None:
        try:
            with tempfile.TemporaryDirectory(prefix="hotdesk-inputs-") as scratch:
                verdict = await self._conduct(Path(scratch))
        except HotdeskError as error:
            # It never began, for want of a key, a grant, the storage or a desktop, and the next row would want it too.
            verdict = Verdict("held", str(error), pause=None if self._cut_off or is_halted() else str(error))
        except Exception as error:
            verdict = Verdict("error", f"Hotdesk itself failed ({type(error).__name__}: {error}).")
        finally:
            if self._desktop:
                self._desktop.stop()
        await conclude(self.ticket, verdict)

    async def _conduct(self, scratch: Path) -> Verdict:
        errand, setup = await asyncio.to_thread(self._prepare, scratch)
        if self._cut_off:
            return Verdict("held", self._cut_off)
        desktop = self._desktop = self._desktop_for(setup)
        session = await desktop.ready()
        if not await patiently(claims.note, self.ticket, run=session.run.id):
            return Verdict("held", "Its worker was given up for dead.")
        result = await desktop.serve(self._work)
        verdict = Verdict("error", result.reason, result, self._replay.done_by if self._replay else "agent")
        if result.status in ("succeeded", "failed"):
            verdict.status = result.status
            if self._batch.is_learning:
                verdict.lesson = await asyncio.to_thread(reuse.lesson_of, result, errand, self._task, self._row.number)
        elif isinstance(session.fault, AccountFault):
            verdict.status, verdict.pause = "held", result.reason
        elif self._cut_off or is_halted():
            verdict.status, verdict.reason = "held", self._cut_off or result.reason
        elif result.status == "stopped":
            verdict.status = "cancelled"
        return verdict

    def _prepare(self, scratch: Path) -> tuple[Errand, Setup]:
        batch = self._batch
        plan, errand = validate(Plan, batch.plan, "the queue"), validate(Errand, self._row.errand, "the queue")
        inputs = storage.get_inputs(batch.id, errand.inputs, scratch) if shared_url() else map(Path, errand.inputs)
        task, job = plan.task(errand, list(inputs), self._grants), None
        check_grants(task)
        if plan.uses_model:
            self._model = model_for(task)
            if batch.budget is not None and not self._model.has_price():
                raise BadInput(f"--budget cannot work, as {self._model.label} has no known price; set one in a preset.")
        if plan.recipe:
            job = Job(parse_recipe(plan.recipe, scratch, plan.template), errand.values, task)
        elif plan.reuse and batch.learnt:
            job = reuse.job_for(batch.learnt, errand, task)
        first = job.recipe.steps[0] if job else {}
        task = job.task if job else task
        setup = Setup.of(task, first.get("target", "") if first.get("action") == "open" else "")
        self._task: Task = task.model_copy(update={"open": tuple(it for it in task.open if it not in setup.apps)})
        self._replay = Replay(Job(job.recipe, job.values, self._task), self._model) if job else None
        return errand, setup

    async def _work(self, session: Session, road: Road, opened: str) -> Ending:
        await session.assign(self._task)
        self.session = session
        session.run.listeners.append(Reach(len(self._task.open), self._note_acting))
        if self._replay:
            return await self._replay(session, road)
        assert self._model
        if self._task.open:
            opened = await road.open_all(self._task.open)
        return await hand_over(self._model, session, road, opened)

    def _note_acting(self) -> None:
        """Holds the action up, since another machine can know only what was written before this one died."""
        with suppress(Unreachable):
            if claims.note(self.ticket, has_acted=True):
                return
        reason = "The queue could not be told that the task was about to act, so it did not."
        self.cut_off(reason)
        raise Refused(reason)


async def conclude(ticket: Ticket, verdict: Verdict) -> None:
    result = verdict.result
    if shared_url() and result and result.dir.exists():
        try:
            await asyncio.to_thread(storage.put_run, ticket.batch, result)
            verdict.is_stored = True
        except (HotdeskError, OSError) as error:
            verdict.pause = str(error)
            verdict.reason += f" Its files could not be stored, and are on its worker in {result.dir}."
    await patiently(claims.settle, ticket, verdict)
