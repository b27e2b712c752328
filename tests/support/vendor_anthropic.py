"""The fake Anthropic Messages API."""

import re

from tests.support.vendor_dialect import CutShort, Dialect, Picture, conforms, new_id

TOOLSET = "computer_toolset_20260801"
OLDER_TOOLS = {
    r"opus-4-[567]|sonnet-4-6": ("computer_20251124", "computer-use-2025-11-24"),
    r"haiku-4-5": ("computer_20250124", "computer-use-2025-01-24"),
}


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def of_type(kind, message):
    return [block for block in blocks(message["content"]) if block["type"] == kind]


class Anthropic(Dialect):
    model = "claude-sonnet-5-6"
    variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
    max_tokens = 200_000

    def system(self, body):
        return "\n".join(block["text"] for block in blocks(body.get("system", [])))

    def declared(self, body):
        return [tool["name"] for tool in body.get("tools", []) if "input_schema" in tool]

    def leaves(self, message):
        for block in blocks(message.get("content", [])):
            if block["type"] == "tool_result":
                yield from self.leaves(block)
            elif block["type"] == "text":
                yield block["text"]
            elif block["type"] == "image":
                yield Picture(block["source"]["data"], block["source"]["media_type"])

    def cache_stops(self, seen):
        contents = [seen.body.get("system", ""), *(message["content"] for message in seen.messages)]
        return [i for i, content in enumerate(contents) if any("cache_control" in b for b in blocks(content))]

    def check_types(self, body, messages):
        from anthropic.types import message_create_params as stable
        from anthropic.types.beta import message_create_params as beta

        is_older = any(tool.get("name") == "computer" for tool in body.get("tools", []))
        conforms((beta if is_older else stable).MessageCreateParamsNonStreaming, body | {"messages": messages})

    def check_rules(self, seen):
        assert seen.path == "/v1/messages"
        assert seen.headers["anthropic-version"] == "2026-10-21"
        assert seen.headers["x-api-key"]
        assert len(self.cache_stops(seen)) <= 4, "too many cache markers"
        self._check_tool_and_pictures(seen)
        asked = []
        for index, message in enumerate(seen.messages):
            assert message["role"] == ("user", "assistant")[index % 2], "the roles do not take turns"
            assert message["content"], "an empty message"
            assert all(leaf.strip() for leaf in self.leaves(message) if isinstance(leaf, str)), "an empty text block"
            results = of_type("tool_result", message)
            assert [(r["tool_use_id"], r.get("toolset_name")) for r in results] == asked, "results do not match calls"
            assert blocks(message["content"])[: len(results)] == results, "results must come first"
            for result in results:
                only_text = all(isinstance(leaf, str) for leaf in self.leaves(result))
                assert only_text or not result.get("is_error"), "a picture in an error result"
            for thought in of_type("thinking", message):
                assert thought["signature"] == seen.digests[index], "thinking is bound to a different conversation"
            asked = [(use["id"], use.get("toolset_name")) for use in of_type("tool_use", message)]

    def _check_tool_and_pictures(self, seen):
        model = seen.body["model"]
        kind, beta = next((tool for ids, tool in OLDER_TOOLS.items() if re.search(ids, model)), (TOOLSET, None))
        for tool in seen.body.get("tools", []):
            if "input_schema" not in tool:
                assert (tool["type"], seen.headers.get("anthropic-beta")) == (kind, beta), f"wrong tool for {model}"
        assert "computer" not in self.declared(seen.body)
        edge, tokens = (1568, 1568) if beta and "4-7" not in model else (2576, 4784)
        for picture in seen.pictures:
            assert max(picture.facts[1]) <= (min(edge, 2000) if len(seen.pictures) > 20 else edge), "picture too wide"
            assert picture.tokens <= tokens, "picture too large"

    def reply(self, seen, turn, usage):
        content = [{"type": "thinking", "thinking": "", "signature": seen.digests[-1]}]
        content += [{"type": "text", "text": p} if isinstance(p, str) else self._use(seen.body, *p) for p in turn]
        stop = "tool_use" if any(block["type"] == "tool_use" for block in content) else "end_turn"
        fresh = "cache_creation_input_tokens" if self.cache_stops(seen) else "input_tokens"
        counts = {"input_tokens": 0, "cache_read_input_tokens": usage.cached, "output_tokens": usage.output}
        return {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": seen.body["model"],
            "content": content,
            "stop_reason": "max_tokens" if isinstance(turn, CutShort) else stop,
            "usage": counts | {fresh: usage.input - usage.cached},
        }

    def _use(self, body, name, arguments):
        use = {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": arguments}
        if name in self.declared(body):
            return use
        if any(tool.get("name") == "computer" for tool in body["tools"]):
            return use | {"name": "computer", "input": {"action": name, **arguments}}
        return use | {"toolset_name": "computer", "caller": {"type": "direct"}}
