"""The user's side of a run: what they say to it, its questions to them, and holding it still."""

import asyncio
import itertools
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

from runner.errors import ActionFailed, BadInput
from runner.policy.clock import Clock
from runner.runs.events import Decision, Event, Message, Question, Steered

Hold = Literal["paused", "taken_over"]


class Interrupted(ActionFailed):
    """The user stepped in, so the rest of what was planned is dropped."""


class Steering:
    def __init__(self, emit: Callable[[Event], None], clock: Clock, *, is_attended: bool, patience: float) -> None:
        self.is_attended = is_attended
        self.hold: Hold | None = None
        self._emit = emit
        self._clock = clock
        self._patience = patience
        self._said: deque[str] = deque()
        self._open: dict[int, tuple[Question, asyncio.Future[bool | str | None]]] = {}
        self._numbers = itertools.count(1)
        self._change = asyncio.Event()
        self._has_left = False
        self.has_missed_takeover = False
        """Until the next account: whatever was planned was aimed at a screen that the user has since changed."""
        self._is_working = self._is_parked = False

    @property
    def has_spoken(self) -> bool:
        return bool(self._said)

    @property
    def questions(self) -> list[Question]:
        return [question for question, answer in self._open.values() if not answer.done()]

    def say(self, text: str) -> None:
        """Words answer an open question, and count as no to an action that waits for approval."""
        self._emit(Message(sender="user", text=text))
        if asked := next((each for each in self.questions if each.topic == "question"), None):
            self._open[asked.id][1].set_result(text)
            return
        for question in self.questions:
            if question.topic != "site":
                self.decide(False, question.id)
        self.tell(text)

    def tell(self, text: str) -> None:
        self._said.append(text)
        self._change.set()

    def take(self) -> list[str]:
        said = list(self._said)
        self._said.clear()
        return said

    def decide(self, approved: bool, question_id: int | None = None) -> Question:
        """Without an id there must be just one question, so that a yes never lands on one that was not seen."""
        waiting = [each for each in self.questions if each.topic != "question" and question_id in (None, each.id)]
        if len(waiting) != 1:
            listed = "".join(f"\n  {each.id}: {each.text}" for each in waiting)
            raise BadInput(f"Say which question, by its number:{listed}" if waiting else "No such question is waiting.")
        self._open[waiting[0].id][1].set_result(approved)
        return waiting[0]

    def set_hold(self, hold: Hold | None) -> None:
        if hold != self.hold:
            self._emit(Steered(what=hold or ("handed_back" if self.hold == "taken_over" else "resumed")))
            self.hold = hold
            self._change.set()

    def leave(self) -> None:
        """The user has nothing more to say."""
        self._has_left, self.is_attended = True, False
        for question in self.questions:
            self._open[question.id][1].set_result(None)
        self._change.set()

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Around whatever touches or records the desktop."""
        self._is_working = True
        try:
            yield
        finally:
            self._is_working = False
            self._change.set()

    async def until_still(self) -> None:
        """With a hold set, returns once nothing will touch or record the desktop until it is lifted."""
        await self._until(
            lambda: self._is_parked or not self._is_working or any(each.topic != "site" for each in self.questions)
        )

    async def wait_until_free(self) -> bool:
        """Waits out a pause and any open question. True if there was one."""
        if not self.hold and not self._open:
            return False
        self._is_parked = True
        self._change.set()
        try:
            with self._clock.stopped():
                await self._until(lambda: not self.hold and not self._open)
        finally:
            self._is_parked = False
        return True

    async def checkpoint(self) -> None:
        """The last moment at which an action can be called off. After a wait its aim may no longer be true."""
        if self.hold:
            await self.wait_until_free()
            raise Interrupted("Not done, because the user paused the run; look again before going on.")
        if self.has_missed_takeover:
            raise Interrupted("Not done, because the user has used the desktop meanwhile; look again before going on.")
        if self._said:
            raise Interrupted("Not done, because the user has said something.")

    async def listen(self) -> str | None:
        """The user's next words, unless they leave or stay silent for too long."""
        with suppress(TimeoutError), self._clock.stopped():
            await asyncio.wait_for(self._until(lambda: bool(self._said) or self._has_left), self._patience)
        return "\n".join(self.take()) or None

    async def ask(self, text: str) -> str | None:
        answer = await self._put(text=text, topic="question")
        return answer if isinstance(answer, str) else None

    async def confirm(self, text: str, topic: Literal["approval", "site"] = "approval", **about: Any) -> bool | None:
        """None if nobody answered."""
        answer = await self._put(text=text, topic=topic, **about)
        return None if answer is None else answer is True

    async def _put(self, **fields: Any) -> bool | str | None:
        question, answer = Question(id=next(self._numbers), **fields), None
        if self.is_attended:
            self._open[question.id] = question, asyncio.Future()
            self._change.set()
        self._emit(question)
        try:
            if question.id in self._open:
                with suppress(TimeoutError), self._clock.stopped():
                    answer = await asyncio.wait_for(self._open[question.id][1], self._patience)
        finally:
            self._open.pop(question.id, None)
            self._change.set()
        self._emit(Decision(question=question.id, approved=bool(answer), by="nobody" if answer is None else "user"))
        return answer

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._change.clear()
            await self._change.wait()
