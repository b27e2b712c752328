"""A run's exchange with a model, the same for every vendor."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import astuple, replace
from typing import Self

from runner.errors import ActionFailed, ModelFault
from runner.models import prices, sight
from runner.models.faults import HistoryRefused, ImagesRefused, TooLarge, TooManyPictures
from runner.models.history import History
from runner.models.prompt import Prompt, compose, without_pictures
from runner.models.transport import Transport
from runner.models.turn import Answer, Json, Reply, Tool, Usage
from runner.models.view import patches
from runner.models.wires.base import Heard, Request, Wire


class Conversation:
    def __init__(
        self, wire: Wire, system: str, tools: list[Tool], recap: Callable[[], str], notify: Callable[[str], None]
    ) -> None:
        self._wire, self._system, self._tools, self._recap, self._notify = wire, system, tools, recap, notify
        self._endpoint = wire.endpoint
        self.sees = self._endpoint.preset.vision is not False
        self._sight_in_doubt = self._endpoint.self_hosted and self._endpoint.preset.vision is None
        self._preamble = system + json.dumps([astuple(tool) for tool in tools])
        self._history = History(wire.context_tokens - wire.max_tokens, self._preamble, patches(wire.view.image))
        self._history_usable = True
        self._screen: bytes | None = None
        self._unreported: list[Heard] = []
        self._price_list: asyncio.Future[bool] | None = None

    async def __aenter__(self) -> Self:
        self._transport = Transport(self._endpoint, self._notify, self._load_price_list)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    async def send(self, answers: list[Answer], text: str, screen: bytes | None) -> Reply:
        """Answers every call of the last reply. If cancelled, it can be called again with the same answers."""
        whole = compose(answers, text, screen, self._screen)
        while True:
            prompt = whole if self.sees else without_pictures(whole)
            continues = bool(self._history.messages) and self._can_continue(prompt)
            try:
                reply = await self._take_turn(prompt, continues)
            except ImagesRefused:
                if not self.sees:
                    raise
                self._go_blind()
            except HistoryRefused as refusal:
                if not continues:
                    raise
                if isinstance(refusal, TooLarge):
                    self._history.lower_limit(prompt, pictures=isinstance(refusal, TooManyPictures))
                self._history_usable = False
                self._notify(f"{self._endpoint.label} refused the history; going on from a summary.")
            else:
                self._screen = screen or self._screen
                return reply

    async def ask(self, question: str, image: bytes) -> Reply:
        """One question about a picture, outside the history and without tools."""
        if self.sees:
            prompt = Prompt(parts=[question, image])
            try:
                heard = await self._hear(Request(self._wire.tell(prompt, [])))
                await self._confirm_sight(prompt, heard, "")
                return await self._report(heard)
            except ImagesRefused:
                self._go_blind()
        raise ActionFailed(f"{self._endpoint.label} cannot see images; name the control by its ref or its exact label.")

    def _can_continue(self, prompt: Prompt) -> bool:
        history = self._history
        return self._history_usable and history.has_room_for(prompt) and self._wire.can_tell(prompt, history.said)

    async def _take_turn(self, prompt: Prompt, continues: bool) -> Reply:
        history = self._history
        shown = history.summarise(self._recap(), prompt) if history.messages and not continues else prompt
        told = self._wire.tell(shown, history.said if continues else [])
        system = self._system + sight.notice(self.sees, self._endpoint)
        messages = [*history.messages, *told] if continues else told
        heard = await self._hear(Request(messages, system, self._tools, computer=self.sees and self._wire.has_computer))
        await self._confirm_sight(shown, heard, self._preamble)
        reply = await self._report(heard)
        if not continues:
            history.clear()
        # A cut or empty reply cannot be sent back, and some servers insist that the roles take turns.
        said: list[Json] = heard.said if reply.calls or (reply.text and not reply.retry) else []
        history.add(shown, told, said or [self._wire.say(reply.text or "(no reply)")], reply)
        history.note(prompt, reply)
        self._history_usable = True
        return reply

    async def _hear(self, request: Request) -> Heard:
        body = await self._transport.post(self._wire.path, self._wire.headers, self._wire.body(request))
        try:
            heard = self._wire.read(body, request)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            message = f"The reply of {self._endpoint.host} is not in the {self._endpoint.provider}/ format"
            raise ModelFault(f"{message}; check the provider and the base URL.") from error
        self._unreported.append(heard)
        return heard

    async def _confirm_sight(self, prompt: Prompt, heard: Heard, preamble: str) -> None:
        picture = next((part for part in prompt.everything if isinstance(part, bytes)), None)
        if self._sight_in_doubt and picture:
            text = preamble + "".join(part for part in prompt.everything if isinstance(part, str))
            dropped = await sight.drops_pictures(self._wire, self._hear, picture, text, heard.usage.input_tokens)
            self._sight_in_doubt = False
            if dropped:
                raise ImagesRefused(f"{self._endpoint.host} drops images.")

    def _go_blind(self) -> None:
        self.sees = self._history_usable = False
        self._notify(f"{self._endpoint.label} cannot see images, so it will work from the screen's structure alone.")

    async def _report(self, heard: Heard) -> Reply:
        """The reply, charged also for the requests that were thrown away on the way to it."""
        spent = self._unreported
        costs = await asyncio.to_thread(lambda: [prices.cost(self._endpoint, h.usage, h.billed) for h in spent])
        self._unreported = []
        usage = Usage(*map(sum, zip(*(astuple(each.usage) for each in spent), strict=True)))
        known = [cost for cost in costs if cost is not None]
        reply = Reply(heard.text.strip(), heard.calls, usage, sum(known) if known else None)
        return replace(reply, calls=[], retry=heard.retry) if heard.retry else reply

    def _load_price_list(self) -> None:
        """Loading is slow, so it is done while the model thinks."""
        self._price_list = self._price_list or asyncio.create_task(asyncio.to_thread(prices.has_price, self._endpoint))
