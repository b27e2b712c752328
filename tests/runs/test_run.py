import base64
import json
import re
import signal
import subprocess
import sys

import pytest

from runner.errors import BadInput
from runner.runs import report
from runner.runs.control_server import serve_control
from runner.runs.events import Connection, Decision, Intent, Message, Notice, Outcome, Question, Turn
from runner.runs.log import read_events
from runner.runs.reader import read_result, remove_run
from runner.runs.store import find_run, is_alive

KILLED = """
import os, signal
from runner.runs.events import Intent
from runner.runs.run import Run
from runner.runs.task import Task

run = Run.create(Task(text="Save it", output="out"))
run.probe.touch()
run.emit(Intent(step=1, action={}, summary="press ctrl+s"))
(run.files / "saved.txt").write_text("saved")
with open(run.dir / "events.jsonl", "a") as log:
    log.write('{"kind": "outco')
os.kill(os.getpid(), signal.SIGKILL)
"""


def turn(cost, text=""):
    return Turn(text=text, usage={"input_tokens": 10}, cost_usd=cost, seconds=1)


def act(run, step, picture, point=None, text=""):
    run.emit(Intent(step=step, action={}, summary=text or "click", point=point))
    run.emit(Outcome(step=step, ok=True, text=text, window=text, screen=run.save_screen(picture), seconds=0.1))


def test_events_are_stored_before_listeners_hear_them(start):
    run = start()
    heard = []
    run.listeners.append(lambda event: heard.append((event.kind, list(read_events(run.dir))[-1].kind)))
    run.emit(turn(0.1))
    run.finish("stopped", "Ctrl-C")
    run.emit(Notice(text="late"))
    assert heard == [("turn", "turn"), ("ended", "ended")]
    assert [event.kind for event in read_events(run.dir)] == ["started", "turn", "ended"]


def test_the_result_adds_up_the_events(start):
    run = start(text="Look")
    run.emit(turn(0.1))
    run.emit(turn(0.2))
    act(run, 1, b"picture")
    for _ in range(2):
        run.emit(Connection(host="a.test", port=443, allowed=False, reason="no", flag="--allow-host a.test"))
    assert (run.turns, run.actions, run.cost_usd, run.totals.usage) == (2, 1, 0.3, {"input_tokens": 20})
    assert is_alive(run.id)
    assert read_result(run.dir).status == "running"
    result = run.finish("succeeded", "", {"total": 3})
    stored = json.loads((run.dir / "result.json").read_text())
    assert (stored["version"], stored["id"], stored["answer"], stored["cost_usd"]) == (1, run.id, {"total": 3}, 0.3)
    assert stored["refused_hosts"] == [{"host": "a.test", "port": 443, "reason": "no", "flag": "--allow-host a.test"}]
    assert result.screenshot.read_bytes() == b"picture"
    assert not is_alive(run.id)
    assert run.finish("error", "again") is result


@pytest.mark.parametrize(
    ("kind", "prices", "cost"),
    [("run", [0.5, None], None), ("run", [], None), ("desk", [], None), ("replay", [], 0), ("run", [0.0], 0)],
)
def test_an_unknown_cost_is_never_zero(start, kind, prices, cost):
    run = start(kind=kind)
    for price in prices:
        run.emit(turn(price))
    assert run.finish("succeeded", "").cost_usd == cost


def test_a_repeated_picture_is_stored_once(start):
    run = start()
    first, again, other = map(run.save_screen, (b"a", b"a", b"b"))
    assert first == again != other
    assert len(list((run.dir / "screens").iterdir())) == 2


def test_broken_text_does_not_break_the_record(start, write):
    name = "caf\udce9.txt" if sys.platform == "linux" else "cafe.txt"
    run = start(text="caf\udce9", inputs=[write(name)], output=f"out {name}")
    run.emit(turn(0.1, "half \ud83d"))
    run.emit(Intent(step=1, action={"\ud83d": "\ud83d"}, summary="type"))
    write(run.files / "new.txt")
    run.finish("succeeded", "", {"\ud83d": ["\ud83d", float("nan")]})
    assert read_result(run.dir).answer == {"?": ["?", None]}
    assert len(list(read_events(run.dir))) == 4


def test_a_killed_run_is_finished_by_its_first_reader(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -signal.SIGKILL
    folder = find_run("last")
    result = read_result(folder)
    assert (result.status, result.actions, [file.path for file in result.files]) == ("error", 1, ["saved.txt"])
    assert [event.kind for event in read_events(folder)] == ["started", "intent", "ended"]
    assert "The run ended before this action did" in (folder / "report.html").read_text()
    assert not (tmp_path / "out").exists()
    assert read_result(folder) == result


@pytest.mark.parametrize("tidy", [read_result, remove_run])
async def test_a_socket_that_outlives_the_result_is_removed(start, tidy):
    run = start()
    async with serve_control(run.dir, {}):
        address = (run.dir / "control").readlink()
        read_result(run.dir)
        assert address.is_socket()
        assert address.parent.stat().st_mode & 0o777 == 0o700
        run.finish("succeeded", "")
        tidy(run.dir)
        assert not address.parent.exists()


def test_runs_are_found_by_id_prefix_or_last(start, monkeypatch):
    with pytest.raises(BadInput, match="no runs yet"):
        find_run("last")
    ids = iter(["abc22222", "abc22222", "abc11111"])
    monkeypatch.setattr("secrets.token_hex", lambda _: next(ids))
    first, second = start(), start()
    assert [find_run(name) for name in ("abc22222", "abc2", "last")] == [first.dir, first.dir, second.dir]
    for name, complaint in (("abc", "fits 2 runs"), ("..", "no run"), ("", "no run")):
        with pytest.raises(BadInput, match=complaint):
            find_run(name)


def test_the_report_puts_the_point_on_the_picture_from_before(start):
    run = start()
    run.save_screen(b"first")
    act(run, 1, b"second", point=(10, 20))
    act(run, 2, b"second")
    act(run, 3, b"third", point=(30, 40))
    run.finish("succeeded", "")
    page = (run.dir / "report.html").read_text()
    pictures = {name: base64.b64decode(data) for name, data in re.findall(r'<image id="(.*?)".*?base64,(.*?)"', page)}
    marked = re.findall(r'<use href="#(\S*)"/>\s*<g class="point" transform="translate\((.*?)\)', page)
    assert [(pictures[name], point) for name, point in marked] == [(b"first", "10 20"), (b"second", "30 40")]
    assert len(pictures) == 3


def test_the_report_puts_an_answer_with_its_question(start):
    run = start()
    run.emit(Question(id=1, topic="question", text="Which month?"))
    run.emit(Message(sender="user", text="March"))
    run.emit(Decision(question=1, approved=True, by="user"))
    run.emit(Message(sender="user", text="Hurry"))
    run.finish("succeeded", "")
    card, _, rest = (run.dir / "report.html").read_text().partition("Which month?")[2].partition("</li>")
    assert ("March" in card, "Hurry" in card, "March" in rest, "Hurry" in rest) == (True, False, False, True)


def test_the_report_keeps_text_as_text(start, write):
    attack = '"><script>alert(1)<'
    run = start(text=attack)
    run.emit(turn(None, attack))
    act(run, 1, b"picture", text=attack)
    write(run.files / attack)
    run.finish("failed", attack, attack)
    page = (run.dir / "report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "default-src 'none'" in page


def test_a_long_report_keeps_the_latest_pictures(start, monkeypatch):
    monkeypatch.setattr(report, "_MOST_PICTURE_BYTES", 4)
    run = start()
    for step in range(1, 6):
        act(run, step, b"p%d" % step)
    run.finish("succeeded", "")
    page = (run.dir / "report.html").read_text()
    assert {base64.b64decode(data) for data in re.findall(r'base64,(.*?)"', page)} == {b"p4", b"p5"}
    assert "The first 3 pictures are left out" in page
