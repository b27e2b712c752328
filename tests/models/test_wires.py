"""What is peculiar to each of the three vendors."""

import pytest

from runner.models import DESKTOP, Answer
from runner.models.wires.actions import desktop_call, from_gemini, from_openai
from tests.support.vendor import Fault, Vendor
from tests.support.vendor_client import CLICK, RECAP, SHELL, done, jpeg, talking_to

AT = {"x": 5, "y": 9}
FLAGGED = ["left_click", {"coordinate": [5, 9], "safety": "This pays."}]


def at(action, **fields):
    return {"action": action, "coordinate": [5, 9], **fields}


@pytest.mark.parametrize(
    ("model", "tool"),
    [
        ("claude-opus-4-8", "computer_toolset_20260801"),
        ("claude-fable-5", "computer_toolset_20260801"),
        ("claude-unheard-of", "computer_toolset_20260801"),
        ("claude-opus-4-7", "computer_20251124"),
        ("claude-opus-4-5-20251101", "computer_20251124"),
        ("claude-sonnet-4-6", "computer_20251124"),
        ("claude-haiku-4-5", "computer_20250124"),
    ],
)
async def test_claudes_tool_follows_the_model(model, tool):
    vendor = Vendor([[CLICK], ["Done."]], model=model)
    async with talking_to(vendor) as talk:
        reply = await talk.send([], "Go", jpeg())
        await talk.send(done(reply), "", jpeg())
    assert vendor.requests[0]["tools"][0]["type"] == tool
    assert reply.calls[0].arguments == {"actions": [at("left_click")]}


async def test_claudes_skipped_computer_calls_get_the_prescribed_words():
    vendor = Vendor([[CLICK, CLICK, SHELL], ["Done."]])
    async with talking_to(vendor) as talk:
        first, *rest = (await talk.send([], "Go", None)).calls
        await talk.send([Answer(first, "Missed", failed=True), *(Answer(c, "", skipped=True) for c in rest)], "", None)
    assert vendor.told(1) == "Missed\nNot executed: an earlier computer action in this turn failed.\nNot run."


@pytest.mark.parametrize("wire", ["anthropic", "openai", "gemini", "compatible"])
async def test_a_presets_effort_and_token_limit_are_sent(wire):
    vendor = Vendor([["Done."]], wire)
    async with talking_to(vendor, effort="low", max_tokens=777) as talk:
        await talk.send([], "Go", None)
    assert all(value in str(vendor.requests[0]).lower() for value in ("'low'", ": 777"))


@pytest.mark.parametrize(
    ("action", "meaning"),
    [
        ({"type": "click", "button": "wheel", **AT, "keys": ["CTRL"]}, [at("middle_click", text="CTRL")]),
        ({"type": "click", "button": "back", **AT, "keys": None}, [at("back_click")]),
        ({"type": "double_click", **AT}, [at("double_click")]),
        ({"type": "move", **AT}, [at("mouse_move")]),
        ({"type": "drag", "path": [AT] * 3}, [{"action": "left_click_drag", "path": [[5, 9]] * 3}]),
        (
            {"type": "scroll", **AT, "scroll_x": -10, "scroll_y": 360},
            [
                at("scroll", scroll_direction="down", scroll_amount=3),
                at("scroll", scroll_direction="left", scroll_amount=1),
            ],
        ),
        ({"type": "keypress", "keys": ["CTRL", "A"]}, [{"action": "key", "text": "CTRL+a"}]),
        ({"type": "keypress", "keys": ["CTRL", "+"]}, [{"action": "key", "text": "CTRL+plus"}]),
        ({"type": "wait"}, [{"action": "wait"}]),
    ],
)
def test_openais_actions(action, meaning):
    assert from_openai(action) == meaning


@pytest.mark.parametrize(
    ("name", "args", "meaning"),
    [
        ("mouse_down", AT, [at("left_mouse_down")]),
        (
            "type",
            {"text": "a", "press_enter": True},
            [{"action": "type", "text": "a"}, {"action": "key", "text": "Return"}],
        ),
        (
            "drag_and_drop",
            {"start_x": 1, "start_y": 2, "end_x": 5, "end_y": 9},
            [at("left_click_drag", start_coordinate=[1, 2])],
        ),
        ("scroll", AT | {"direction": "up"}, [at("scroll", scroll_direction="up", scroll_amount=3)]),
        (
            "scroll",
            AT | {"direction": "up", "magnitude_in_wheel_clicks": 7},
            [at("scroll", scroll_direction="up", scroll_amount=7)],
        ),
        ("hotkey", {"keys": ["Control_L", "S"]}, [{"action": "key", "text": "Control_L+s"}]),
        ("key_down", {"key": "Shift_L"}, [{"action": "key_down", "text": "Shift_L"}]),
        ("wait", {"seconds": 2}, [{"action": "wait", "duration": 2}]),
        ("take_screenshot", {}, [{"action": "screenshot"}]),
    ],
)
def test_geminis_actions(name, args, meaning):
    assert from_gemini({"name": name, "args": args | {"intent": "Why not"}}) == meaning


@pytest.mark.parametrize(
    ("actions", "problem"),
    [
        ([], "no action"),
        ([{"type": "wait"}, {"type": "click", "x": 1}], "lacks 'y'"),
        ([{"type": "fly"}], "no action `fly`"),
        ([{"type": "click", "button": "fifth", **AT}], "no button"),
        ([{"type": "drag", "path": 3}], "malformed"),
    ],
)
def test_a_malformed_call_runs_nothing(actions, problem):
    call = desktop_call("1", actions, from_openai)
    assert (call.tool, call.arguments) == (DESKTOP, {"actions": []})
    assert problem in call.problem


@pytest.mark.parametrize("confirmed", [True, False])
@pytest.mark.parametrize(("wire", "mark"), [("openai", "acknowledged_safety"), ("gemini", "acknowledgement': True")])
async def test_a_safety_check_is_acknowledged_only_with_consent(wire, mark, confirmed):
    vendor = Vendor([[FLAGGED], ["Done."]], wire)
    async with talking_to(vendor) as talk:
        reply = await talk.send([], "Go", jpeg())
        await talk.send(done(reply, "The outcome", confirmed=confirmed, failed=not confirmed), "", jpeg(1))
    assert reply.calls[0].safety_check == "This pays."
    assert (mark in str(vendor.requests[1])) == confirmed
    assert "The outcome" in vendor.told(1)


async def test_geminis_other_safety_decisions_block_the_call():
    call = ["click", AT | {"safety_decision": {"decision": "blocked", "explanation": "Never."}}]
    async with talking_to(Vendor([[call]], "gemini")) as talk:
        assert "Never." in (await talk.send([], "Go", None)).calls[0].problem


async def test_geminis_malformed_call_is_asked_for_again():
    vendor = Vendor(
        [Fault(200, body={"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}), ["Done."]], "gemini"
    )
    async with talking_to(vendor) as talk:
        await talk.send([], (await talk.send([], "Go", None)).retry, None)
    assert "malformed" in vendor.told(1)


@pytest.mark.parametrize("screen", [jpeg(), None], ids=["an earlier screen", "none ever"])
async def test_openais_computer_call_is_answered_without_a_new_screen(screen):
    vendor = Vendor([[CLICK], ["Done."]], "openai")
    async with talking_to(vendor) as talk:
        await talk.send(done(await talk.send([], "Go", screen)), "", None)
    assert vendor.images(1) == ([screen] if screen else [])
    assert (RECAP in vendor.told(1)) == (screen is None)


@pytest.mark.parametrize(("wire", "model"), [("openai", "gpt-5.4-nano"), ("gemini", "gemini-3-flash-preview")])
async def test_a_model_without_the_vendors_tool_uses_hotdesks(wire, model):
    vendor = Vendor([[CLICK]], wire, model=model)
    async with talking_to(vendor) as talk:
        assert (await talk.send([], "Go", jpeg())).calls[0].arguments == {"actions": [at("left_click")]}
    assert "computer" not in str(vendor.requests[0]["tools"])
