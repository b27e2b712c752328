"""The fake Gemini generateContent API."""

import json
import re
import warnings

from tests.support.vendor_dialect import CutShort, Dialect, Picture, new_id

NAMES = {"left_click": "click", "mouse_move": "move", "screenshot": "take_screenshot"}
FIELDS = {"scroll_direction": "direction", "scroll_amount": "magnitude_in_wheel_clicks", "duration": "seconds"}


def native(name, arguments):
    """One of Anthropic's actions as Gemini would write it. Anything else is taken to be Gemini's already."""
    args = {FIELDS.get(key, key): value for key, value in arguments.items()}
    if name == "left_click_drag":
        points = [*args.pop("start_coordinate"), *args.pop("coordinate")]
        return "drag_and_drop", args | dict(zip(("start_x", "start_y", "end_x", "end_y"), points, strict=True))
    if name == "key":
        keys = args.pop("text").split("+")
        return ("hotkey", args | {"keys": keys}) if len(keys) > 1 else ("press_key", args | {"key": keys[0]})
    point = dict(zip("xy", args.pop("coordinate", []), strict=False))
    return NAMES.get(name, name), args | point


def of_kind(kind, message):
    return [part[kind] for part in message["parts"] if kind in part]


class Gemini(Dialect):
    model = "gemini-3.8-flash"
    variables = ("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL")
    max_bytes = 20_000_000

    def messages(self, body):
        return body["contents"]

    def is_models(self, message):
        return message["role"] == "model"

    def system(self, body):
        return "\n".join(self.leaves(body.get("systemInstruction", {})))

    def declared(self, body):
        return [each["name"] for tool in body.get("tools", []) for each in tool.get("functionDeclarations", [])]

    def leaves(self, message):
        for part in message.get("parts", []):
            if "functionResponse" in part:
                yield from (text for text in part["functionResponse"]["response"].values() if isinstance(text, str))
                yield from self.leaves(part["functionResponse"])
            elif "text" in part:
                yield part["text"]
            elif "inlineData" in part:
                yield Picture(part["inlineData"]["data"], part["inlineData"]["mimeType"])

    def check_types(self, body, messages):
        from google.genai import types

        assert set(body) <= {"contents", "systemInstruction", "tools", "generationConfig"}
        typed = [
            (types.GenerationConfig, body["generationConfig"]),
            *((types.Tool, tool) for tool in body.get("tools", [])),
            *((types.Content, content) for content in [body.get("systemInstruction", {}), *messages]),
        ]
        with warnings.catch_warnings(action="error", category=UserWarning):  # a bad enum only warns
            for sdk_type, value in typed:
                sdk_type.model_validate_json(json.dumps(value))

    def check_rules(self, seen):
        assert re.fullmatch(r"/v1beta/models/[^/]+:generateContent", seen.path)
        assert seen.headers["x-goog-api-key"]
        calls = []
        for index, message in enumerate(seen.messages):
            assert message["role"] == ("user", "model")[index % 2], "the roles do not take turns"
            assert message["parts"], "an empty turn"
            for call, response in zip(calls, of_kind("functionResponse", message), strict=True):
                assert (call.get("id"), call["name"]) == (response.get("id"), response["name"])
                assert ("safety_decision" in call["args"]) == ("safety_acknowledgement" in response["response"])
            calls = of_kind("functionCall", message)
            if calls:
                first = next(part for part in message["parts"] if "functionCall" in part)
                assert first.get("thoughtSignature") == seen.digests[index], "a thought signature is out of its place"

    def reply(self, seen, turn, usage):
        parts = [{"text": p} if isinstance(p, str) else {"functionCall": self._call(seen.body, *p)} for p in turn]
        for signed in ([part for part in parts if "functionCall" in part] or parts)[:1]:
            signed["thoughtSignature"] = seen.digests[-1]
        finish = "MAX_TOKENS" if isinstance(turn, CutShort) else "STOP"
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
            "usageMetadata": {
                "promptTokenCount": usage.input,
                "cachedContentTokenCount": usage.cached,
                "candidatesTokenCount": usage.output - 20,
                "thoughtsTokenCount": 20,
            },
        }

    def _call(self, body, name, arguments):
        args = dict(arguments)
        safety = args.pop("safety", None)
        if name not in self.declared(body):
            has_computer = any("computerUse" in tool for tool in body["tools"])
            name, args = native(name, args) if has_computer else ("desktop", {"actions": [{"action": name, **args}]})
        if safety:
            args["safety_decision"] = {"decision": "require_confirmation", "explanation": safety}
        return {"id": new_id("call"), "name": name, "args": args}
