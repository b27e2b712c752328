"""What a seed decides for each task of a soak: its job, its fault, and the moment of the fault."""

import random
from dataclasses import dataclass
from typing import Any

from tests.support.agent import desktop, finish, shell
from tests.support.driving import action, key, opened, typed
from tests.support.vendor import WIRES, CutShort, Fault

EARLY = "early.txt"
LIMITS = {"HOTDESK_MAX_SHARED_MB": "4", "HOTDESK_MAX_SHARED_FILES": "40"}
STARTING, FINISHING = -1, 2
"""A fault follows the start of the process, or the request for a turn: 0 writes EARLY, 1 the result, 2 finishes."""

SIGNALS = ("SIGKILL", "SIGTERM", "SIGINT")
KILLS = ("application", "display", "guest", "desktop container", "shell container")
ENDINGS = {
    "none": {"succeeded"},
    "no work": {"failed"},
    "application": {"error"},
    "display": {"error"},
    "guest": {"error"},
    "desktop container": {"error"},
    # It is replaced, and only a command that it was running is lost.
    "shell container": {"succeeded", "failed"},
    "SIGKILL": {"error"},
    "SIGTERM": {"stopped"},
    "SIGINT": {"stopped"},
    "too many bytes": {"failed"},
    "too many files": {"failed"},
    "garbage": {"error"},
    "outage": {"error"},
    "hiccups": {"succeeded"},
    "cut short": {"succeeded"},
    "malformed actions": {"succeeded"},
}
"""Each fault, and the statuses that are true of a run that it strikes before the model has finished."""

_AT_ONCE = {"retry-after": 0}
_SPOILT_TURNS = {
    "too many bytes": [
        [shell("head -c 5M /dev/zero > big")],
        [shell("cat /dev/zero > big")],
        [shell("for n in $(seq 99); do head -c 1M /dev/zero > big$n; done; sleep 20")],
    ],
    "too many files": [[shell("touch many{1..50}")], [shell("touch many{1..3000}; sleep 20")]],
    "garbage": [
        Fault(200, body=body)
        for body in ("<html>Sign in", "", "[]", '{"content": [1], "output": 1, "candidates": 1}', "[" * 100_000)
    ],
    "outage": [Fault(500, headers=_AT_ONCE), Fault(503, headers=_AT_ONCE, body="[" * 100_000)],
    "hiccups": [
        Fault(drop=True),
        Fault(500, headers=_AT_ONCE),
        Fault(429, headers=_AT_ONCE),
        Fault(200, body='{"id": "', headers={"content-length": 500, "connection": "close"}),
    ],
    "cut short": [CutShort(["I will"]), CutShort([shell(f"rm {EARLY}")])],
    "malformed actions": [
        [desktop(action("teleport"))],
        [desktop(action("left_click", coordinate=[-5, "x"]))],
        [desktop(action("type", text={"a": None}))],
        [desktop(None, 7, [])],
        [["desktop", {"actions": "[{"}]],
        [["desktop", {"actions": "[" * 100_000}]],
        [["shell", {}]],
        [["finish", {"outcome": "\ud83d"}]],
    ],
}
_JOBS = {"shell": 12, "editor": 6, "calc": 1, "firefox": 1}
"""By weight. The large applications are rare because they are slow."""


@dataclass(frozen=True)
class Plan:
    number: int
    fault: str
    job: str
    wire: str
    turn: int
    delay: float
    spoilt: tuple[Any, ...]
    """Replies that come in place of that turn, before it is played after all."""
    has_expect: bool
    token: str
    """What the task's files must hold."""

    @property
    def result(self) -> str:
        return "result.csv" if self.job == "calc" else "result.txt"

    def turns(self) -> list[list[Any]]:
        """The model claims success whatever it was told, so only the runner's own checks stand in its way."""
        write = shell(f"echo {self.token} > {self.result}")
        cell = action("write_cells", start="A1", rows=[[self.token]])
        work = {
            "shell": [desktop(action("mouse_move", coordinate=[400, 300])), write],
            "editor": [shell(f"touch {self.result}"), desktop(opened(self.result), typed(self.token), key("ctrl+s"))],
            "calc": [desktop(opened("calc"), cell, action("save_as", file=self.result))],
            "firefox": [desktop(opened("firefox")), write],
        }[self.job]
        idle = [desktop(action("screenshot"))]
        return [[shell(f"echo {self.token} > {EARLY}")], idle if self.fault == "no work" else work, [finish()]]


def plan(seed: int, number: int) -> Plan:
    # Dealt like cards, so that even a short soak has every fault.
    deck = [*ENDINGS, "none", "none", *SIGNALS]
    random.Random(f"{seed} deck {number // len(deck)}").shuffle(deck)
    fault, chance = deck[number % len(deck)], random.Random(f"{seed} task {number}")
    jobs = {job: weight for job, weight in _JOBS.items() if job != "shell" or fault != "application"}
    turn = chance.choice([STARTING, 0, 1, 1, FINISHING] if fault in SIGNALS + KILLS else [0, 1, FINISHING])
    spoilt = chance.sample(_SPOILT_TURNS[fault], 2) if fault in _SPOILT_TURNS else []
    return Plan(
        number=number,
        fault=fault,
        job=chance.choices(list(jobs), list(jobs.values()))[0],
        wire=chance.choice(list(WIRES)),
        turn=turn,
        delay=round(chance.uniform(0, 1.5 if turn == STARTING else 0.3), 3),
        spoilt=tuple(spoilt[:1] * 50 if fault == "outage" else spoilt[:1] if "too many" in fault else spoilt),
        has_expect=chance.random() < 0.5,
        token=f"t{chance.getrandbits(32):x}",
    )
