"""The fake chat completions API."""

import json

from tests.support.vendor_dialect import CutShort, Dialect, Picture, conforms, new_id, split


class Compatible(Dialect):
    model = "test-vlm"
    prefix = "/v1"
    max_tokens = 32_768
    extensions = ("reasoning_content",)
    """Keys that the server takes and OpenAI's types lack."""

    def messages(self, body):
        return [message for message in body["messages"] if message["role"] != "system"]

    def system(self, body):
        return "\n".join(message["content"] for message in body["messages"] if message["role"] == "system")

    def declared(self, body):
        return [tool["function"]["name"] for tool in body.get("tools", [])]

    def leaves(self, message):
        content = message.get("content") or []
        for part in [{"text": content}] if isinstance(content, str) else content:
            yield part["text"] if "text" in part else Picture.from_url(part["image_url"]["url"])

    def check_types(self, body, messages):
        from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

        def standard(entry):
            return {key: value for key, value in entry.items() if key not in self.extensions}

        conforms(CompletionCreateParamsNonStreaming, standard(body) | {"messages": [*map(standard, messages)]})

    def check_rules(self, seen):
        assert seen.path == "/v1/chat/completions"
        assert seen.body["max_tokens"] > 0
        assert seen.messages[0]["role"] == "user"
        waiting, ids, role = [], [], None
        for message in seen.messages:
            if message["role"] == "tool":
                assert [message["tool_call_id"]] == waiting[:1], "a result does not match its call"
                waiting.pop(0)
            else:
                assert not waiting, "a call has no result"
                assert message["role"] != role, "the roles do not take turns"
            role = message["role"]
            for call in message.get("tool_calls", []):
                assert isinstance(json.loads(call["function"]["arguments"]), dict)
                assert call["id"] not in ["", *ids], "an empty or repeated call id"
                ids.append(call["id"])
                waiting.append(call["id"])
        assert not waiting, "a call has no result"

    def reply(self, seen, turn, usage):
        text, calls = split(turn)
        message = {"role": "assistant", "content": text or None}
        if calls:
            message["tool_calls"] = [self._call(seen.body, *call) for call in calls]
        finish = "length" if isinstance(turn, CutShort) else "tool_calls" if calls else "stop"
        return {"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": self._usage(usage)}

    def _usage(self, usage):
        details = {"cached_tokens": usage.cached}
        return {"prompt_tokens": usage.input, "completion_tokens": usage.output, "prompt_tokens_details": details}

    def _call(self, body, name, arguments):
        if name not in self.declared(body):
            name, arguments = "desktop", {"actions": [{"action": name, **arguments}]}
        return {
            "id": new_id("call"),
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }


class OpenRouter(Compatible):
    model = "anthropic/claude-sonnet-5.6"
    variables = ("OPENROUTER_API_KEY", "OPENROUTER_BASE_URL")
    max_tokens = 128_000
    extensions = ("reasoning_details", "cache_control")

    def _usage(self, usage):
        return super()._usage(usage) | {"cost": usage.input / 1e6}
