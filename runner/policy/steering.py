"""The user's side of a run: what they say to it, and its questions to them."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from runner.runs.events import Event, Message

_YES = ("y", "yes", "ok", "approve")


class Steering:
    def __init__(self, emit: Callable[[Event], None], *, is_attended: bool, patience: float) -> None:
        self.is_attended = is_attended
        self._emit = emit
        self._patience = patience
        self._said: deque[str] = deque()
        self._has_news = asyncio.Event()
        self._has_left = False

    @property
    def has_spoken(self) -> bool:
        return bool(self._said)

    def say(self, text: str) -> None:
        self._emit(Message(sender="user", text=text))
        self._said.append(text)
        self._has_news.set()

    def leave(self) -> None:
        """The user has nothing more to say."""
        self._has_left = True
        self._has_news.set()

    def take(self) -> list[str]:
        said = list(self._said)
        self._said.clear()
        return said

    async def listen(self) -> str | None:
        """The user's next words, unless they leave or stay silent for too long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience):
                while not self._said and not self._has_left:
                    self._has_news.clear()
                    await self._has_news.wait()
        return "\n".join(self.take()) or None

    async def ask(self, question: str) -> str | None:
        self._emit(Message(sender="agent", text=question))
        if not self.is_attended:
            return None
        # What was said before the question is no answer to it.
        earlier = self.take()
        answer = await self.listen()
        self._said.extend(earlier)
        return answer

    async def confirm(self, question: str) -> bool:
        return (await self.ask(f"{question} [y/N]") or "").strip().lower() in _YES
