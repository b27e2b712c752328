"""A run succeeds only when that is earned, and otherwise ends soon and says why."""

import json
import time
from pathlib import Path

import pytest

from tests.support.agent import desktop, finish, play, shell
from tests.support.driving import action, click, eventually, opened, typed
from tests.support.vendor import Fault, Vendor

MAKE = shell("echo hello > made.txt")


def always(*calls):
    return lambda _: list(calls)


@pytest.mark.parametrize(
    ("script", "flags", "reason", "most_turns"),
    [
        (always("I will do that now."), [], "took no action", 3),
        (always(["left_click", {"coordinate": [600, 400]}]), [], "stuck", 5),
        (always(finish(files=["report.xlsx"])), [], '"report.xlsx" is not among', 2),
        (always(finish("I saved it as report.xlsx.")), [], '"report.xlsx" is not among', 2),
        (always(finish()), ["--expect", "*.pdf"], "*.pdf", 2),
        (always(shell("echo no > a.xlsx"), finish()), ["--expect", "a.xlsx"], "a.xlsx is not really", 2),
        (always(desktop(action("wait_for", text="Saved", timeout=0))), [], "stuck", 12),
        (always(finish("There is no such page.", "impossible")), [], "could not do the task", 1),
        (always(finish("The total is wrong.", "fault_found")), [], "found a fault: The total", 1),
        (always(shell("date +%N")), ["--max-steps", 3], "within 3 turns", 3),
        (always(shell("date +%N")), ["--max-cost", 0.000001], "cost limit", 1),
        ([[shell("true")], ["I could not find it."], ["Sorry."]], [], "could not find it", 3),
    ],
)
def test_a_run_that_has_not_earned_success_fails(hotdesk, script, flags, reason, most_turns):
    result, _ = play(hotdesk, script, *flags)
    assert (result["status"], result["exit"]) == ("failed", 1)
    assert reason in result["reason"]
    assert result["turns"] <= most_turns


def test_a_file_that_the_task_asks_for_is_checked_without_expect(hotdesk):
    script = [[finish()], [MAKE, finish()], [finish()]]
    result, vendor = play(hotdesk, script, task="Greet me and save it as made.txt.")
    assert "Not accepted" in vendor.told(1)
    assert "as saved, holds:\n> hello" in vendor.told(2)
    assert result["status"] == "succeeded"


def test_unsaved_work_and_an_unmet_expectation_go_back_to_the_model(hotdesk):
    script = [
        [desktop(opened("calc"), typed("draft", expect={"text": "Saved", "timeout": 0}))],
        [finish()],
        [desktop(action("save_as", file="draft.ods", expect={"file": "draft.ods"}))],
        [finish()],
    ]
    result, vendor = play(hotdesk, script)
    assert '"Untitled 1" has unsaved changes' in vendor.told(2)
    assert "Your last check failed" in vendor.told(2)
    assert result["status"] == "succeeded"


def test_repeating_earns_a_warning_first(hotdesk):
    press = [["key", {"text": "F9"}]]
    result, vendor = play(hotdesk, [press, press, [finish("No way.", "impossible")]])
    assert "Try another way" not in vendor.told(1)
    assert "Try another way" in vendor.told(2)
    assert result["answer"] == "No way."


def test_a_download_is_waited_for(hotdesk, site):
    def trickle(request):
        request.answer(b"", Content_Length=40_000, Content_Type="application/zip", Content_Disposition="attachment")
        for _ in range(20):
            request.wfile.write(b"x" * 2000)
            time.sleep(0.9)

    site.routes["/big.zip"] = trickle
    page = site.page("<a href=/big.zip>Get</a>")
    script = [[desktop(click("Get"))], [finish()], [finish()]]
    result, vendor = play(hotdesk, script, "--expose", site.port, "--open", page)
    assert "Still downloading" in vendor.told(1)
    assert [(file["path"], file["bytes"]) for file in result["files"]] == [("big.zip", 40_000)]


def test_files_come_back_after_a_time_out(hotdesk, tmp_path):
    result, _ = play(hotdesk, [[MAKE], [["wait", {"duration": 200}]]], "--timeout", 8, "-o", "out")
    assert (result["status"], result["exit"]) == ("failed", 1)
    assert "--timeout" in result["reason"]
    assert (tmp_path / "out/made.txt").read_text() == "hello\n"


def test_a_bad_key_is_an_error_of_the_environment(hotdesk):
    result, _ = play(hotdesk, [Fault(401, "invalid x-api-key")])
    assert (result["status"], result["exit"], result["cost_usd"]) == ("error", 3, None)


def test_an_unknown_price_is_told_before_the_first_turn(hotdesk):
    result, _ = play(hotdesk, [[finish()]], "--max-cost", 1, wire="compatible")
    assert result["stderr"].index("no known price") < result["stderr"].index("turn 1")
    assert result["cost_usd"] is None


def test_a_vendors_safety_check_is_never_accepted_unasked(hotdesk):
    result, _ = play(
        hotdesk, [[["left_click", {"coordinate": [5, 5], "safety": "This buys something."}]]], wire="openai"
    )
    assert (result["status"], result["actions"]) == ("failed", 0)
    assert "This buys something." in result["reason"]


def test_a_model_that_cannot_see_works_from_structure(hotdesk, site):
    page = site.page("<button onclick='note(1)'>Go</button>")
    site.notes.clear()
    script = [[finish("It shows a cat.")], [desktop(action("snapshot"))], [desktop(click("Go"))], [finish()]]
    result, vendor = play(hotdesk, script, "--expose", site.port, "--open", page, wire="compatible", vision="refuses")
    assert "cannot see images" in result["stderr"]
    assert "have not read anything" in result["stderr"]
    assert not vendor.images(len(vendor.requests) - 1)
    assert site.notes == ["1"]


def test_the_plan_outlasts_the_history(hotdesk):
    turns = iter(range(1000))

    def script(_):
        turn = next(turns)
        if turn == 0:
            return [["plan", {"text": "The code is 4711."}]]
        return [shell(f"seq {turn} {turn + 2500}")] if turn < 20 else [finish()]

    result, vendor = play(hotdesk, script, wire="compatible")
    restarts = [n for n, body in enumerate(vendor.requests) if n and len(body["messages"]) <= 2]
    assert restarts
    assert all("The code is 4711." in vendor.told(n) and "Do it" in vendor.told(n) for n in restarts)
    assert result["status"] == "succeeded"


def test_a_kept_desktop_takes_follow_ups_with_its_history(hotdesk, tmp_path):
    script = [
        [shell("echo one > /tmp/kept")],
        [finish("First.")],
        [shell("cat /tmp/kept more.txt")],
        [finish("Second.")],
    ]
    (tmp_path / "more.txt").write_text("two")

    def times_kept():
        logs = (tmp_path / "home/runs").glob("*/events.jsonl")
        return sum(log.read_text().count("desktop is kept") for log in logs)

    with Vendor(script) as vendor:
        process = hotdesk("run", "Begin", "--keep", "--json", "--network", "none", env=vendor.env, wait=False)
        eventually(lambda: times_kept() == 1)
        assert hotdesk("say", "last", "Now go on", "-i", "more.txt").returncode == 0
        eventually(lambda: times_kept() == 2)
        assert hotdesk("stop", "last").returncode == 0
        result = json.loads(process.communicate()[0])
    assert "Now go on" in vendor.told(2)
    assert "Begin" in json.dumps(vendor.requests[3])
    assert "one\ntwo" in vendor.told(3)
    assert (result["status"], result["answer"], process.returncode) == ("succeeded", "Second.", 0)
    assert not Path(result["dir"], "control").is_symlink()
