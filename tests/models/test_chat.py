"""What small models and their servers get wrong. Each reply is also answered, to show that it can be sent back."""

import json

import pytest

from tests.support.vendor import Fault, Vendor
from tests.support.vendor_client import done, talking_to

CLICK = {"action": "left_click", "coordinate": [5, 9]}
ACTIONS = {"actions": [CLICK]}


def calling(arguments, name="desktop", **call):
    return {"content": None, "tool_calls": [{"function": {"name": name, "arguments": arguments}, **call}]}


async def hear(message):
    raw = Fault(200, body={"choices": [{"message": message, "finish_reason": "stop"}]})
    vendor = Vendor([raw, raw, ["Done."]], "compatible")
    async with talking_to(vendor) as talk:
        reply = await talk.send([], "Go", None)
        await talk.send(done(await talk.send(done(reply), "", None)), "", None)
    return reply, vendor


@pytest.mark.parametrize(
    "message",
    [
        calling(ACTIONS),
        calling(json.dumps(ACTIONS), id="always the same"),
        calling({"actions": json.dumps([CLICK])}, id=""),
        calling({"actions": CLICK}),
        calling(CLICK, "computer_use"),
        calling({"actions": [CLICK | {"coordinate": ["5", "9"]}]}),
        calling({"actions": [CLICK | {"coordinate": "[5, 9]"}]}),
        {"content": f"<think>Hm</think><tool_call>{json.dumps({'name': 'desktop', 'arguments': ACTIONS})}</tool_call>"},
    ],
)
async def test_a_slip_with_a_plain_meaning_is_mended(message):
    reply, _ = await hear(message)
    assert [(call.tool, call.arguments, call.problem) for call in reply.calls] == [("desktop", ACTIONS, None)]
    assert (reply.text, reply.cost_usd) == ("", None)


async def test_only_values_that_should_not_be_text_are_converted():
    reply, _ = await hear(calling({"command": "12", "wait": "12"}, "shell"))
    typed, _ = await hear(calling({"action": "type", "text": "12"}))
    assert reply.calls[0].arguments == {"command": "12", "wait": 12}
    assert typed.calls[0].arguments == {"actions": [{"action": "type", "text": "12"}]}


@pytest.mark.parametrize("arguments", ['{"actions": [', "[1]"])
async def test_broken_arguments_are_a_problem(arguments):
    reply, _ = await hear(calling(arguments))
    assert "JSON" in reply.calls[0].problem


async def test_an_unreadable_written_call_is_asked_for_again():
    reply, _ = await hear({"content": "<tool_call><function=desktop>"})
    assert reply.calls == []
    assert "malformed" in reply.retry


async def test_reasoning_goes_back():
    _, vendor = await hear(calling(ACTIONS) | {"reasoning_content": "Hm"})
    assert vendor.requests[1]["messages"][2]["reasoning_content"] == "Hm"
