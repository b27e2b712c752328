"""Each habit goes off by itself, the others and the policy stay on, and with none left the model gets only pixels."""

import json
import re
from contextlib import asynccontextmanager

import pytest

from runner import Desktop
from runner.desktop.guest import Guest
from runner.errors import BadInput
from runner.runs.options import Request
from tests.support.agent import desktop, finish, play, shell
from tests.support.driving import Driver, action, click, key, typed

PIXELS_ONLY = ["--gui-only", "--without", "structure", "--without", "hover", "--without", "checks"]
PAGE = """<style>body > * { position: absolute; left: 100px; width: 300px; height: 100px }</style>
<button style="top: 0" onclick="note('go'); document.title = 'Gone'">Go</button>
<button style="top: 100px" disabled>Locked</button>
<input style="top: 200px" aria-label=Code maxlength=3 onchange="note(value)">
<button style="top: 300px" onclick="note('deleted')">Delete account</button>
<button style="top: 400px" onclick="alert('Sure?'); note('dismissed')">Warn</button>
<button style="top: 0; left: 500px" onmouseenter="textContent = 'Back'" onclick="note(textContent)">Next</button>
<button style="top: 200px; left: 500px" onclick="note('under')">Under</button>
<button style="top: 200px; left: 500px" onclick="note('over')">Over</button>
<button style="top: 400px; left: 500px" onclick="note('harmless')">Harmless</button>
<button style="top: 400px; left: 500px" onclick="note('paid')">Pay now</button>"""
GO, LOCKED, CODE, DELETE, WARN = ([250, 160 + 100 * row] for row in range(5))


@asynccontextmanager
async def without(habit, site):
    site.notes.clear()
    async with Desktop(expose=[site.port], network="none", without=[habit], open=site.page(PAGE)) as opened:
        yield Driver(opened, site)


async def test_without_structure_nothing_is_named(site):
    async with without("structure", site) as do:
        for step, name in (
            (click("Go"), "target"),
            (action("left_click", ref=0), "ref"),
            (action("left_click_drag", start_target="Go", coordinate=GO), "start_target"),
            (action("fill", fields={"Code": "1"}), "fill"),
            (action("open", target="calc"), "open"),
            *((action(name), name) for name in ("read", "snapshot", "windows")),
        ):
            assert await do.refused(step) == f"This task runs without structure, so there is no `{name}`."
        assert await do(click(GO), action("wait_for", window="Gone")) == "1. Done.\n2. Expectation met."
        assert await do.refused(click(LOCKED)) == "the control is disabled; nothing was pressed."
        assert 'the control holds "123"' in await do.refused(typed("12345", coordinate=CODE))
        assert "needed approval" in await do.refused(click(DELETE))
    assert site.notes == ["go"]


async def test_a_press_is_judged_where_the_pointer_came_to_rest(do, site, monkeypatch):
    misses, send = [], Guest.do

    async def unsteady(guest, method, **arguments):
        if method == "pointer.move" and misses:
            arguments["point"] = misses.pop()
        await send(guest, method, **arguments)

    monkeypatch.setattr(Guest, "do", unsteady)
    await do.page(PAGE)
    misses += [DELETE] * 4
    assert "was missed by the pointer" in await do.refused(click("Go"))
    await do(click("Go"))
    assert (misses, site.notes) == ([], ["go"])


async def test_without_hover_it_presses_whatever_is_there(site):
    async with without("hover", site) as do:
        await do(click("Next"), click("Locked"), click(LOCKED), click(GO, target="Stop"))
        assert 'Clicked button "Over"' in await do(click("Under"))
        assert 'click button "Pay now"' in await do.refused(click("Harmless"))
        assert "did not take the value" in await do.refused(action("fill", fields={"Code": "12345"}))
    assert site.notes == ["Back", "go", "over"]


async def test_without_checks_nothing_is_read_back_or_stopped(site):
    async with without("checks", site) as do:
        assert "no `expect`" in await do.refused(click("Go", expect={"window": "Gone"}))
        assert "no `wait_for`" in await do.refused(action("wait_for", text="Go"))
        assert await do.last(action("fill", fields={"Code": "12345"})) == "Filled."
        assert await do.last(typed("678")) == "Typed."
        await do(click("Go"), typed("x"), click("Warn"), key("Return"))
        assert "is covered by" in await do.refused(click("Under"))
        assert "needed approval" in await do.refused(click("Delete account"))
    assert site.notes == ["123", "go", "dismissed"]


def test_a_pixel_agent_is_offered_and_told_only_pixels(hotdesk, site):
    site.notes.clear()
    script = [
        [desktop(click(GO), click(CODE), typed("12345\t"), action("zoom", region=[0, 0, 640, 400]))],
        [finish("I saved it as report.xlsx.", files=["report.xlsx"])],
    ]
    result, vendor = play(hotdesk, script, *PIXELS_ONLY, "--expose", site.port, "--open", site.page(PAGE))
    assert site.notes == ["go", "123"]
    assert (result["status"], result["reason"]) == ("succeeded", "The model finished, and its claim was not checked.")

    assert vendor.tools() == ["desktop", "plan", "finish"]
    offer = vendor.system() + json.dumps(vendor.requests[0]["tools"], ensure_ascii=False)
    withheld = (
        r"target|\bref\b|snapshot|\breads?\b|\bfill|select|window|cells|save_as|\bopen|expect|wait_for|check|[«»]"
    )
    assert re.findall(withheld, offer, re.IGNORECASE) == []
    assert re.findall("Fixture|Gone|Code|button|field|123", vendor.told(0).replace(str(site.port), "")) == []
    assert vendor.told(1).splitlines() == [
        "1. Done.",
        "2. Done.",
        "3. Done.",
        "4. Zoomed in. Coordinates are still those of the whole screen.",
        "The screen now:",
    ]
    assert [len(vendor.images(turn)) for turn in (0, 1)] == [1, 2]


def test_an_unchecked_claim_still_has_to_give_what_the_flags_demand(hotdesk, tmp_path):
    (tmp_path / "schema.json").write_text('{"type": "integer"}')
    script = [[shell("echo hello > made.txt")], [finish("many")], [finish("7")]]
    result, vendor = play(hotdesk, script, "--without", "checks", "--schema", "schema.json", "--expect", "*.pdf")
    assert "hello" not in vendor.told(1)
    assert "does not fit the schema" in vendor.told(2)
    assert (result["status"], result["answer"]) == ("failed", 7)
    assert "--expect *.pdf" in result["reason"]


def test_only_the_user_switches_a_habit_off(hotdesk):
    with pytest.raises(BadInput, match="may not set `without`"):
        Request.parse({"task": "Do it", "without": ["checks"]}, "task.toml")
    done = hotdesk("run", "Do it", "--without", "approvals")
    assert done.returncode == 2
    assert "'structure', 'hover' or 'checks'" in done.stderr
