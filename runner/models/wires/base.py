"""What a vendor's format must provide, and the pieces that the formats share."""

import re
from abc import ABC, abstractmethod
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any

from runner.errors import TaskFailed
from runner.models.endpoint import Endpoint
from runner.models.prompt import Prompt
from runner.models.turn import Answer, Call, Json, Tool, Usage
from runner.models.view import ImageLimit, fit
from runner.wire.nesting import parse_shallow

JPEG = "image/jpeg"
CUT_SHORT = "Your reply was cut short, so nothing in it was run. Reply again, with less in one turn."
MALFORMED = "Your tool call was malformed, so nothing was run. Call the tool again, with valid JSON arguments."


@dataclass(frozen=True)
class Request:
    messages: list[Json]
    system: str = ""
    tools: list[Tool] = field(default_factory=list)
    computer: bool = False
    """Whether to declare the vendor's own computer tool."""
    max_tokens: int | None = None


@dataclass(frozen=True)
class Heard:
    said: list[Json]
    """The model's turn, in the form in which it goes back."""
    text: str
    calls: list[Call]
    usage: Usage
    retry: str | None = None
    billed: float | None = None


class Wire(ABC):
    """Translates both ways, and holds nothing of a conversation."""

    def __init__(self, endpoint: Endpoint, screen: tuple[int, int]) -> None:
        self.endpoint = endpoint
        preset = endpoint.preset
        self.view = fit(screen, self.image_limit, preset.coordinates or self.coordinates)
        self.context_tokens = preset.context_tokens or (32_768 if endpoint.self_hosted else 128_000)
        self.max_tokens = preset.max_tokens or min(self.context_tokens // 8, 16_000)

    @property
    def image_limit(self) -> ImageLimit:
        return ImageLimit()

    @property
    def coordinates(self) -> str:
        return "pixels"

    @property
    def headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.endpoint.key}"} if self.endpoint.key else {}

    @property
    @abstractmethod
    def has_computer(self) -> bool:
        """Whether the model has a computer tool of its vendor's that this wire speaks."""

    @property
    @abstractmethod
    def path(self) -> str: ...

    @abstractmethod
    def body(self, request: Request) -> Json: ...

    @abstractmethod
    def tell(self, prompt: Prompt, said: list[Json]) -> list[Json]:
        """The messages for `prompt`, whose answers are to the calls in `said`."""

    @abstractmethod
    def read(self, body: Json, request: Request) -> Heard: ...

    def can_tell(self, prompt: Prompt, said: list[Json]) -> bool:
        """False if the format has no way to give these answers."""
        return True

    def say(self, text: str) -> Json:
        """A turn of the model's that holds only `text`."""
        return {"role": "assistant", "content": text}

    def declined(self, reason: str) -> TaskFailed:
        return TaskFailed(f"{self.endpoint.label} declined to go on ({self.endpoint.fit_to_show(reason)}).")


def version(pattern: str, name: str) -> tuple[int, int]:
    """The version after `pattern` in a model's id. An id without one is taken to be newer than any."""
    found = re.search(pattern + r"(\d{1,2})(?:[.-](\d{1,2}))?(?!\d)", name)
    return (int(found[1]), int(found[2] or 0)) if found else (99, 0)


def worded(answer: Answer) -> str:
    """For a format that has no flag for a failure."""
    return f"Error: {answer.text}" if answer.failed else answer.text


def encoded(picture: bytes) -> str:
    return b64encode(picture).decode()


def data_url(picture: bytes) -> str:
    return f"data:{JPEG};base64,{encoded(picture)}"


def tokens(counts: Json | None, *path: str) -> int:
    """A count from a usage object, any part of which may be missing or null."""
    found: Any = counts
    for key in path:
        found = (found or {}).get(key)
    return int(found or 0)


def function_call(call_id: str, name: str, arguments: Any) -> Call:
    """`arguments` is an object, or one written as JSON."""
    if isinstance(arguments, str):
        try:
            arguments = parse_shallow(arguments.strip() or "{}", strict=False)
        except ValueError as error:
            return Call(call_id, name, {}, problem=f"The arguments are not valid JSON: {error}.")
    if not isinstance(arguments, dict | None):
        return Call(call_id, name, {}, problem="The arguments must be a JSON object.")
    return Call(call_id, name, arguments or {})
