"""The agent: ask the model, do what it says, tell it what came of that, until its claim to be done holds up."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace

from runner.agent.calls import Dispatcher, Turn
from runner.agent.checks import check_claim, shaped
from runner.agent.evidence import Evidence
from runner.agent.prompt import briefing, named_notes, system_prompt
from runner.agent.rut import Rut
from runner.agent.tools import Claim, tools_for
from runner.desktop.account import RESTLESS
from runner.desktop.frame import Frame
from runner.desktop.road import Road
from runner.desktop.session import Ending, Session
from runner.errors import TaskFailed
from runner.models import Answer, Model, Reply
from runner.runs import events
from runner.runs.events import Check, Message, Notice

_MOST_FAILED_CHECKS = 3
_MOST_IDLE_TURNS = 3
_REMINDER = "Act with the tools; or, if the task is over, call `finish` and say how it ended."
_GIVING_UP = re.compile(
    r"(?i)\b(can(no|['’])t|could( no|n['’])t|unable|not able|impossible|not possible|failed|sorry)\b|\?\s*$"
)


class Agent:
    def __init__(self, model: Model, session: Session, road: Road) -> None:
        self._session, self._road, self._run = session, road, session.run
        self._settings = settings = self._run.task.settings
        self._dispatcher = Dispatcher(road)
        self._evidence = Evidence(road.space)
        self._said: list[str] = []
        self._request = self._run.task.text
        self._turn_limit = settings.max_steps
        self._actions_at_start = self._run.actions
        self._answers: list[Answer] = []
        self._failed_checks: list[list[str]] = []
        self._has_warned_of_price = "max_cost" in settings.model_fields_set
        self._label = model.label

        view = model.view(settings.screen_size)
        road.space.frame = Frame(settings.screen_size, view.image, view.space)
        road.space.vision = self._ask_about_picture
        tools = tools_for(settings, session.steering.is_attended)
        self._conversation = model.converse(
            system_prompt(view, settings), tools, settings.screen_size, recap=self._recap, notify=self._notify
        )

    async def work(self, situation: str = "") -> Ending:
        """`situation` is what the model should know of how the desktop came to be as it is."""
        session, task = self._session, self._run.task
        notes = session.secrets.redact(named_notes(task))
        async with self._conversation:
            ending = await self._pursue("\n".join(filter(None, [briefing(task), notes, situation])))
            while task.keep:
                before, session.if_stopped = session.if_stopped, ending
                self._run.emit(Message(sender="agent", text=f"{ending.status}: {ending.answer or ending.reason}"))
                self._notify(f"The desktop is kept for follow-ups: `hotdesk say {self._run.id} TEXT`, or `stop` it.")
                if not (request := await session.steering.listen()):
                    break
                session.if_stopped = before
                session.limit_time()
                self._request, self._turn_limit = request, self._run.turns + self._settings.max_steps
                self._failed_checks, self._road.unmet = [], None
                ending = await self._pursue(self._heard([request]))
        return ending

    async def _pursue(self, text: str) -> Ending:
        rut = Rut()
        talk: list[str] = []
        idle_turns, has_seen_something = 0, bool(self._run.actions)
        account = await self._road.account(for_model=True)
        while True:
            text = "\n".join(filter(None, [text, account.text, self._heard(self._session.steering.take())]))
            reply = await self._metered(lambda: self._conversation.send(self._answers, text, account.picture))  # noqa: B023
            turn = await self._dispatcher.carry_out(reply.calls)
            self._answers, text = turn.answers, ""
            has_seen_something |= bool(turn.actions)
            idle_turns, talk = (
                (0, []) if reply.calls else (idle_turns + 1, talk if reply.retry else [*talk, reply.text])
            )

            claim = (
                turn.claim[1]
                if turn.claim
                else self._claim_in(talk)
                if has_seen_something and not reply.retry
                else None
            )
            if claim:
                verdict = await self._judge(claim)
                if turn.claim:
                    told = "Accepted." if isinstance(verdict, Ending) else verdict
                    self._answers.insert(reply.calls.index(turn.claim[0]), Answer(turn.claim[0], told))
                if isinstance(verdict, Ending):
                    return verdict
                text, talk = "" if turn.claim else verdict, []
            elif idle_turns >= _MOST_IDLE_TURNS:
                said = f"It last said: {reply.text[:300] or '(nothing)'}"
                last = "Its last reply was cut short or malformed." if reply.retry else said
                return Ending("failed", f"The model took no action for {idle_turns} turns. {last}", reply.text or None)
            elif not reply.calls:
                text = reply.retry or _REMINDER

            account = await self._road.account(for_model=True)
            written = [file for file in await asyncio.to_thread(self._run.changes) if file.path in account.written]
            notes = [account.text, await self._evidence.show_unseen(written)]
            if reply.calls and not claim:
                notes.append(self._note_rut(rut, turn, b"" if RESTLESS in account.text else account.picture))
            account = replace(account, text="\n".join(filter(None, notes)))

    def _claim_in(self, talk: list[str]) -> Claim | None:
        """Words alone are a claim where there is something to check them against, or when said despite a reminder."""
        task = self._run.task
        if not any(talk) or (len(talk) == 1 and not task.expect and task.answer_schema is None):
            return None
        words = next(filter(None, talk))
        if _GIVING_UP.search(words):
            return Claim(outcome="impossible", answer=words) if len(talk) > 1 else None
        return Claim(answer=words)

    async def _judge(self, claim: Claim) -> Ending | str:
        """The ending, or what to tell the model."""
        if self._session.steering.has_spoken:
            return "Not finished yet, because the user has said something."
        if claim.outcome == "impossible":
            await self._road.finish_up()
            reason = f"The model could not do the task: {str(claim.answer)[:500]}"
            return Ending("failed", reason, claim.answer, claim.outcome)
        if not self._settings.has("checks"):
            return await self._believe(claim)
        if not self._conversation.sees and self._run.actions == self._actions_at_start:
            return self._after_failed_check(claim, ["You cannot see the screen, and have not read anything."])
        finding = await check_claim(self._road, self._evidence, claim, self._request)
        if finding.problems:
            return self._after_failed_check(claim, finding.problems)
        if contents := await self._evidence.show_unseen(finding.files):
            return f"{contents}\nIf that is what was asked for, call `finish` again."
        opened = ", ".join(file.path for file in finding.files[:5])
        self._run.emit(Check(ok=True, text=f"Nothing is missing or unsaved{f'; files: {opened}' if opened else ''}."))
        skipped = f" It left out on purpose: {', '.join(claim.skipped)}." if claim.skipped else ""
        return _accepted(claim, finding.answer, f"The model finished, and its claim passed the checks.{skipped}")

    async def _believe(self, claim: Claim) -> Ending | str:
        """The answer's shape still counts: it is a promise to whoever reads it, and no check of the work."""
        await self._road.finish_up()
        answer, problems = shaped(claim.answer, self._run.task)
        if problems:
            return self._after_failed_check(claim, problems)
        return _accepted(claim, answer, "The model finished, and its claim was not checked.")

    def _after_failed_check(self, claim: Claim, problems: list[str]) -> Ending | str:
        text = " ".join(problems)
        self._run.emit(Check(ok=False, text=text))
        self._failed_checks.append(problems)
        if self._failed_checks.count(problems) > 1 or len(self._failed_checks) >= _MOST_FAILED_CHECKS:
            return Ending("failed", f"The model said that it was done, but the check failed. {text}", claim.answer)
        return f"Not accepted. {text}"

    def _note_rut(self, rut: Rut, turn: Turn, picture: bytes) -> str:
        done = json.dumps([answer.call.arguments for answer in turn.answers], ensure_ascii=False, sort_keys=True)
        outcome = tuple(answer.text for answer in turn.answers)
        return rut.note((done, outcome, picture), outcome[0][:200], is_waiting='"action": "wait' in done)

    async def _metered(self, request: Callable[[], Awaitable[Reply]]) -> Reply:
        run, settings = self._run, self._settings
        if run.turns >= self._turn_limit:
            raise TaskFailed(f"The model did not finish within {settings.max_steps} turns; --max-steps raises that.")
        if run.totals.known_cost_usd >= settings.max_cost:
            raise TaskFailed(f"The run reached its cost limit of ${settings.max_cost:g}; --max-cost raises that.")
        began = time.monotonic()
        reply = await request()
        run.emit(
            events.Turn(
                text=reply.text, usage=asdict(reply.usage), cost_usd=reply.cost_usd, seconds=time.monotonic() - began
            )
        )
        if reply.cost_usd is None and not self._has_warned_of_price:
            self._has_warned_of_price = True
            self._notify(no_price(self._label))
        return reply

    async def _ask_about_picture(self, question: str, picture: bytes) -> str:
        if not self._conversation.sees:
            return ""
        return (await self._metered(lambda: self._conversation.ask(question, picture))).text

    def _heard(self, messages: list[str]) -> str:
        self._said += messages
        return "\n".join(f"The user says: {message}" for message in messages)

    def _recap(self) -> str:
        later = [f"The user then said: {message}" for message in self._said] + self._dispatcher.answered
        plan = [f"Your plan and notes:\n{self._dispatcher.plan}"] if self._dispatcher.plan else []
        return "\n".join([briefing(self._run.task), *later, *plan])

    def _notify(self, text: str) -> None:
        self._run.emit(Notice(text=text))


def _accepted(claim: Claim, answer: object, reason: str) -> Ending:
    if claim.outcome == "fault_found":
        return Ending("failed", f"The test found a fault: {str(claim.answer)[:500]}", answer, claim.outcome)
    return Ending("succeeded", reason, answer, claim.outcome)


def no_price(label: str) -> str:
    return f"{label} has no known price, so --max-cost cannot stop this run; give it a `price` in a preset."
