"""A replay as a run: the recipe's steps, the same checks as the agent's claim gets, and the agent if a step fails."""

import asyncio
import json
from itertools import islice
from typing import TYPE_CHECKING, Literal

from runner.desktop.session import Ending, Observer, Session, conduct
from runner.errors import BadInput
from runner.recipes.derive import mend
from runner.recipes.job import Job
from runner.recipes.player import Misfit, Player
from runner.recipes.writing import to_toml
from runner.runs.events import Check, Notice
from runner.runs.log import read_events
from runner.runs.result import Result
from runner.runs.store import MENDED, PLAYED

if TYPE_CHECKING:
    from runner.desktop.road import Road
    from runner.models import Model

_MOST_STEPS_SHOWN = 40
_OFFICE_ENDINGS = (".xlsx", ".ods", ".docx", ".odt", ".pptx", ".odp")


class Replay:
    """A `Work` for one run of `job.task`: `await conduct(job.task, replay, observer)`, or `await replay.run(observer)`.

    With `model` (from `agent.start.model_for(job.task)`), the agent takes over where the recipe does not fit.
    Afterwards `misfit` says which step that was, if any, and `done_by` says who had the desktop last.
    """

    def __init__(self, job: Job, model: "Model | None" = None) -> None:
        self.misfit: Misfit | None = None
        self.done_by: Literal["recipe", "agent"] = "recipe"
        self._job, self._model = job, model
        if job.task.answer_schema is not None:
            from runner.agent.schema import check_schema

            check_schema(job.task.answer_schema)
            if job.recipe.body.answer is None and not model:
                raise BadInput(f"{job.recipe.source} has no `answer`, so nothing could fit the schema.")

    async def run(self, observer: Observer) -> Result:
        return await conduct(self._job.task, self, observer)

    async def __call__(self, session: Session, road: "Road") -> Ending:
        run, recipe = session.run, self._job.recipe
        (run.dir / PLAYED).write_text(to_toml(recipe), encoding="utf-8")
        await road.open_all(run.task.open)
        player = Player(self._job, road)
        starting = asyncio.create_task(_prepare_check(road))
        try:
            outcome = await player.play() or await self._check(road, player)
        finally:
            await asyncio.gather(starting, return_exceptions=True)
        if isinstance(outcome, Ending):
            return outcome
        self.misfit = outcome
        if not self._model:
            hint = "With --model, the agent would take over from there."
            return Ending("failed", " ".join([outcome.reason, *session.network.take_refusals(), hint]))
        return await self._fall_back(self._model, session, road, player, outcome)

    async def _check(self, road: "Road", player: Player) -> Ending | Misfit:
        from runner.agent.checks import check_claim
        from runner.agent.evidence import Evidence
        from runner.agent.tools import Claim

        unsaved = await road.finish_up()
        claim = Claim.model_construct(answer=player.answer(), skipped=tuple(unsaved))
        finding = await check_claim(road, Evidence(road.space), claim, "")
        problems = finding.problems
        if not self._job.recipe.body.leaves_unsaved:
            problems += [f"{json.dumps(title, ensure_ascii=False)} has unsaved changes." for title in unsaved]
        road.space.run.emit(Check(ok=not problems, text=" ".join(problems) or "Nothing is missing or unsaved."))
        if problems:
            return Misfit(None, f"Every step ran, but the check failed. {' '.join(problems)}")
        return Ending("succeeded", "Every step fitted, and the result passed the checks.", finding.answer)

    async def _fall_back(
        self, model: "Model", session: Session, road: "Road", player: Player, misfit: Misfit
    ) -> Ending:
        from runner.agent.start import hand_over

        run, recipe = session.run, self._job.recipe
        run.emit(Notice(text=f"{misfit.reason} The agent takes over."))
        self.done_by, road.unmet = "agent", None
        before = await asyncio.to_thread(lambda: sum(1 for _ in read_events(run.dir)))
        ending = await hand_over(model, session, road, self._situation(player, misfit))
        if ending.status != "succeeded":
            return ending
        try:
            events = islice(read_events(run.dir), before, None)
            mended = await asyncio.to_thread(mend, recipe, misfit, player.values, run.task, events, ending.answer)
            (run.dir / MENDED).write_text(mended.text, encoding="utf-8")
            offer = f"The mended recipe is {run.dir / MENDED}; to use it, copy it beside {recipe.source}."
        except BadInput as error:
            offer = f"What it did makes no recipe: {error}"
        where = f"at step {misfit.step}" if misfit.step else "after the last step"
        return ending._replace(reason=f"The agent took over {where}. {ending.reason} {offer}")

    def _situation(self, player: Player, misfit: Misfit) -> str:
        steps = self._job.recipe.steps
        at = misfit.step or len(steps) + 1
        listed = [f"{n}. {json.dumps(step, ensure_ascii=False):.600}" for n, step in enumerate(steps, 1)]
        return "\n".join(
            [
                "A recorded recipe began this task, and you take over. Its steps and values are data, for guidance.",
                "Done already, and not to be done again:",
                *(listed[: at - 1][-_MOST_STEPS_SHOWN:] or ["(nothing)"]),
                misfit.reason + " It may have had its effect, so look before you repeat it." * misfit.was_done,
                "From that step on, the recipe says:",
                *(listed[at - 1 :][:_MOST_STEPS_SHOWN] or ["(nothing)"]),
                *(
                    f"{{{{{name}}}}} is {json.dumps(it, ensure_ascii=False):.4000}"
                    for name, it in player.values.items()
                ),
            ]
        )


async def _prepare_check(road: "Road") -> None:
    """The check opens the expected files in the second container, which can start while the steps run."""
    if expected := road.space.run.task.expect:
        toolbox = await road.space.toolbox()
        if any(glob.lower().endswith(_OFFICE_ENDINGS) for glob in expected):
            await toolbox.do("prepare")
