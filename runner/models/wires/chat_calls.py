"""Tool calls as small models and their servers really write them."""

import re
import secrets
from collections.abc import Set
from dataclasses import replace
from typing import Any

from runner.models.turn import DESKTOP, Call, Json, Tool
from runner.models.wires.base import function_call
from runner.wire.nesting import parse_shallow

WRITTEN_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|$)", re.S)
NUMERIC_FIELDS = ("coordinate", "start_coordinate", "region", "scroll_amount", "duration", "repeat", "ref")


def calls_in_text(content: str) -> tuple[str, list[Json] | None]:
    """The text without the calls that the server left in it, and those calls: None if one is unreadable."""
    text = WRITTEN_CALL.sub("", content).strip()
    written = [_parsed(call) for call in WRITTEN_CALL.findall(content)]
    if all(isinstance(call, dict) and "name" in call for call in written):
        return text, [{"function": call} for call in written]
    return text, None


def read_calls(entries: list[Json], taken: Set[str | None]) -> list[Call]:
    calls: list[Call] = []
    for entry in entries:
        call_id, function = str(entry.get("id") or ""), entry.get("function") or {}
        if not call_id or call_id in taken or any(call.id == call_id for call in calls):
            call_id = secrets.token_hex(5)[:9]  # Mistral's templates take no other length
        arguments = function.get("arguments", function.get("parameters"))
        calls.append(function_call(call_id, str(function.get("name") or "unnamed"), arguments))
    return calls


def mend(call: Call, tools: list[Tool]) -> Call:
    """Undoes the slips whose meaning is plain: values written as strings, and one action in place of a list."""
    schemas = {tool.name: tool.schema for tool in tools}
    if call.tool not in schemas and "action" in call.arguments:
        call = replace(call, tool=DESKTOP)  # under the name that the model was trained on, such as `computer_use`
    if call.tool == DESKTOP and not call.problem:
        arguments = {"actions": [call.arguments]} if "action" in call.arguments else call.arguments
        actions = _parsed(arguments.get("actions"))
        actions = [actions] if isinstance(actions, dict) else actions
        if isinstance(actions, list):
            call = replace(call, arguments=arguments | {"actions": [_with_numbers(action) for action in actions]})
    properties = schemas.get(call.tool, {}).get("properties", {})
    typed = {
        name: _parsed(value)
        for name, value in call.arguments.items()
        if properties.get(name, {}).get("type") in ("integer", "number", "boolean", "array", "object")
    }
    return replace(call, arguments=call.arguments | typed)


def _with_numbers(action: Any) -> Any:
    if not isinstance(action, dict):
        return action
    values = {name: _parsed(action[name]) for name in NUMERIC_FIELDS if name in action}
    return action | {name: [*map(_parsed, v)] if isinstance(v, list) else v for name, v in values.items()}


def _parsed(value: Any) -> Any:
    try:
        return parse_shallow(value, strict=False) if isinstance(value, str) else value
    except ValueError:
        return value
