"""Gemini's generateContent with its desktop tool."""

from dataclasses import replace
from urllib.parse import quote

from runner.models.faults import HistoryRefused
from runner.models.prompt import Part, Prompt
from runner.models.turn import Answer, Call, Json, Usage
from runner.models.wires.actions import desktop_call, from_gemini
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

REFUSALS = ("SAFETY", "IMAGE_SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII")
RETRIES = {"STOP": None, "MALFORMED_FUNCTION_CALL": MALFORMED, "UNEXPECTED_TOOL_CALL": MALFORMED}


class Gemini(Wire):
    coordinates = "thousandths"

    @property
    def has_computer(self) -> bool:
        # Earlier models know only a browser.
        return version("gemini-", self.endpoint.name) >= (3, 5)

    @property
    def path(self) -> str:
        return f"/v1beta/models/{quote(self.endpoint.name.removeprefix('models/'), safe='')}:generateContent"

    @property
    def headers(self) -> dict[str, str]:
        return {"x-goog-api-key": self.endpoint.key} if self.endpoint.key else {}

    def body(self, request: Request) -> Json:
        config: Json = {"maxOutputTokens": self.max_tokens}
        if self.endpoint.preset.effort:
            config["thinkingConfig"] = {"thinkingLevel": self.endpoint.preset.effort.upper()}
        body: Json = {"generationConfig": config}
        if request.system:
            body["systemInstruction"] = {"parts": _parts([request.system])}
        if request.tools:
            own = [
                {"name": t.name, "description": t.description, "parametersJsonSchema": t.schema} for t in request.tools
            ]
            computer = [{"computerUse": {"environment": "ENVIRONMENT_DESKTOP"}}] if request.computer else []
            body["tools"] = [*computer, {"functionDeclarations": own}]
        return body | {"contents": request.messages}

    def tell(self, prompt: Prompt, said: list[Json]) -> list[Json]:
        calls = _function_calls([part for message in said for part in message["parts"]])
        responses = [_response(answer, calls[answer.call.id]) for answer in prompt.answers]
        rest = prompt.parts + prompt.screen_parts
        if responses and prompt.screen and prompt.screen_parts:
            rest = prompt.parts
            responses[-1].setdefault("parts", []).extend(_parts([prompt.screen]))
        return [{"role": "user", "parts": [*({"functionResponse": each} for each in responses), *_parts(rest)]}]

    def say(self, text: str) -> Json:
        return {"role": "model", "parts": _parts([text])}

    def read(self, body: Json, request: Request) -> Heard:
        if blocked := (body.get("promptFeedback") or {}).get("blockReason"):
            raise self.declined(blocked)
        counts = body["usageMetadata"] if "candidates" not in body else body.get("usageMetadata")
        candidate = (body.get("candidates") or [{}])[0]
        finish = candidate.get("finishReason", "STOP")
        if finish in REFUSALS:
            raise self.declined(candidate.get("finishMessage") or finish)
        if finish == "MISSING_THOUGHT_SIGNATURE":
            raise HistoryRefused(f"{self.endpoint.label} misses a thought signature in the request.")
        parts = (candidate.get("content") or {}).get("parts") or []
        own = {tool.name for tool in request.tools}
        return Heard(
            said=[{"role": "model", "parts": parts}],
            text="\n".join(part["text"] for part in parts if part.get("text") and not part.get("thought")),
            calls=[_call(call_id, call, own) for call_id, call in _function_calls(parts).items()],
            usage=Usage(
                input_tokens=tokens(counts, "promptTokenCount"),
                cache_read_tokens=tokens(counts, "cachedContentTokenCount"),
                output_tokens=tokens(counts, "candidatesTokenCount") + tokens(counts, "thoughtsTokenCount"),
            ),
            retry=RETRIES.get(finish, CUT_SHORT),
        )


def _function_calls(parts: list[Json]) -> dict[str, Json]:
    """By id, which some models leave out."""
    calls = [part["functionCall"] for part in parts if "functionCall" in part]
    return {call.get("id") or f"call_{index}": call for index, call in enumerate(calls)}


def _call(call_id: str, raw: Json, own: set[str]) -> Call:
    arguments = dict(raw.get("args") or {})
    safety = arguments.pop("safety_decision", None)
    is_own = raw["name"] in own
    call = function_call(call_id, raw["name"], arguments) if is_own else desktop_call(call_id, [raw], from_gemini)
    if not safety:
        return call
    safety = safety if isinstance(safety, dict) else {}
    reason = safety.get("explanation") or "The provider gave no reason."
    if safety.get("decision") == "require_confirmation":
        return replace(call, safety_check=reason)
    return replace(call, problem=f"The provider's safety check did not pass this action. {reason}")


def _response(answer: Answer, call: Json) -> Json:
    outcome: Json = {"error" if answer.failed or answer.skipped else "output": answer.text}
    if "safety_decision" in (call.get("args") or {}):
        outcome["safety_acknowledgement"] = answer.confirmed
    response = {key: call[key] for key in ("id", "name") if call.get(key)} | {"response": outcome}
    return response | {"parts": _parts([*answer.images])} if answer.images else response


def _parts(parts: list[Part]) -> list[Json]:
    return [
        {"text": part} if isinstance(part, str) else {"inlineData": {"mimeType": JPEG, "data": encoded(part)}}
        for part in parts
    ]
