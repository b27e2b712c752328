"""What goes wrong in one trial of the drift experiment, drawn from a seed so that each configuration meets the same."""

import cmath
import math
import random
from dataclasses import dataclass
from typing import Any

from runner.desktop.guest import Guest
from scripts.benchmarks.habits_flows import Move

KINDS = ("none", "pointer off", "layout shift", "slow page", "dropped input")
_INPUT = ("pointer.click", "keyboard.type")


@dataclass(frozen=True)
class Drift:
    seed: str = ""
    offset: float = 0
    is_offset_steady: bool = False
    shift: int = 0
    shifting_page: str = ""
    shift_after: float = 0
    thinking: float = 0
    """Seconds between a screenshot and the actions that go by it."""
    slow_press: str | None = None
    delay: float = 0
    is_server_slow: bool = False
    """Otherwise the page waits on a timer, of which nothing shows."""
    dropped: int | None = None
    """Which click or piece of typing, counted from 0."""


def draw(kind: str, moves: list[Move], seed: str) -> Drift:
    dice = random.Random(seed)
    match kind:
        case "pointer off":
            return Drift(seed, offset=dice.uniform(2, 20), is_offset_steady=dice.random() < 0.5)
        case "layout shift":
            page = dice.choice([move.view for move in moves if move.view.startswith("/")])
            after, thinking = dice.uniform(0.1, 1.5), dice.uniform(0, 0.6)
            return Drift(seed, shift=dice.randint(8, 60), shifting_page=page, shift_after=after, thinking=thinking)
        case "slow page":
            press = dice.choice([move.effect for move in moves if move.shows])
            delay = math.exp(dice.uniform(math.log(0.1), math.log(4)))
            return Drift(seed, slow_press=press, delay=delay, is_server_slow=dice.random() < 0.5)
        case "dropped input":
            return Drift(seed, dropped=dice.randrange(sum(map(_inputs_in, moves))))
    return Drift(seed)


def _inputs_in(move: Move) -> int:
    """A click, and then any text, and then any Enter."""
    return 2 + move.value.count("\n") if isinstance(move.value, str) else 1


class DriftingGuest(Guest):
    """Spoils input on its way to the desktop, and says that all went well."""

    def __init__(self, guest: Guest, drift: Drift) -> None:
        vars(self).update(vars(guest))
        self._drift, self._dice, self._inputs = drift, random.Random(f"{drift.seed} input"), 0
        self._angle = self._dice.uniform(0, math.tau)

    async def do(self, method: str, /, **arguments: Any) -> None:
        drift, dice = self._drift, self._dice
        if method == "pointer.move":
            miss = cmath.rect(drift.offset, self._angle if drift.is_offset_steady else dice.uniform(0, math.tau))
            x, y = arguments["point"]
            arguments["point"] = max(0, round(x + miss.real)), max(0, round(y + miss.imag))
        self._inputs += method in _INPUT
        if method in _INPUT and self._inputs - 1 == drift.dropped:
            if method == "pointer.click":
                return
            text = arguments["text"]
            start, end = sorted(dice.sample(range(len(text) + 1), 2))
            arguments["text"] = text[:start] + text[end:]
        await super().do(method, **arguments)
