"""The fake OpenAI Responses API."""

import json

from tests.support.vendor_dialect import WHEEL, CutShort, Dialect, Picture, conforms, new_id, split

BUTTONS = {"left_click": "left", "right_click": "right", "middle_click": "wheel"}
OUTPUTS = {"computer_call": "computer_call_output", "function_call": "function_call_output"}


def native(name, arguments):
    """One of Anthropic's actions as OpenAI would write it. Anything else is taken to be OpenAI's already."""
    point = dict(zip("xy", arguments.get("coordinate", []), strict=False))
    if name in BUTTONS:
        return {"type": "click", "button": BUTTONS[name], **point, "keys": None}
    if name == "key":
        return {"type": "keypress", "keys": arguments["text"].upper().split("+")}
    if name == "left_click_drag":
        return {"type": "drag", "path": [dict(zip("xy", arguments["start_coordinate"], strict=True)), point]}
    if "scroll_direction" in arguments:
        x, y = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}[arguments["scroll_direction"]]
        pixels = arguments["scroll_amount"] * WHEEL
        return {"type": "scroll", **point, "scroll_x": x * pixels, "scroll_y": y * pixels}
    return {"type": "move" if name == "mouse_move" else name, **({} if name == "wait" else point or arguments)}


def as_typed(item):
    """Evens out where the SDK differs from the real API. Actions are left out: a script may spoil them on purpose."""
    if item.get("type") == "computer_call":
        return {"pending_safety_checks": []} | {key: value for key, value in item.items() if key != "actions"}
    if item.get("type") == "computer_call_output":
        return item | {"output": {key: value for key, value in item["output"].items() if key != "detail"}}
    return item


class OpenAI(Dialect):
    model = "gpt-6.2-sol"
    prefix = "/v1"
    variables = ("OPENAI_API_KEY", "OPENAI_BASE_URL")

    def messages(self, body):
        return body["input"]

    def is_models(self, item):
        return item.get("role") == "assistant" or ("id" in item and item["type"] in ("reasoning", *OUTPUTS))

    def system(self, body):
        return body.get("instructions", "")

    def declared(self, body):
        return [tool["name"] for tool in body.get("tools", []) if tool["type"] == "function"]

    def leaves(self, item):
        content = item.get("content") or item.get("output") or []
        for part in content if isinstance(content, list) else [content]:
            yield (
                part
                if isinstance(part, str)
                else part["text"]
                if "text" in part
                else Picture.from_url(part["image_url"])
            )

    def check_types(self, body, items):
        from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

        conforms(ResponseCreateParamsNonStreaming, body | {"input": [*map(as_typed, items)]})

    def check_rules(self, seen):
        assert seen.path == "/v1/responses"
        assert seen.headers["authorization"].startswith("Bearer ")
        assert seen.body["store"] is False
        if {"type": "computer"} in seen.body.get("tools", []):
            leaves = [leaf for item in seen.messages if "role" in item for leaf in self.leaves(item)]
            assert sum(isinstance(leaf, Picture) for leaf in leaves) <= 1, "multiple image inputs"
        waiting, reasoned = {}, False
        for index, item in enumerate(seen.messages):
            kind = item.get("type")
            if kind == "reasoning":
                assert item["encrypted_content"] == seen.digests[index], "reasoning is out of its place"
            if kind in OUTPUTS:
                assert reasoned or "id" not in item, "a call lacks its reasoning item"
                assert item.get("pending_safety_checks") != [], "an empty list of safety checks was added"
                waiting[item["call_id"]] = item
            elif kind in OUTPUTS.values():
                call = waiting.pop(item["call_id"])
                assert kind == OUTPUTS[call["type"]]
                assert item.get("acknowledged_safety_checks") == call.get("pending_safety_checks"), "unacknowledged"
            elif item.get("role") == "user":
                assert not waiting, "a call has no output"
            if kind == "computer_call_output":
                assert {"type": "computer"} in seen.body["tools"]
                assert item["output"]["detail"] == "original"
            reasoned = kind == "reasoning" or (reasoned and self.is_models(item))
        assert not waiting, "a call has no output"

    def reply(self, seen, turn, usage):
        text, calls = split(turn)
        output = [{"type": "reasoning", "id": new_id("rs"), "summary": [], "encrypted_content": seen.digests[-1]}]
        if text:
            content = [{"type": "output_text", "text": text, "annotations": []}]
            message = {"type": "message", "id": new_id("msg"), "role": "assistant", "status": "completed"}
            output.append(message | {"content": content})
        output += [self._call(seen.body, *call) for call in calls]
        details = {"cached_tokens": usage.cached, "cache_write_tokens": usage.input - usage.cached}
        return {
            "id": new_id("resp"),
            "error": None,
            "status": "incomplete" if isinstance(turn, CutShort) else "completed",
            "output": output,
            "usage": {"input_tokens": usage.input, "input_tokens_details": details, "output_tokens": usage.output},
        }

    def _call(self, body, name, arguments):
        call = {"call_id": new_id("call"), "status": "completed"}
        if name not in self.declared(body) and {"type": "computer"} not in body["tools"]:
            name, arguments = "desktop", {"actions": [{"action": name, **arguments}]}
        if name in self.declared(body):
            return call | {
                "type": "function_call",
                "id": new_id("fc"),
                "name": name,
                "arguments": json.dumps(arguments),
            }
        arguments = dict(arguments)
        if safety := arguments.pop("safety", None):
            call["pending_safety_checks"] = [{"id": new_id("sc"), "code": "sensitive_domain", "message": safety}]
        return call | {"type": "computer_call", "id": new_id("cu"), "actions": [native(name, arguments)]}
