"""Chat completions, as OpenRouter, Ollama, vLLM and llama.cpp serve them."""

import json
import re

from runner.models.prompt import Part, Prompt
from runner.models.turn import Json, Usage
from runner.models.view import ImageLimit
from runner.models.wires.base import CUT_SHORT, MALFORMED, Heard, Request, Wire, data_url, tokens, worded
from runner.models.wires.chat_calls import calls_in_text, mend, read_calls

FAMILIES = {
    r"qwen-?2[._]5|ui-?tars-1[._]5": "pixels28",
    r"qwen|ui-?tars|glm|gemini|gemma": "thousandths",
}
"""The first match wins; every other family counts in pixels."""
THOUGHTS = re.compile(r"<think>.*?(</think>|$)|^.*?</think>", re.S)


class Chat(Wire):
    has_computer = False
    path = "/chat/completions"

    @property
    def coordinates(self) -> str:
        return next((kind for ids, kind in FAMILIES.items() if re.search(ids, self.endpoint.name, re.I)), "pixels")

    @property
    def image_limit(self) -> ImageLimit:
        # An unknown server may shrink a large picture, so this stays near the size that models are trained on.
        return ImageLimit(1568, 1568)

    def body(self, request: Request) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Json = {"model": self.endpoint.name, "max_tokens": request.max_tokens or self.max_tokens}
        if request.tools:
            functions = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in request.tools]
            body["tools"] = [{"type": "function", "function": function} for function in functions]
        if self.endpoint.preset.effort:
            body["reasoning_effort"] = self.endpoint.preset.effort
        if request.tools and self.endpoint.label.startswith("openrouter/anthropic/"):
            body["cache_control"] = {"type": "ephemeral"}  # Claude caches only when asked
        return body | {"messages": system + request.messages}

    def tell(self, prompt: Prompt, said: list[Json]) -> list[Json]:
        messages: list[Json] = []
        rest: list[Part] = []
        for answer in prompt.answers:
            messages.append({"role": "tool", "tool_call_id": answer.call.id, "content": worded(answer)})
            if answer.images:  # a tool message may hold only text
                rest += [f"Pictures from call {answer.call.id}:", *answer.images]
        rest += prompt.parts + prompt.screen_parts
        return [*messages, {"role": "user", "content": _content(rest)}] if rest else messages

    def read(self, body: Json, request: Request) -> Heard:
        choice = body["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        if message.get("refusal") or finish == "content_filter":
            raise self.declined(message.get("refusal") or "a content filter")
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        text, written = calls_in_text(THOUGHTS.sub("", content))
        taken = {earlier.get("tool_call_id") for earlier in request.messages}
        calls = read_calls(message.get("tool_calls") or written or [], taken)
        calls = [mend(call, request.tools) for call in calls]
        said: Json = {"role": "assistant", "content": text}
        if calls:
            # Servers parse what is sent back, so it must be valid even if it did not come so.
            said["tool_calls"] = [
                {"id": c.id, "type": "function", "function": {"name": c.tool, "arguments": json.dumps(c.arguments)}}
                for c in calls
            ]
        said |= {key: message[key] for key in ("reasoning_details", "reasoning_content") if message.get(key)}
        counts = body.get("usage") or {}
        usage = Usage(
            tokens(counts, "prompt_tokens"),
            tokens(counts, "prompt_tokens_details", "cached_tokens"),
            tokens(counts, "prompt_tokens_details", "cache_write_tokens"),
            tokens(counts, "completion_tokens"),
        )
        retry = CUT_SHORT if finish in ("length", "error") else MALFORMED if written is None and not calls else None
        billed = counts.get("cost") if isinstance(counts.get("cost"), int | float) else None
        return Heard([said], text, calls, usage, retry, billed)


def _content(parts: list[Part]) -> str | list[Json]:
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) == len(parts):
        return "\n\n".join(texts)  # a text-only server may not take a list
    return [
        {"type": "text", "text": part + "\n"}  # chat templates join parts with nothing between
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": data_url(part)}}
        for part in parts
    ]
