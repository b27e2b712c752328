import socket
from email.utils import formatdate
from itertools import pairwise

import pytest

from runner.errors import ModelFault, TaskFailed
from runner.models import AccountFault, transport
from tests.support.vendor import KEY, Fault, Vendor
from tests.support.vendor_client import jpeg, talking_to


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(transport, "FIRST_WAIT", 0.0001)


def error(status, **fields):
    return Fault(status, body={"error": {"message": "No", **fields}})


async def failure(vendor, kind=ModelFault):
    async with talking_to(vendor) as talk:
        with pytest.raises(kind) as caught:
            await talk.send([], "Go", jpeg())
    return caught.value


@pytest.mark.parametrize(
    "fault",
    [
        Fault(529, "Overloaded"),
        Fault(502, body="<html>Bad gateway</html>"),
        Fault(drop=True),
        Fault(429, headers={"retry-after": formatdate(0, usegmt=True)}),
        Fault(429, headers={"retry-after": "soon"}),
        Fault(400, headers={"x-should-retry": "true"}),
        error(200, code=502),
    ],
)
async def test_a_passing_fault_is_retried_and_reported(fault):
    vendor, notes = Vendor([fault, fault, ["Done."]]), []
    async with talking_to(vendor, notes) as talk:
        assert (await talk.send([], "Go", None)).text == "Done."
    assert vendor.requests[0] == vendor.requests[2]
    assert ["trying again" in note for note in notes] == [True, True]


async def test_the_providers_wait_is_kept():
    faults = [
        Fault(429, headers={"retry-after": "0.1"}),
        Fault(429, headers={"retry-after-ms": "100", "retry-after": "500"}),
        error(429, details=[{"retryDelay": "0.1s"}]),
    ]
    vendor = Vendor([*faults, ["Done."]], validate=False)
    async with talking_to(vendor) as talk:
        await talk.send([], "Go", None)
    assert [0.1 <= later - earlier < 30 for earlier, later in pairwise(vendor.times)] == [True] * 3


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Fault(401, f"Incorrect key: {KEY}."), "check ANTHROPIC_API_KEY"),
        (error(400, details=[{"reason": "API_KEY_INVALID"}]), "refused the key"),
        (Fault(402), "out of credit"),
        (Fault(400, "Your credit balance is too low"), "out of credit"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "out of credit"),
        (error(429, type="insufficient_quota"), "out of credit"),
    ],
)
async def test_an_account_fault_is_never_retried(fault, words):
    message = str(await failure(Vendor([fault]), AccountFault))
    assert words in message
    assert KEY not in message


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Fault(404, "model: nope"), "check the model's name"),
        (Fault(307, headers={"location": "/elsewhere"}), "base URL"),
        (Fault(400, "Bad\n\x1b[2Jfield"), "(HTTP 400: Bad [2Jfield)"),
        (Fault(500, headers={"x-should-retry": "false"}), "will not help"),
        (Fault(429, headers={"retry-after": "3600"}), "60 minutes"),
        (Fault(413), "Even one turn is too large"),
        (Fault(200, body="<html>Welcome</html>"), "check the base URL"),
    ],
)
async def test_a_hopeless_fault_ends_at_once_with_its_cause(fault, words):
    ended = await failure(Vendor([fault]))
    assert words in str(ended)
    assert not isinstance(ended, AccountFault)


@pytest.mark.parametrize("wire", ["anthropic", "openai", "gemini", "compatible"])
async def test_a_reply_in_another_format(wire):
    assert "check the provider" in str(await failure(Vendor([Fault(200, body={"hello": 1})], wire)))


async def test_retries_end():
    vendor = Vendor(lambda _: Fault(529, "Overloaded"))
    assert "Overloaded" in str(await failure(vendor))
    assert len(vendor.requests) == transport.ATTEMPTS


async def test_a_server_that_is_not_there():
    vendor = Vendor([], "compatible")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        vendor.url = f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/v1"
        message = str(await failure(vendor))
    assert "check the address" in message
    assert "secret" not in message


@pytest.mark.parametrize(
    ("wire", "body"),
    [
        ("anthropic", {"stop_reason": "refusal", "stop_details": {"explanation": "Unsafe"}}),
        ("openai", {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "Unsafe"}]}]}),
        ("gemini", {"promptFeedback": {"blockReason": "Unsafe"}}),
        ("gemini", {"candidates": [{"finishReason": "SAFETY", "finishMessage": "Unsafe"}]}),
        ("compatible", {"choices": [{"message": {"refusal": "Unsafe"}}]}),
    ],
)
async def test_a_refusal_fails_the_task(wire, body):
    assert "declined to go on (Unsafe)" in str(await failure(Vendor([Fault(200, body=body)], wire), TaskFailed))
