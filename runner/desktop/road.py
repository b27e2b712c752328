"""The one road that every action takes, whoever asks for it:

resolve the target, hover and verify, record the intent, act, settle, check the expectation, record the outcome.
"""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from runner.desktop import account, actions, reading
from runner.desktop.actions import Action, parse_action
from runner.desktop.approach import SHOWN
from runner.desktop.controls import Session
from runner.desktop.expect import AFTER_ACTION_SECONDS, State, await_expectation
from runner.desktop.frame import Frame
from runner.desktop.glance import Glance
from runner.desktop.guest import Guest
from runner.desktop.habits import refuse_if_withheld
from runner.desktop.handlers import HANDLERS
from runner.desktop.locate import NotFound
from runner.desktop.step import Step, Workspace
from runner.desktop.surprise import Lookout, prompt_id
from runner.desktop.tree import quoted
from runner.errors import ActionFailed, DesktopDied, TaskFailed
from runner.policy.steering import Interrupted
from runner.runs.events import Outcome
from runner.sandbox.sandbox import Sandbox
from runner.wire.waiting import until

WAIT_FOR_SECONDS = 10.0
_MOST_RECORDED = 2000
_LATE_SECONDS = 1.0
_STALLED_LOOKS = 100
"""A download that brings nothing for ten seconds is given up."""


@dataclass(frozen=True)
class StepResult:
    ok: bool
    text: str
    expectation: State | None = None
    picture: bytes | None = None
    """What `screenshot` or `zoom` took."""
    error: ActionFailed | None = None


@dataclass(frozen=True)
class Account:
    """What came of all steps since the last one of these."""

    text: str
    picture: bytes
    written: list[str] = field(default_factory=list)


class Road:
    def __init__(self, session: Session, sandbox: Sandbox) -> None:
        guest, frame = Guest(sandbox.desktop, session.secrets), Frame.plain(session.run.task.settings.screen_size)
        self.space = space = Workspace(
            session.run, sandbox, guest, frame, session.steering, session.gate, session.secrets
        )
        self.steering = session.steering
        self._session = session
        self.unmet: str | None = None
        """The last expectation, if it was unmet."""
        self.screen = b""
        self.screen_path = ""
        self._steps = 0
        self._glance = Glance(space)
        self._accounted, self._lookout = space.now, Lookout(space.now)
        self._has_acted = self._has_changed = self._is_restless = False
        self._is_fresh = False
        self._files: dict[str, str] = {}

    async def open_all(self, targets: Sequence[str]) -> str:
        """What `--open` does, before anyone else has the desktop."""
        with self.steering.at_work():
            await self.steering.wait_until_free()
            await self._look()
            texts, has_page = [], False
            for target in targets:
                result = await self._take_step(actions.Open(target=target, new_tab=has_page), is_for_user=True)
                if not result.ok:
                    refusals = self._session.network.take_refusals()
                    raise TaskFailed(" ".join([f"--open {target}: {result.text}", *refusals]))
                has_page = has_page or bool(self.space.now.address)
                texts.append(result.text)
        self.space.strange_windows |= {window.id for window in self.space.now.windows}
        return "\n".join(texts) if self.space.settings.has("structure") else ""

    async def finish_up(self) -> list[str]:
        """Waits for downloads that are still coming in, and returns the titles of the documents that are unsaved."""
        space, sizes = self.space, [(-1, 0)]

        async def has_stalled_or_ended() -> bool:
            if not await asyncio.to_thread(space.run.unfinished_downloads):
                return True
            sizes.append(await asyncio.to_thread(space.run.measure))
            return len(sizes) > _STALLED_LOOKS and sizes[-1] == sizes[-_STALLED_LOOKS]

        await until(has_stalled_or_ended, space.settings.timeout, every=0.1)
        with self.steering.at_work():
            await self.steering.wait_until_free()
            await self._look()
            unsaved = await space.guest.get(list[str], "desktop.unsaved")
        self._is_fresh = False
        if space.is_editing_cell and (title := space.front.title.rpartition(" — ")[0]) not in unsaved:
            unsaved.append(title)
        return unsaved

    async def take(self, batch: Sequence[object], *, by_picture: bool = False) -> list[StepResult]:
        """Runs actions until one fails. `by_picture` says that their coordinates come from the last account's."""
        results: list[StepResult] = []
        for given in batch:
            try:
                await self.steering.checkpoint()
            except Interrupted as interruption:
                self._is_fresh = False
                return [*results, StepResult(False, str(interruption), error=interruption)]
            with self.steering.at_work():
                results.append(await self._take_step(given, by_picture=by_picture))
            if not results[-1].ok:
                break
        return results

    async def account(self, *, for_model: bool = False) -> Account:
        with self.steering.at_work():
            return await self._account(for_model)

    async def _account(self, for_model: bool) -> Account:
        space, steering = self.space, self.steering
        if await steering.wait_until_free() or steering.has_missed_takeover:
            await space.guest.settle()
            self._is_fresh = False
        if not self._is_fresh:
            await self._look()
        await space.guest.do("screen.mark", name=SHOWN)
        files, downloading = await asyncio.to_thread(lambda: (space.run.changes(), space.run.unfinished_downloads()))
        written = [file.path for file in files if self._files.get(file.path) != file.sha256]
        lines = [account.HANDED_BACK] * steering.has_missed_takeover
        steering.has_missed_takeover = False
        refusals = self._session.network.take_refusals()
        if space.settings.has("structure"):
            glance = await self._glance.news() if for_model else ""
            lines += await self._changes(glance) + account.file_changes(written, downloading) + refusals
            lines += [account.RESTLESS] * self._is_restless
            lines += [account.NOTHING] * (self._has_acted and not (lines or glance or self._has_changed))
            lines += [glance] * bool(glance)
        else:
            lines += refusals
        is_scaled = space.frame.image != space.frame.screen
        picture = await space.guest.picture(space.frame.image) if is_scaled else self.screen

        self._files = {file.path: file.sha256 for file in files}
        self._accounted, self._lookout = space.now, Lookout(space.now)
        self._has_acted = self._has_changed = self._is_restless = self._is_fresh = False
        space.news.clear()
        return Account(space.secrets.redact("\n".join(lines)), picture, written)

    async def _changes(self, glance: str) -> list[str]:
        space = self.space
        lines = account.window_changes(self._accounted, space.now)
        if space.now.prompt and prompt_id(space.now) != prompt_id(self._accounted):
            lines.append(f"Message box: {quoted(await self._prompt_text(), 500)}")
        has_texts = any(seen.appeared for seen in space.news)
        gone = await space.guest.get(list[str], "structure.gone") if has_texts else []
        return lines + account.happenings(space.news, gone, glance)

    async def _take_step(self, given: object, *, by_picture: bool = False, is_for_user: bool = False) -> StepResult:
        space, began = self.space, time.monotonic()
        self._steps += 1
        step = Step(space, self._steps, Action(action="invalid"), aims_by_picture=by_picture and not self._has_acted)
        step.is_for_user = is_for_user
        text, state, error, before = "", None, None, self.screen
        try:
            if not self._is_fresh:
                self._lookout.note(await space.observe())
            step.action = action = parse_action(given).scaled(space.frame.to_screen)
            self._admit(step)
            # A text that came and went before a `wait_for` began is what it was waiting for.
            since = 0 if isinstance(action, actions.WaitFor) else len(space.news)
            text = await self._carry_out(step)
            if isinstance(action, actions.Aimed) and not space.settings.has("structure"):
                text = "Done."
            expect = action if isinstance(action, actions.WaitFor) else action.expect
            if expect:
                step.record(action.action.replace("_", " "))
                seconds = WAIT_FOR_SECONDS if isinstance(action, actions.WaitFor) else AFTER_ACTION_SECONDS
                verdict = await await_expectation(step, expect, seconds, since)
                text, state = f"{text} {verdict.text}".strip(), verdict.state
                self.unmet = verdict.text if state == "unmet" else None if state == "met" else self.unmet
                if state == "unmet":
                    raise ActionFailed(text)
        except ActionFailed as failure:
            text, error = str(failure), failure
        step.record(_attempt(step.action))
        # Nothing of a takeover may be recorded, and a page that waits for a site's approval has not loaded.
        if await self.steering.wait_until_free():
            await step.settle()
        await self._look()
        is_input = step.action.is_input
        changed = self.screen != before
        self._has_acted |= is_input and step.is_recorded
        self._has_changed |= changed or isinstance(step.action, actions.Shell)
        self._is_restless = not step.is_settled
        self._lookout.note(space.now, step.action, was_expected=state == "met")
        if is_input:
            space.last_read, space.has_just_read_front = None, False
        front = space.now.front
        space.run.emit(
            Outcome(
                step=step.number,
                ok=error is None,
                text=text[:_MOST_RECORDED],
                expectation=state,
                window=front.title if front else "",
                address=space.now.address,
                changed=changed,
                screen=self.screen_path,
                seconds=time.monotonic() - began,
            )
        )
        return StepResult(error is None, text, state, step.picture, error)

    async def _carry_out(self, step: Step) -> str:
        handler, space = HANDLERS[type(step.action)], self.space
        try:
            return await handler(step, step.action)
        except NotFound:
            # What the step before set off may come on a timer, and a second's wait is cheaper than a turn.
            async def has_changed() -> bool:
                return await space.guest.picture() != self.screen

            if step.is_recorded or not self._has_acted or not await until(has_changed, _LATE_SECONDS, every=0.05):
                raise
        await step.settle()
        await space.observe()
        return await handler(step, step.action)

    async def _look(self) -> None:
        space = self.space
        try:
            now, self.screen = await asyncio.gather(space.observe(), space.guest.picture())
        except ActionFailed as failure:
            raise DesktopDied(f"The desktop no longer works: {failure}") from failure
        self.screen_path = space.run.save_screen(self.screen)
        self._is_fresh = True
        if now.crashed:
            raise DesktopDied(f"{now.crashed[-1][:200]}.")

    def _admit(self, step: Step) -> None:
        if not step.is_for_user:
            refuse_if_withheld(step.action, self.space.settings)
        if self.space.settings.has("checks"):
            self._lookout.admit(step.action)

    async def _prompt_text(self) -> str:
        try:
            return " | ".join((await reading.shown_text(self.space)).splitlines())
        except ActionFailed:
            return ""


def narrate(results: Sequence[StepResult], planned: int) -> str:
    """Says which steps ran, and what came of each."""
    if planned == 1 and results:
        return results[0].text
    lines = [f"{n}. {'' if result.ok else 'FAILED: '}{result.text}" for n, result in enumerate(results, 1)]
    left = planned - len(results)
    return "\n".join(lines + [f"The {left} after it did not run."] * bool(left))


def _attempt(action: Action) -> str:
    target = getattr(action, "target", None)
    return action.action.replace("_", " ") + (f" {quoted(target)}" if target else "")
