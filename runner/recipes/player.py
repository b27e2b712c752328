"""Taking a recipe's steps along the road, each at most once."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from runner.desktop import actions, reading
from runner.desktop.road import Road, StepResult
from runner.desktop.step import Step
from runner.desktop.tree import quoted
from runner.errors import ActionFailed, TaskFailed
from runner.policy.steering import Interrupted
from runner.recipes.extract import number_in, printed, table_in, value_in
from runner.recipes.format import Extras, split_step
from runner.recipes.job import Job
from runner.recipes.quoting import Quoter
from runner.recipes.readiness import check_guards, check_reachable, check_targets, has_field, patiently
from runner.recipes.template import Value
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
    _guards: Callable[[], Awaitable[None]]
    """Those of the step in hand."""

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
                        # Refs mean nothing once the desktop has gone.
                        cause = re.sub(r"\n\[\d+\] (.*)", r" \1;", str(failure).replace(", by ref:", ":"))
                        return Misfit(number, f"{where} does not fit: {cause.rstrip('.;')}.", self._has_acted)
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

    async def _play(self, step: dict[str, Any]) -> None:
        space = self._space
        action, extras = self._bound(step)
        if (screen := extras.seen.screen if extras.seen else None) not in (None, space.settings.screen):
            raise ActionFailed(f"Its coordinates are for a screen of {screen}, not {space.settings.screen}.")
        self._guards = partial(check_guards, space, action, extras)
        await self._await_guards()
        if extras.focus and space.now.prompt:
            # The recipe knows of this message box, so the road need not guard against it.
            await self._road.account()
        patience = await self._await_targets(action)
        # How a value is quoted depends on what is in front, which the wait may have changed.
        action, _ = self._bound(step)
        if isinstance(action, actions.Fill):
            await self._fill(action, patience)
        elif extras.into and isinstance(action, actions.Read):
            self.values[extras.into] = await self._read(action, extras)
        else:
            result = await self._take(action, patience)
            if extras.into:
                self.values[extras.into] = _picked(printed(result.text), extras)

    def _bound(self, step: dict[str, Any]) -> tuple[actions.Action, Extras]:
        front = self._space.now.front
        quoter = Quoter(self.values, front.app if front and not front.is_dialog else None)
        if any(map(self._space.secrets.named_by, quoter.entries_with_values(step))):
            raise ActionFailed("A value names a secret, which only the recipe itself may do.")
        action, extras = split_step(quoter.step(step))
        return _with_timeout(action, self._patience), extras

    async def _await_guards(self) -> None:
        if failure := await patiently(self._space, self._guards, self._patience):
            raise failure

    async def _await_targets(self, action: actions.Action) -> float:
        """Returns the patience left for retries: none if a target never came, which the road will then record once."""
        failure = await patiently(self._space, lambda: check_targets(self._space, action), self._patience)
        return 0 if failure else self._patience

    async def _take(self, action: actions.Action, patience: float) -> StepResult:
        space, road, deadline = self._space, self._road, time.monotonic() + patience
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
                # The user may have changed anything meanwhile.
                await road.account()
                await self._await_guards()
                continue
            tries, left = tries + 1, deadline - time.monotonic()
            if not is_untouched or self._was_refused or road.steering.has_spoken or tries == _MOST_TRIES or left <= 0:
                break
            if await patiently(space, lambda: check_reachable(space, action, road.screen), left):
                break
        if not result.ok or result.expectation == "unknown":
            raise ActionFailed(result.text)
        return result

    async def _fill(self, action: actions.Fill, patience: float) -> None:
        """A field may appear only once an earlier one is filled, so those that are not there yet go in a later part."""
        fields = list(action.fields.items())
        for count in range(1, len(fields)):
            if not await has_field(self._space, fields[count][0]):
                await self._take(actions.Fill(fields=dict(fields[:count])), patience)
                rest = action.model_copy(update={"fields": dict(fields[count:])})
                return await self._fill(rest, await self._await_targets(rest))
        await self._take(action, patience)
        return None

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


def _with_timeout(action: actions.Action, seconds: float) -> actions.Action:
    if isinstance(action, actions.WaitFor):
        return action if action.timeout is not None else action.model_copy(update={"timeout": seconds})
    if action.expect and action.expect.timeout is None:
        return action.model_copy(update={"expect": action.expect.model_copy(update={"timeout": seconds})})
    return action


def _picked(text: str, extras: Extras) -> Value:
    if extras.columns:
        return table_in(text, extras.columns, extras.numbers)
    value = value_in(text, extras.after, extras.before)
    return number_in(value) if extras.number else value


def _summary(step: dict[str, Any]) -> str:
    subject = next((step[key] for key in ("target", "file", "into", "text", "command") if key in step), None)
    return str(step["action"]) + (f" {subject}" if "target" in step else f" {quoted(str(subject))}" * bool(subject))
