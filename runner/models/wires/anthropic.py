"""Anthropic's Messages API, with the computer toolset or the single tool that came before it."""

from dataclasses import replace

from runner.models.faults import TooLarge
from runner.models.prompt import Part, Prompt, parts_of
from runner.models.turn import DESKTOP, Answer, Call, Json, Usage
from runner.models.view import ImageLimit
from runner.models.wires.base import (
    CUT_SHORT,
    JPEG,
    MALFORMED,
    Heard,
    Request,
    Wire,
    encoded,
    function_call,
    tokens,
    version,
)

TOOLSET = "computer_toolset_20260801"
BETAS = {"computer_20251124": "computer-use-2025-11-24", "computer_20250124": "computer-use-2025-01-24"}
NOT_EXECUTED = "Not executed: an earlier computer action in this turn failed."
"""The API prescribes these words."""
CACHE = {"cache_control": {"type": "ephemeral"}}
RETRIES = {
    "max_tokens": CUT_SHORT,
    "pause_turn": CUT_SHORT,
    "server_timeout": CUT_SHORT,
    "schema_enforcement_failed": MALFORMED,
}


class Anthropic(Wire):
    has_computer = True
    path = "/v1/messages"

    @property
    def _version(self) -> tuple[int, int]:
        return version(r"claude-(?:[a-z]+-)?", self.endpoint.name)

    @property
    def _tool_type(self) -> str:
        if self._version >= (4, 8):
            return TOOLSET
        return (
            "computer_20251124" if self._version >= (4, 6) or "opus-4-5" in self.endpoint.name else "computer_20250124"
        )

    @property
    def image_limit(self) -> ImageLimit:
        return ImageLimit() if self._version >= (4, 7) else ImageLimit(1568, 1568)

    @property
    def headers(self) -> dict[str, str]:
        headers = {"x-api-key": self.endpoint.key, "anthropic-beta": BETAS.get(self._tool_type)}
        return {"anthropic-version": "2026-10-21"} | {name: value for name, value in headers.items() if value}

    def body(self, request: Request) -> Json:
        body: Json = {"model": self.endpoint.name, "max_tokens": request.max_tokens or self.max_tokens}
        if request.system:
            body["system"] = [{"type": "text", "text": request.system, **CACHE}]
        if request.tools:
            own = [{"name": t.name, "description": t.description, "input_schema": t.schema} for t in request.tools]
            body["tools"] = [self._computer_tool(), *own] if request.computer else own
        if self.endpoint.preset.effort:
            body["output_config"] = {"effort": self.endpoint.preset.effort}
        return body | {"messages": _marked(request.messages) if request.tools else request.messages}

    def _computer_tool(self) -> Json:
        if self._tool_type == TOOLSET:
            return {"type": TOOLSET}
        width, height = self.view.image
        tool = {"type": self._tool_type, "name": "computer", "display_width_px": width, "display_height_px": height}
        return tool | {"enable_zoom": True} if self._tool_type == "computer_20251124" else tool

    def tell(self, prompt: Prompt, said: list[Json]) -> list[Json]:
        uses = {block.get("id"): block for message in said for block in message["content"]}
        results = [_result(answer, uses[answer.call.id]) for answer in prompt.answers]
        # An error result may hold only text.
        rest: list[Part] = [image for answer in prompt.answers if _is_error(answer) for image in answer.images]
        rest += prompt.parts
        if results and not _is_error(prompt.answers[-1]):
            # Inside a result, the screen does not count as a new turn of the user's, which would end the thinking.
            results[-1]["content"] += _blocks(prompt.screen_parts)
        else:
            rest += prompt.screen_parts
        return [{"role": "user", "content": results + _blocks(rest)}]

    def say(self, text: str) -> Json:
        return {"role": "assistant", "content": _blocks([text])}

    def read(self, body: Json, request: Request) -> Heard:
        stop = body.get("stop_reason") or ""
        if stop == "refusal":
            details = body.get("stop_details") or {}
            raise self.declined(details.get("explanation") or details.get("category") or "")
        if stop == "model_context_window_exceeded":
            raise TooLarge(f"Even one turn fills the context of {self.endpoint.label}; choose a larger model.")
        # The API can write an empty text block, but refuses to read one.
        content = [block for block in body["content"] if block["type"] != "text" or block["text"].strip()]
        counts = body.get("usage")
        read, written = tokens(counts, "cache_read_input_tokens"), tokens(counts, "cache_creation_input_tokens")
        return Heard(
            said=[{"role": "assistant", "content": content}],
            text="\n".join(block["text"] for block in content if block["type"] == "text"),
            calls=[_call(block) for block in content if block["type"] == "tool_use"],
            usage=Usage(
                tokens(counts, "input_tokens") + read + written, read, written, tokens(counts, "output_tokens")
            ),
            retry=RETRIES.get(stop),
        )


def _is_native(use: Json) -> bool:
    return "computer" in (use.get("toolset_name"), use["name"])


def _is_error(answer: Answer) -> bool:
    return answer.failed or answer.skipped


def _call(use: Json) -> Call:
    call = function_call(use["id"], use["name"], use.get("input"))
    if not _is_native(use):
        return call
    action = call.arguments | {"action": use["name"]} if use.get("toolset_name") else call.arguments
    problem = call.problem or (None if "action" in action else "The call lacks `action`.")
    return replace(call, tool=DESKTOP, arguments={"actions": [action]}, problem=problem)


def _result(answer: Answer, use: Json) -> Json:
    result: Json = {"type": "tool_result", "tool_use_id": use["id"]}
    if use.get("toolset_name"):
        result["toolset_name"] = use["toolset_name"]
    if _is_error(answer):
        return result | {
            "is_error": True,
            "content": NOT_EXECUTED if answer.skipped and _is_native(use) else answer.text,
        }
    return result | {"content": _blocks(parts_of(answer))}


def _blocks(parts: list[Part]) -> list[Json]:
    return [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image", "source": {"type": "base64", "media_type": JPEG, "data": encoded(part)}}
        for part in parts
    ]


def _marked(messages: list[Json]) -> list[Json]:
    """Cache markers on the last turns. One looks back only 20 blocks, so the turn before needs its own."""
    marked = list(messages)
    for index in [index for index, message in enumerate(messages) if message["role"] == "user"][-3:]:
        *blocks, last = messages[index]["content"]
        marked[index] = {"role": "user", "content": [*blocks, last | CACHE]}
    return marked
