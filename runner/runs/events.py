"""The lines of `events.jsonl`. Progress, the report, the audit and recipes are all views of these."""

import time
from typing import Annotated, Any, Literal

from pydantic import Field

from runner.runs.result import Claimed, Status
from runner.settings import Strict


class Timed(Strict):
    time: float = Field(default_factory=time.time)


class Started(Timed):
    kind: Literal["started"] = "started"
    version: Literal[1] = 1


class Notice(Timed):
    """Something for the user to know: a wait for the provider, a model with no price."""

    kind: Literal["notice"] = "notice"
    text: str


class Turn(Timed):
    """One model request, answered."""

    kind: Literal["turn"] = "turn"
    text: str
    usage: dict[str, int]
    cost_usd: float | None
    seconds: float


class Control(Strict):
    """What was under the pointer, or had the keyboard."""

    role: str
    name: str
    window: str = ""
    box: tuple[int, int, int, int] | None = None
    target: str | None = None
    """Words that name this control and no other, if there are any: what a recipe aims by."""


class Intent(Timed):
    """Written before an action touches the desktop, so that a killed run still shows what it was about to do."""

    kind: Literal["intent"] = "intent"
    step: int
    action: dict[str, Any]
    """In screen pixels."""
    summary: str
    """The action in a few plain words, such as `click button "Save"`."""
    point: tuple[int, int] | None = None
    control: Control | None = None


class Outcome(Timed):
    """Follows the intent of the same step."""

    kind: Literal["outcome"] = "outcome"
    step: int
    ok: bool
    text: str
    """What the action reported, or why it failed."""
    expectation: Literal["met", "unmet", "unknown"] | None = None
    window: str = ""
    address: str | None = None
    """The front window's title and web address afterwards."""
    changed: bool = True
    screen: str | None = None
    """A JPEG of the screen afterwards, relative to the run folder."""
    seconds: float


class Connection(Timed):
    kind: Literal["connection"] = "connection"
    host: str
    port: int
    allowed: bool
    reason: str = ""
    flag: str | None = None
    """The option that would allow a refused connection, if one would."""


class Plan(Timed):
    """The agent's sub-goals and notes, in place of any earlier ones."""

    kind: Literal["plan"] = "plan"
    text: str


class Check(Timed):
    """The runner's test of a claim to have finished."""

    kind: Literal["check"] = "check"
    ok: bool
    text: str


class Message(Timed):
    """Words from the user, or the agent's answer while its desktop is kept."""

    kind: Literal["message"] = "message"
    sender: Literal["agent", "user"]
    text: str


class Question(Timed):
    """Waits for a person, until the decision with its id."""

    kind: Literal["question"] = "question"
    id: int
    topic: Literal["approval", "site", "question"]
    """The last is answered in words, and the others with yes or no."""
    text: str
    screen: str | None = None
    point: tuple[int, int] | None = None
    flag: str | None = None
    """The option that would have granted it beforehand."""


class Decision(Timed):
    kind: Literal["decision"] = "decision"
    question: int | None
    """None where nobody had to be asked; `text` then says what it was about."""
    approved: bool
    by: Literal["user", "flag", "policy", "nobody"]
    text: str = ""


class Steered(Timed):
    kind: Literal["steered"] = "steered"
    what: Literal["paused", "resumed", "taken_over", "handed_back"]


class Ended(Timed):
    kind: Literal["ended"] = "ended"
    status: Status
    reason: str
    answer: Any = None
    claim: Claimed | None = None


Event = Annotated[
    Started
    | Notice
    | Turn
    | Intent
    | Outcome
    | Connection
    | Plan
    | Check
    | Message
    | Question
    | Decision
    | Steered
    | Ended,
    Field(discriminator="kind"),
]
