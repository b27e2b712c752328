"""Recording and replaying on real desktops."""

import json
import tomllib
from pathlib import Path

import openpyxl

from runner import Desktop
from runner.agent.replay import Replay
from runner.desktop.session import Observer
from runner.recipes.derive import derive_recipe
from runner.recipes.format import load_recipe
from runner.recipes.job import prepare
from runner.runs.events import Outcome
from runner.runs.log import read_events
from tests.support.agent import desktop, finish, play
from tests.support.driving import Driver, action, click, key, opened, typed
from tests.support.vendor import Vendor

FORM = """<label>Name <input id=who></label> <p id=out></p>
<button style="position: fixed; left: 0; top: 200px; width: 400px; height: 200px" onclick="
  note(who.value); setTimeout(() => out.textContent = 'Ticket: T-' + who.value.length, 0)">Add</button>"""


def test_a_recording_replays_with_other_values_on_a_moved_and_slow_page(hotdesk, replay, site):
    address = site.page(FORM)
    script = [
        [desktop(opened(address), click("Ad"))],
        [desktop(typed("Sample Ltd", target="Name"), click([200, 400]), action("read"))],
        [finish("The ticket is T-10.")],
    ]
    recorded, _ = play(hotdesk, script, "--expose", site.port, task=f"Add Sample Ltd at {address}; tell me the ticket")
    assert hotdesk("recipe", recorded["id"], "-o", "add.toml", "-p", "name=Sample Ltd").returncode == 0
    assert hotdesk("recipe", recorded["id"], "-o", "add.toml").returncode == 2

    slow = FORM.replace("left: 0; top: 200px", "right: 0; top: 0").replace(", 0)", ", 3500)")
    late = f"<body><script>setTimeout(() => document.body.innerHTML = {json.dumps(slow)}, 1500)</script>"
    site.page(late, path=address.removeprefix(site.url))
    site.notes.clear()
    result = replay("add.toml", "-p", 'name=A "B"', "--expose", site.port, "--screen", "1024x768")

    assert (result["status"], result["answer"], result["turns"], result["cost_usd"]) == ("succeeded", "T-5", 0, 0)
    assert site.notes == ['A "B"']
    assert [event.ok for event in read_events(Path(result["dir"])) if isinstance(event, Outcome)] == [True] * 4


def test_the_agent_takes_over_a_step_that_no_longer_fits(replay, write, site):
    steps = [opened(site.page(FORM)), typed("{{name}}", target="Name"), click("Create")]
    path = write(
        *steps, action("read", into="t", after="Ticket:"), answer="{{t}}", patience=1, parameters={"name": "abc"}
    )
    original = path.read_text()
    site.notes.clear()
    with Vendor([[desktop(click("Add"), action("read"))], [finish("T-3")]]) as vendor:
        result = replay(path, "--expose", site.port, *vendor.args, env=vendor.env)
    assert (result["status"], result["answer"], result["turns"]) == ("succeeded", "T-3", 2)
    assert "Step 3 (left_click Create) does not fit" in vendor.told(0)
    assert path.read_text() == original

    mended = Path(result["dir"]) / "mended.toml"
    assert str(mended) in result["reason"]
    assert tomllib.loads(mended.read_text())["step"][:3] == [*steps[:2], click("Add")]
    assert replay(mended, "-p", "name=abcd", "--expose", site.port)["answer"] == "T-4"
    assert site.notes == ["abc", "abcd"]


def test_a_covered_button_is_waited_for_and_an_unmet_step_is_not_repeated(replay, write, site):
    page = site.page("""<label>Kind <input oninput="more.hidden = false; setTimeout(() => veil.remove(), 2500)"></label>
        <label id=more hidden>Detail <input onchange="note(this.value)"></label>
        <p><button onclick="note('pressed')">Go</button><div id=veil style="position: fixed; inset: 30px 0 0"></div>""")
    site.notes.clear()
    steps = [action("fill", fields={"Kind": "a", "Detail": "b"}), click("Go", expect={"text": "Gone", "timeout": 0.3})]
    result = replay(write(opened(page), *steps, answer="Done"), "--expose", site.port)
    assert (result["exit"], result["answer"], site.notes) == (1, None, ["b", "pressed"])
    assert result["reason"].startswith("Step 3 (left_click Go) does not fit")


async def test_coordinates_are_pressed_only_where_all_is_as_recorded(replay, site, tmp_path):
    canvas = '<canvas width=600 height=400 style="background: teal; margin-left: {}px" onclick="note(1)"></canvas>'
    address = site.page(canvas.format(0))
    async with Desktop(expose=[site.port], network="none") as desk:
        await Driver(desk)(opened(address), click([300, 300]))
    path = tmp_path / "canvas.toml"
    path.write_text("patience = 0.3\n" + derive_recipe(desk.result.dir, {}, tmp_path).text)
    site.notes.clear()
    assert replay(path, "--expose", site.port)["status"] == "succeeded"
    assert "for a screen of 1280x800" in replay(path, "--expose", site.port, "--screen", "1024x768")["reason"]
    site.page(canvas.format(50), path=address.removeprefix(site.url))
    assert "has moved" in replay(path, "--expose", site.port)["reason"]
    assert site.notes == ["1"]


def test_values_stay_text_in_a_sheet_and_success_must_be_earned(replay, write):
    path = write(
        opened("calc"),
        typed("{{v}}\t{{code}}\n"),
        action("shell", command="echo {{v}} | tee broken.pdf", into="echoed"),
        action("write_cells", start="A2", rows=[["{{echoed}}", "=LEN({{v}})"]]),
        action("save_as", file="out.xlsx"),
        action("write_cells", start="A3", rows=[["later"]]),
        parameters={"v": "=1+1", "code": "007"},
        expect=["broken.pdf", "absent.txt"],
    )
    result = replay(path)
    sheet = openpyxl.load_workbook(Path(result["dir"]) / "files/out.xlsx", data_only=True).active
    assert list(sheet.values) == [("=1+1", "007"), ("=1+1", 4)]
    assert result["exit"] == 1
    for problem in ("absent.txt", "does not open as a PDF", "has unsaved changes"):
        assert problem in result["reason"]


def test_a_recipe_may_call_for_a_secret_and_a_value_may_not(replay, write, site):
    page = site.page('<label>Password <input type=password onchange="note(this.value)"></label><button>Next</button>')
    site.notes.clear()
    fills = [action("fill", fields={"Password": text}) for text in ("$PIN", "{{v}}")]
    path = write(opened(page), fills[0], click("Next"), fills[1], parameters={"v": "$PIN"})
    result = replay(path, "--expose", site.port, "--secret", f"PIN@{site.url}", env={"PIN": "made-up-pin"})
    assert site.notes == ["made-up-pin"]
    assert "Step 4 (fill) does not fit: A value names a secret" in result["reason"]


async def test_a_replay_goes_on_after_a_takeover_and_keys_reach_a_known_message_box(write, site):
    page = site.page("""<button onclick="note(confirm('Sure?'))">Go</button>""")
    steps = [opened(page), click("Go"), key("Return", focus="OK")]
    job = prepare(load_recipe(write(*steps)), {}, {"expose": [site.port], "network": "none"}, files_in=None)
    work, sessions = Replay(job), []

    def take_over_once(event):
        if isinstance(event, Outcome) and event.step == 1:
            sessions[0].steering.has_missed_takeover = True

    site.notes.clear()
    result = await work.run(Observer(take_over_once, on_start=sessions.append))
    assert (result.status, work.misfit, work.done_by, site.notes) == ("succeeded", None, "recipe", ["true"])
