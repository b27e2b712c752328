"""Known-bad requests, which prove that the fake vendor's checks can fail."""

import copy

import httpx2
import pytest

from tests.support.vendor import Vendor
from tests.support.vendor_client import CLICK, done, jpeg, talking_to

GONE = object()
PATHS = {
    "anthropic": "/v1/messages",
    "openai": "/responses",
    "gemini": "/v1beta/models/gemini:generateContent",
    "compatible": "/chat/completions",
}


@pytest.mark.parametrize(
    ("wire", "place", "value", "complaint"),
    [
        ("anthropic", ["temperature"], 0.5, "temperature"),
        ("anthropic", ["max_tokens"], "10", "max_tokens"),
        ("anthropic", ["tools", 0, "display_width_px"], 1280, "ValidationError"),
        ("anthropic", ["messages", 2, "content", 0, "is_eror"], True, "ValidationError"),
        ("anthropic", ["messages", 2, "content", 0, "toolset_name"], GONE, "do not match"),
        ("anthropic", ["messages", 2, "content", 0, "is_error"], True, "picture in an error"),
        ("anthropic", ["messages", 0, "content", 2], GONE, "different conversation"),
        ("openai", ["input", 3, "output", "text"], "OK", "ValidationError"),
        ("openai", ["input", 2, "pending_safety_checks"], [], "empty list"),
        ("openai", ["input", 1], GONE, "reasoning"),
        ("gemini", ["tools", 0, "computerUse", "environment"], "DESK", "DESK"),
        ("gemini", ["contents", 1, "parts", 0, "thoughtSignature"], GONE, "signature"),
        ("compatible", ["messages", 2, "tool_calls", 0, "type"], GONE, "ValidationError"),
        ("compatible", ["messages", 3], GONE, "no result"),
    ],
)
async def test_a_planted_fault_fails_the_test(wire, place, value, complaint):
    good = Vendor([[CLICK], ["Done."]], wire)
    async with talking_to(good) as talk:
        await talk.send(done(await talk.send([], "Go", jpeg())), "", jpeg(1))
    body = holder = copy.deepcopy(good.requests[1])
    for key in place[:-1]:
        holder = holder[key]
    if value is GONE:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    headers = {name: text for name, text in good.headers[1].items() if name != "content-length"}
    with pytest.raises(AssertionError, match=complaint), Vendor([["Done."]], wire) as vendor:
        httpx2.post(vendor.url + PATHS[wire], json=body, headers=headers, trust_env=False)
