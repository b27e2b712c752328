"""What passes between the agent and a model, whoever the vendor is."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

DESKTOP = "desktop"
"""Hotdesk's own tool, whose arguments are `{"actions": [...]}`. A call of a vendor's computer tool arrives as one."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Json


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    arguments: Json
    problem: str | None = None
    """Why the call cannot be run at all, such as broken JSON. It is answered as failed."""
    safety_check: str | None = None
    """The vendor's question for a person, who must agree before the call runs."""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    """Includes the tokens read from and written to the cache."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Reply:
    text: str
    calls: list[Call]
    usage: Usage
    cost_usd: float | None
    retry: str | None = None
    """Set when the reply was cut short or malformed: it has no calls, and this is what to tell the model."""


@dataclass(frozen=True)
class Answer:
    """What came of one call."""

    call: Call
    text: str
    images: list[bytes] = field(default_factory=list)
    """JPEG pictures that the call asked for with `screenshot` or `zoom`."""
    failed: bool = False
    skipped: bool = False
    """It did not run, because an earlier call of the turn failed."""
    confirmed: bool = False
    """A person agreed to its safety check."""


@dataclass(frozen=True)
class View:
    """How a model sees a screen."""

    image: tuple[int, int]
    """The size that screenshots must have."""
    space: tuple[int, int]
    """What its coordinates count up to: the image size, or 1000 by 1000."""
