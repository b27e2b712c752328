"""One scripted flow under one drift, judged by the fixture server's own record."""

import asyncio
import itertools
import json
import time
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import urlencode

from runner.desktop.road import Road
from runner.wire.waiting import until
from scripts.benchmarks.habits_drift import Drift, DriftingGuest
from scripts.benchmarks.habits_flows import Move
from tests.support.site import Site

OUTCOMES = RIGHT, STOPPED, WRONG_PRESS, FALSE_SUCCESS = "Right", "Stopped", "Wrong press", "False success"
Points = dict[Move, list[int]]
_numbers = itertools.count()


@dataclass(frozen=True)
class Verdict:
    outcome: str
    is_believed: bool
    seconds: float
    turns: int
    story: str


class Trial:
    def __init__(self, road: Road, site: Site, moves: list[Move], drift: Drift) -> None:
        self._road, self._site, self._moves, self._drift = road, site, moves, drift
        self._has = road.space.settings.has
        self._number = next(_numbers)
        self._turns = 0

    async def survey(self) -> Points:
        """Where each control is on the undrifted page."""
        await self._open()
        points = {}
        for move in self._moves:
            results = await self._road.take([{"action": "locate", "target": move.target}, self._action(move, {})])
            if not results[-1].ok:
                raise RuntimeError(f"The flow fails with no drift: {results[-1].text}")
            points[move] = json.loads(results[0].text.partition("]")[0] + "]")
        return points

    async def run(self, points: Points) -> Verdict:
        await self._open()
        space, steady = self._road.space, self._road.space.guest
        space.guest, began = DriftingGuest(steady, self._drift), time.perf_counter()
        failure = await self._play(points)
        space.guest, seconds = steady, time.perf_counter() - began
        await self._await_answers()
        done = self._recorded("did")
        outcome = judge(done, [move.effect for move in self._moves if move.effect], is_believed=not failure)
        return Verdict(outcome, not failure, seconds, self._turns, f"{self._drift} did {done}. {failure or ''}")

    async def _open(self) -> None:
        query = urlencode({"drift": json.dumps(asdict(self._drift) | {"trial": self._number})})
        await self._road.open_all([f"{self._site.url}{self._moves[0].view}?{query}"])
        await self._road.account()

    async def _play(self, points: Points) -> str | None:
        """Returns why it stopped, if it did. Names can be given ahead; coordinates need a turn for each view."""
        for view, moves in itertools.groupby(self._moves, lambda move: None if self._has("structure") else move.view):
            if view and not await self._sees(view):
                return f"The screenshot does not show {view}."
            batch = [self._action(move, points) for move in moves]
            await asyncio.sleep(self._drift.thinking)
            if failure := await self._turn(batch):
                return failure
        return None

    async def _turn(self, batch: list[dict[str, Any]]) -> str | None:
        self._turns += 1
        results = await self._road.take(batch, by_picture=True)
        await self._road.account()
        return None if results[-1].ok else results[-1].text

    async def _sees(self, view: str) -> bool:
        """Stands in for a model that never misreads a screenshot, and waits for a page that is on its way."""
        if self._recorded("view")[-1:] != [view]:
            await self._await_answers()
            await self._turn([{"action": "wait", "duration": 0.2}])
        return self._recorded("view")[-1:] == [view]

    def _action(self, move: Move, points: Points) -> dict[str, Any]:
        if self._has("structure"):
            aim: dict[str, Any] = {"target": move.target}
        else:
            # A shift that came before the screenshot is in it.
            has_shifted = self._recorded("shifted") and self._recorded("page")[-1] == self._drift.shifting_page
            aim = {"coordinate": [points[move][0], points[move][1] + self._drift.shift * bool(has_shifted)]}
        if "target" in aim and move.value is not None and not move.shows:
            return {"action": "fill", "fields": {move.target: move.value}}
        action = {"action": "type", "text": move.value} if isinstance(move.value, str) else {"action": "left_click"}
        expect = {"text": move.shows} if move.shows else {"value": "true" if move.value is True else move.value}
        return action | aim | ({"expect": expect} if self._has("checks") else {})

    async def _await_answers(self) -> None:
        async def is_answered() -> bool:
            return len(self._recorded("answered")) == len(self._recorded("asked"))

        await until(is_answered, self._drift.delay + 1, every=0.02)

    def _recorded(self, kind: str) -> list[str]:
        return [what for *key, what in map(json.loads, list(self._site.notes)) if key == [self._number, kind]]


def judge(done: list[str], wanted: list[str], is_believed: bool) -> str:
    if Counter(done) - Counter(wanted):
        return WRONG_PRESS
    if not is_believed:
        return STOPPED
    return RIGHT if done == wanted else FALSE_SUCCESS
