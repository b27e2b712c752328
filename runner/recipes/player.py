"""Taking a recipe's steps along the road, each at most once."""

import re
import time
from dataclasses import dataclass
from typing import Any

from runner.desktop import actions, reading
from runner.desktop.road import Road, StepResult
from runner.desktop.step import Step
from runner.desktop.tree import quoted
from runner.errors import ActionFailed, TaskFailed
from runner.policy.steering import Interrupted
from runner.recipes.extract import number_in, table_in, value_in
from runner.recipes.format import Extras, split_step
from runner.recipes.job import Job
from runner.recipes.quoting import Quoter
from runner.recipes.readiness import check_field, check_guards, check_reachable, check_targets, patiently
from runner.recipes.template import Value, names_in, texts_of
from runner.recipes.trail import pressed_nothing
from runner.runs.events import Decision, Event, Intent, Question

_MOST_TRIES = 3


@dataclass(frozen=True)
class Misfit:
    step: int | None
    """Counted from 1. None if every step ran, and the result failed its checks."""
    reason: str
    was_done: bool = False
    """Whether the step may have had its effect all the same."""


class Player:
    def __init__(self, job: Job, road: Road) -> None:
        self.values: dict[str, Value] = dict(job.values)
        self._recipe, self._road, self._space = job.recipe, road, road.space
        self._patience = job.recipe.body.patience
        self._intent: Intent | None = None
        self._approval: int | None = None
        self._has_acted = self._was_refused = False

    async def play(self) -> Misfit | None:
        self._space.run.listeners.append(self._note)
        try:
            for number, step in enumerate(self._recipe.steps, 1):
                self._has_acted = self._was_refused = False
                try:
                    await self._play(step)
                except ActionFailed as failure:
                    where = f"Step {number} ({_summary(step)})"
                    if self._was_refused:
                        raise TaskFailed(f"{where} was not allowed: {failure}") from failure
                    if not step.get("may_fail") or self._road.steering.has_spoken:
                        cause = str(failure).partition("Candidates, by ref:")[0].strip()
                        return Misfit(number, f"{where} does not fit: {cause}", self._has_acted)
        finally:
            self._space.run.listeners.remove(self._note)
        return None

    def answer(self) -> Any:
        return Quoter(self.values).answer(self._recipe.body.answer)

    def _note(self, event: Event) -> None:
        if isinstance(event, Intent):
            self._intent = event
        elif isinstance(event, Question) and event.topic == "approval":
            self._approval = event.id
        elif isinstance(event, Decision) and event.question in (None, self._approval):
            self._was_refused |= not event.approved

    def _refuse_secrets_in_values(self, step: dict[str, Any]) -> None:
        """Only the recipe's own text may call for a secret."""
        for template, kind in texts_of(step):
            for piece in re.split(r"[\t\n]", template) if kind in ("typed", "field") else ():
                texts = re.split(r"[\t\n]", Quoter(self.values).as_plain(piece)) if names_in(piece) else ()
                if any(map(self._space.secrets.named_by, texts)):
                    raise ActionFailed("A value names a secret, which only the recipe itself may do.")

    async def _play(self, step: dict[str, Any]) -> None:
        space, front = self._space, self._space.now.front
        action, extras = split_step(
            Quoter(self.values, front.app if front and not front.is_dialog else None).step(step)
        )
        action = self._with_patience(action)
        self._refuse_secrets_in_values(step)
        if extras.seen and extras.seen.screen != space.settings.screen:
            raise ActionFailed(
                f"Its coordinates are for a screen of {extras.seen.screen}, not {space.settings.screen}."
            )
        if failure := await patiently(space, lambda: check_guards(space, action, extras), self._patience):
            raise failure
        if extras.focus and space.now.prompt:
            # The recipe knows of this message box, so the road need not guard against it.
            await self._road.account()
        if isinstance(action, actions.Fill):
            await self._fill(action)
        elif extras.into and isinstance(action, actions.Read):
            self.values[extras.into] = await self._read(action, extras)
        else:
            result = await self._take(action, 0 if extras.may_fail else self._patience)
            if extras.into:
                self.values[extras.into] = _picked(result.text.removesuffix(" Expectation met."), extras)

    async def _take(self, action: actions.Action, patience: float) -> StepResult:
        space, road, deadline = self._space, self._road, time.monotonic() + patience
        # If the target never comes, the road says so, and records it once.
        await patiently(space, lambda: check_targets(space, action), patience)
        tries = 0
        while True:
            self._intent = None
            (result,) = await road.take([action])
            is_paused = isinstance(result.error, Interrupted) and not road.steering.has_spoken
            # A click or a key is called off before its one press.
            is_called_off = is_paused and isinstance(action, actions.Click | actions.Key)
            is_untouched = not result.ok and (is_called_off or not self._intent or pressed_nothing(self._intent))
            self._has_acted |= action.is_input and not is_untouched
            if is_untouched and is_paused:
                continue
            tries, left = tries + 1, deadline - time.monotonic()
            if not is_untouched or self._was_refused or road.steering.has_spoken or tries == _MOST_TRIES or left <= 0:
                break
            if await patiently(space, lambda: check_reachable(space, action, road.screen), left):
                break
        if not result.ok or result.expectation == "unknown":
            raise ActionFailed(result.text)
        return result

    async def _fill(self, action: actions.Fill) -> None:
        """A field may appear only once an earlier one is filled, so each part holds those that are there by then."""
        space, pending = self._space, list(action.fields.items())
        while pending:
            await patiently(space, lambda: check_field(space, pending[0][0]), self._patience)
            count = 1
            while count < len(pending) and await self._is_there(pending[count][0]):
                count += 1
            part, pending[:] = dict(pending[:count]), pending[count:]
            is_ready = count > 1 or await self._is_there(next(iter(part)))
            await self._take(
                actions.Fill(fields=part, expect=None if pending else action.expect), self._patience * is_ready
            )

    async def _is_there(self, field: str) -> bool:
        try:
            await check_field(self._space, field)
        except ActionFailed:
            return False
        return True

    async def _read(self, action: actions.Read, extras: Extras) -> Value:
        space = self._space

        def picked() -> Value:
            # What `read` reports is only the first page.
            return _picked(space.last_read[1] if space.last_read else "", extras)

        async def check() -> None:
            await reading.read(Step(space, 0, action), action)
            picked()

        await patiently(space, check, self._patience)
        await self._take(action, 0)
        return picked()

    def _with_patience(self, action: actions.Action) -> actions.Action:
        patient = {"timeout": self._patience}
        if isinstance(action, actions.WaitFor):
            return action if action.timeout is not None else action.model_copy(update=patient)
        if action.expect and action.expect.timeout is None:
            return action.model_copy(update={"expect": action.expect.model_copy(update=patient)})
        return action


def _picked(text: str, extras: Extras) -> Value:
    if extras.columns:
        return table_in(text, extras.columns, extras.numbers)
    value = value_in(text, extras.after, extras.before)
    return number_in(value) if extras.number else value


def _summary(step: dict[str, Any]) -> str:
    subject = next((step[key] for key in ("target", "file", "into", "text", "command") if key in step), None)
    return str(step["action"]) + (f" {subject}" if "target" in step else f" {quoted(str(subject))}" * bool(subject))
