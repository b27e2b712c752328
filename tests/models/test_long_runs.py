"""The fake vendor checks limits, pairing and signatures on every one of these requests."""

import tracemalloc

import pytest

from runner.models.history import History
from runner.models.prompt import compose
from runner.models.turn import Answer, Call, Reply, Usage
from tests.support.vendor import WIRES, Fault, Vendor
from tests.support.vendor_client import CLICK, RECAP, done, jpeg, talking_to


async def play(vendor, turns, padding=0, **preset):
    async with talking_to(vendor, **preset) as talk:
        reply = await talk.send([], RECAP, jpeg())
        for turn in range(1, turns):
            reply = await talk.send(done(reply, f"Result {turn}. " + "word " * 200), "", jpeg(turn, padding=padding))


def restarts(vendor):
    return [index for index in range(1, len(vendor.requests)) if RECAP in vendor.told(index)]


@pytest.mark.parametrize("wire", ["anthropic", "openai", "gemini", "compatible"])
async def test_500_turns_stay_valid_and_mostly_cached(wire):
    vendor = Vendor(lambda _: ["Next.", CLICK], wire)
    await play(vendor, 500)
    assert len(vendor.requests) == 500
    assert sum(each.cached for each in vendor.usage) / sum(each.input for each in vendor.usage) >= 0.85
    assert restarts(vendor)
    for index in restarts(vendor):
        assert all(f"Result {turn}." in vendor.told(index) for turn in range(index - 5, index + 1))
        assert vendor.images(index) == [jpeg(index)]


async def test_heavy_screenshots_stay_under_the_byte_limit():
    vendor = Vendor(lambda _: [CLICK], "gemini")
    await play(vendor, 9, padding=2_000_000)
    assert restarts(vendor)
    assert max(int(headers["content-length"]) for headers in vendor.headers) < 11_000_000


def test_memory_is_flat():
    history, call, sizes = History(100_000, "", 1334), Call("1", "shell", {}), []
    tracemalloc.start()
    for turn in range(1500):
        prompt = compose([Answer(call, f"{turn} " * 500)], "", bytes(100_000), None)
        if not history.has_room_for(prompt):
            sizes.append(tracemalloc.get_traced_memory()[0])
            history.clear()
        reply = Reply("Next.", [call], Usage(), None)
        history.add(prompt, [{"screen": prompt.screen}], [], reply)
        history.note(prompt, reply)
    tracemalloc.stop()
    assert sizes[-1] < sizes[5] * 1.1 < 12_000_000


@pytest.mark.parametrize("wire", WIRES)
@pytest.mark.parametrize("fault", [Fault(400, "prompt is too long"), Fault(400, "bound to a different conversation")])
async def test_a_refused_history_is_replaced_by_a_summary(wire, fault):
    vendor = Vendor([[CLICK]] * 6 + [fault] + [[CLICK]] * 2, wire)
    await play(vendor, 8)
    assert restarts(vendor) == [7]
    assert "Result 6." in vendor.told(7)


@pytest.mark.parametrize("message", ["At most 4 image(s) may be provided", "exceeds the available context size"])
async def test_a_servers_lower_limit_is_learnt(message):
    vendor = Vendor([[CLICK]] * 4 + [Fault(400, message)] + [[CLICK]] * 16, "compatible")
    await play(vendor, 20)
    assert max(str(request).count("data:image") for request in vendor.requests[5:]) in (2, 3, 4)
