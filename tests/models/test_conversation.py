"""What must hold on every wire."""

import asyncio

import pytest

from runner.models import DESKTOP, Answer
from tests.support.vendor import WIRES, CutShort, Vendor
from tests.support.vendor_client import CLICK, SHELL, SYSTEM, done, jpeg, talking_to

pytestmark = pytest.mark.parametrize("wire", WIRES)


async def test_calls_come_back_in_one_vocabulary_and_answers_reach_the_model(wire):
    vendor = Vendor([["Clicking.", CLICK, SHELL], ["Done."]], wire)
    async with talking_to(vendor) as talk:
        first = await talk.send([], "Add totals", jpeg(1))
        click, shell = first.calls
        last = await talk.send([Answer(click, "Hit Save"), Answer(shell, "a.csv")], "Hurry", jpeg(2))
    assert (first.text, last.text, last.calls) == ("Clicking.", "Done.", [])
    assert (click.tool, click.arguments) == (DESKTOP, {"actions": [{"action": "left_click", "coordinate": [5, 9]}]})
    assert (shell.tool, shell.arguments) == ("shell", {"command": "ls"})
    assert vendor.system().startswith(SYSTEM)
    assert vendor.tools() == [DESKTOP, "shell"]
    assert "Add totals" in vendor.told(0)
    assert all(text in vendor.told(1) for text in ("Hit Save", "a.csv", "Hurry"))
    assert (vendor.images(0), vendor.images(1)) == ([jpeg(1)], [jpeg(2)])
    assert (last.usage.input_tokens, last.usage.output_tokens) == (vendor.usage[-1].input, 50)
    assert last.usage.cache_read_tokens == vendor.usage[0].input


async def test_a_follow_up_shows_the_screen_and_keeps_the_history(wire):
    vendor = Vendor([["Done."], ["Done again."]], wire)
    async with talking_to(vendor) as talk:
        await talk.send([], "Add totals", jpeg(1))
        await talk.send([], "Now a chart", jpeg(2))
    assert ("Now a chart" in vendor.told(1), vendor.images(1)) == (True, [jpeg(2)])
    assert "Add totals" not in vendor.told(1)
    assert "Add totals" in str(vendor.requests[1])


async def test_a_failure_its_pictures_and_the_skipped_calls_are_all_told(wire):
    vendor = Vendor([[[DESKTOP, {"actions": []}], CLICK, SHELL], ["Done."]], wire)
    async with talking_to(vendor) as talk:
        first, *rest = (await talk.send([], "Go", jpeg(1))).calls
        answers = [Answer(first, "No such ref", [jpeg(2)], failed=True), *(Answer(c, "", skipped=True) for c in rest)]
        await talk.send(answers, "", jpeg(3))
    assert "No such ref" in vendor.told(1)
    assert sorted(vendor.images(1)) == [jpeg(2), jpeg(3)]


async def test_a_screenshot_that_is_the_current_screen_is_sent_once(wire):
    vendor = Vendor([[["screenshot", {}]], ["Done."]], wire)
    async with talking_to(vendor) as talk:
        await talk.send(done(await talk.send([], "Go", jpeg(1)), images=[jpeg(2)]), "", jpeg(2))
    assert vendor.images(1) == [jpeg(2)]


async def test_a_turn_shows_only_its_last_pictures(wire):
    vendor = Vendor([[[DESKTOP, {"actions": []}]], ["Done."]], wire)
    async with talking_to(vendor) as talk:
        await talk.send(done(await talk.send([], "Go", None), images=[jpeg(n) for n in range(50)]), "", None)
    assert vendor.images(1) == [jpeg(n) for n in range(40, 50)]
    assert "Pictures left out" in vendor.told(1)


async def test_cut_and_empty_replies_run_nothing_and_leave_a_valid_history(wire):
    vendor = Vendor([CutShort(["I will", CLICK]), [], [CLICK], ["Done."]], wire)
    async with talking_to(vendor) as talk:
        cut = await talk.send([], "Go", jpeg())
        empty = await talk.send([], cut.retry, None)
        last = await talk.send(done(await talk.send([], "", None), " "), "", None)
    assert (cut.calls, empty.calls, empty.text, last.text) == ([], [], "", "Done.")
    assert "cut short" in vendor.told(1)


async def test_a_question_stays_outside_the_history(wire):
    vendor = Vendor([[CLICK], ["[4, 2]"], ["Done."]], wire)
    async with talking_to(vendor) as talk:
        first = await talk.send([], "Go", jpeg(1))
        aimed = await talk.ask("Where is Save?", jpeg(2))
        await talk.send(done(first), "", jpeg(3))
    assert (aimed.text, vendor.tools(1), vendor.images(1)) == ("[4, 2]", [], [jpeg(2)])
    assert "Where is Save?" not in str(vendor.requests[2])


async def test_a_cancelled_turn_can_be_sent_again(wire):
    vendor = Vendor([[CLICK], ["Too late."], ["Done."]], wire, delay=[0, 30])
    async with talking_to(vendor) as talk:
        answers = done(await talk.send([], "Go", jpeg(1)))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(talk.send(answers, "", jpeg(2)), 0.3)
        assert (await talk.send(answers, "Stop that", jpeg(2))).text == "Done."


async def test_text_that_is_not_unicode_is_replaced(wire):
    vendor = Vendor([[SHELL], ["Done."]], wire)
    async with talking_to(vendor) as talk:
        await talk.send(done(await talk.send([], "Go", None), "caf\udce9.csv 表"), "", None)
    assert "caf?.csv 表" in vendor.told(1)
