"""Carrying out the tool calls of one turn."""

from dataclasses import dataclass, field

from pydantic import ValidationError

from runner.agent.tools import ASK, FINISH, PLAN, SHELL, Claim
from runner.desktop.road import Road, narrate
from runner.errors import ActionFailed, TaskFailed
from runner.models import DESKTOP, Answer, Call
from runner.runs.events import Plan
from runner.settings import explain
from runner.wire.nesting import parse_shallow

_LONGEST_PLAN = 4000


@dataclass
class Turn:
    answers: list[Answer] = field(default_factory=list)
    claim: tuple[Call, Claim] | None = None
    """Still to be answered, if the turn got as far as `finish`."""
    actions: int = 0


class Dispatcher:
    def __init__(self, road: Road) -> None:
        self._road = road
        self.plan = ""
        self.answered: list[str] = []
        """The user's answers, which must outlast the history."""

    async def carry_out(self, calls: list[Call]) -> Turn:
        turn = Turn()
        for call in calls:
            if turn.claim or any(answer.failed for answer in turn.answers):
                turn.answers.append(Answer(call, "Not run.", failed=True, skipped=True))
                continue
            try:
                if answer := await self._answer(call, turn):
                    turn.answers.append(answer)
            except ActionFailed as failure:
                turn.answers.append(Answer(call, str(failure), failed=True))
        return turn

    async def _answer(self, call: Call, turn: Turn) -> Answer | None:
        if call.problem:
            raise ActionFailed(call.problem)
        if call.tool == DESKTOP:
            return await self._act(call, _actions_of(call), turn)
        if call.tool == SHELL:
            return await self._act(call, [call.arguments | {"action": "shell"}], turn)
        if call.tool == PLAN:
            self.plan = _text_of(call, "text")[:_LONGEST_PLAN]
            self._road.space.run.emit(Plan(text=self.plan))
            return Answer(call, "Noted.")
        if call.tool == ASK:
            return Answer(call, await self._ask(_text_of(call, "question")))
        if call.tool != FINISH:
            raise ActionFailed(f"There is no tool {call.tool!r:.60}; actions go in `{DESKTOP}`.")
        try:
            turn.claim = call, Claim.model_validate({key: v for key, v in call.arguments.items() if v is not None})
        except ValidationError as invalid:
            raise ActionFailed(f"In {FINISH}, {explain(invalid, Claim)}") from invalid
        return None

    async def _act(self, call: Call, batch: list[object], turn: Turn) -> Answer:
        road, most = self._road, self._road.space.settings.max_actions
        if turn.actions + len(batch) > most:
            raise ActionFailed(f"A turn may hold {most} actions at most; none of these ran.")
        if call.safety_check and not await road.steering.confirm(
            f"The model's provider asks: {call.safety_check} Allow it?"
        ):
            if not road.steering.is_attended:
                raise TaskFailed(
                    f"The model's provider wants a person to agree, and none was there: {call.safety_check}"
                )
            raise ActionFailed("The user did not agree to this. Do not try it another way.")
        results = await road.take(batch, by_picture=True)
        turn.actions += len(results)
        pictures = [result.picture for result in results if result.picture]
        has_failed = not all(result.ok for result in results)
        return Answer(
            call, narrate(results, len(batch)), pictures, failed=has_failed, confirmed=bool(call.safety_check)
        )

    async def _ask(self, question: str) -> str:
        answer = await self._road.steering.ask(question)
        if answer is None:
            return "Nobody answered. Go on if a safe choice exists; otherwise finish as impossible, with the question."
        self.answered.append(f"Asked {question!r}, the user said: {answer}")
        return f"The user says: {answer}"


def _actions_of(call: Call) -> list[object]:
    batch = call.arguments.get("actions", call.arguments if "action" in call.arguments else None)
    # Small models quote the list, or leave it out around a single action.
    if isinstance(batch, str):
        try:
            batch = parse_shallow(batch)
        except ValueError as error:
            raise ActionFailed(f"`actions` is not valid JSON: {error}.") from error
    if not batch or not isinstance(batch, list | dict):
        raise ActionFailed('Give `actions`, a list such as [{"action": "key", "text": "Return"}].')
    return batch if isinstance(batch, list) else [batch]


def _text_of(call: Call, name: str) -> str:
    if not isinstance(text := call.arguments.get(name), str):
        raise ActionFailed(f"{call.tool} needs `{name}`, as text.")
    return text
