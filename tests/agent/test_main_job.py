"""`hotdesk run`, end to end, with only the model faked."""

import json
import os
import time
from pathlib import Path

import openpyxl
import pytest

from tests.support.agent import desktop, finish, play, shell
from tests.support.driving import action, click, containers_of, eventually, opened
from tests.support.vendor import KEY, Fault

SALES = "region,sum\nNorth,10\nSouth,32\n"
TASK = "Add a totals row and save as report.xlsx"


def test_a_sheet_goes_in_and_a_report_comes_out(hotdesk, tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    script = [
        ["Opening it.", desktop(opened("sales.csv"))],
        [
            desktop(
                action("write_cells", start="A4", rows=[["Total", "=SUM(B2:B3)"]]),
                action("save_as", file="report.xlsx"),
            )
        ],
        [finish("The total is 42.", files=["report.xlsx"])],
    ]
    result, vendor = play(hotdesk, script, "-i", "sales.csv", "-o", "out", "--expect", "report.xlsx", task=TASK)

    assert (result["status"], result["exit"], result["answer"]) == ("succeeded", 0, "The total is 42.")
    assert (result["turns"], result["actions"]) == (3, 3)
    assert result["cost_usd"] > 0
    assert [file["path"] for file in result["files"]] == ["report.xlsx"]
    report = tmp_path / "out/report.xlsx"
    assert [cell.value for cell in openpyxl.load_workbook(report, data_only=True).active[4]] == ["Total", 42]
    assert report.stat().st_uid == os.getuid()
    assert (tmp_path / "sales.csv").read_text() == SALES

    assert "3 | South | 32" in vendor.told(1)
    assert "as saved, holds" in vendor.told(2)
    assert "turn 3" in result["stderr"]
    assert "save as report.xlsx" in result["stderr"]
    folder = Path(result["dir"])
    assert {"task.json", "events.jsonl", "screens", "files", "result.json", "report.html"} <= set(os.listdir(folder))  # noqa: PTH208
    assert not any(KEY.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert not containers_of(result["id"])
    assert result["id"] in hotdesk("ls").stdout


@pytest.mark.parametrize(
    ("wire", "model"),
    [("anthropic", None), ("anthropic", "claude-sonnet-4-6"), ("openai", None), ("gemini", None), ("compatible", None)],
)
def test_every_vendors_own_tool_works_the_desktop(hotdesk, site, wire, model):
    page = site.page(
        """<textarea style="position:fixed;inset:0 0 0 50%" onkeyup="event.key == 'Enter' && note(value)">"""
    )
    site.notes.clear()
    aim = [750, 500] if wire == "gemini" else [960, 400]
    calls = [["left_click", {"coordinate": aim}], ["type", {"text": "Ça 好"}], ["key", {"text": "Return"}]]
    if wire == "compatible":
        calls = [desktop(*({"action": name, **fields} for name, fields in calls))]
    result, vendor = play(hotdesk, [calls, [finish()]], "--expose", site.port, "--open", page, wire=wire, model=model)
    assert result["status"] == "succeeded"
    assert site.notes == ["Ça 好\n"]
    assert "Clicked an unnamed field" in vendor.told(1)
    assert len(vendor.images(1)) >= 1


def test_a_pixel_only_model_can_start_an_app_from_the_panel_and_save(hotdesk):
    script = [
        [["left_click", {"coordinate": [105, 786]}]],
        [["type", {"text": "7\n"}], ["key", {"text": "ctrl+s"}]],
        [["key", {"text": "ctrl+a"}], ["type", {"text": "seven.xlsx\n"}], ["screenshot", {}]],
        ["I saved seven.xlsx."],
    ]
    result, vendor = play(hotdesk, script, "--expect", "*.xlsx", "--gui-only")
    assert "LibreOffice Calc" in vendor.told(1)
    assert result["status"] == "succeeded"
    assert openpyxl.load_workbook(Path(result["dir"], "files/seven.xlsx")).active["A1"].value == 7
    assert "shell" not in vendor.tools()


def test_errors_go_back_to_the_model_and_no_action_is_repeated_on_a_retry(hotdesk):
    script = [
        [["left_click", {"coordinate": [9999, 5]}], ["type", {"text": "never"}]],
        [desktop({"action": "teleport"})],
        [desktop(*[action("screenshot")] * 51)],
        [shell("echo x >> count; exit 3")],
        Fault(429, headers={"retry-after": "0"}),
        Fault(drop=True),
        [shell("cat count; sleep 30", timeout=0.5)],
        [finish(files=["count"])],
    ]
    result, vendor = play(hotdesk, script)
    assert "off the screen" in vendor.told(1)
    assert "Not executed" in vendor.told(1)
    assert "no action 'teleport'" in vendor.told(2)
    assert "50 actions at most" in vendor.told(3)
    assert "Exit status 3" in vendor.told(6)
    assert "Stopped after 0.5 s.\nx" in vendor.told(7)
    assert Path(result["dir"], "files/count").read_text() == "x\n"
    assert result["status"] == "succeeded"


def test_a_vision_model_finds_what_has_no_name_and_its_calls_count(hotdesk, site):
    page = site.page("""<div onclick="note('hit')" style="position:fixed;left:620px;top:274px;width:40px;height:40px;
        border-radius:50%;background:red"></div>""")
    site.notes.clear()
    script = [[desktop(click("the round dot"))], ["[505, 495]"], ["[480, 520]"], [finish()]]
    result, vendor = play(hotdesk, script, "--expose", site.port, "--open", page)
    assert site.notes == ["hit"]
    assert "the round dot" in vendor.told(1)
    assert result["turns"] == 4


def test_a_click_on_a_place_that_has_changed_since_the_screenshot_is_held_back(hotdesk, site):
    site.routes["/go"] = lambda request: request.answer(b"ok", 200 if site.notes else 404)
    page = site.page("""<button id=b onclick="note('pressed')" style="position:fixed;inset:0">Keep</button><script>
        const poll = setInterval(async () => {
          if ((await fetch("/go")).ok) {
            clearInterval(poll); b.style.background = "red"; b.textContent = "Wipe"; note("swapped") }
        }, 300)</script>""")
    site.notes.clear()

    def late(_):
        site.notes.append("thinking")
        eventually(lambda: "swapped" in site.notes)
        time.sleep(0.5)
        return [["left_click", {"coordinate": [640, 440]}]]

    _, vendor = play(hotdesk, [late, [finish()]], "--expose", site.port, "--open", page)
    assert 'there is now button "Wipe"; nothing was pressed' in vendor.told(1)
    assert "pressed" not in site.notes


def test_a_task_file_runs_from_any_folder(hotdesk, tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "job/in.txt").write_text("seven")
    (tmp_path / "job/shape.json").write_text(json.dumps({"type": "object", "required": ["n"]}))
    text = 'task = "Count"\r\ninput = "in.txt"\r\nschema = "shape.json"\r\nmax-steps = 5\r\n'
    (tmp_path / "job/task.toml").write_text(text, encoding="utf-8-sig")
    script = [[shell("cat in.txt")], [finish("{}")], [finish('{"n": 7}')]]
    result, vendor = play(hotdesk, script, "--file", "job/task.toml", task="Count it")
    assert "seven" in vendor.told(1)
    assert "'n' is a required property" in vendor.told(2)
    assert result["answer"] == {"n": 7}
