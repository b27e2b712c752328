import json
import os
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from runner.cli import history
from runner.cli.terminal import printable
from runner.errors import BadInput, EnvironmentFault
from runner.runs.events import Connection, Intent, Outcome
from runner.runs.run import Run
from runner.runs.task import Task

ESCAPE = "\x1b]0;title\x07\x9b2J\r\u202e"


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTDESK_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("runner.sandbox.sweep.sweep", lambda: ["Removed a container."])
    monkeypatch.chdir(tmp_path)


def call(command, *arguments, **options):
    return CliRunner().invoke(command, arguments, catch_exceptions=False, **options)


def finished(text="Add totals", days_ago=0):
    run = Run.create(Task(text=text))
    run.emit(Intent(step=1, action={}, summary=f"click {text}", point=(3, 4)))
    run.emit(Outcome(step=1, ok=False, text=text, seconds=0))
    run.emit(Connection(host="a.test", port=443, allowed=False, reason="not named", flag="--allow-host a.test"))
    (run.files / "report.txt").write_text("totals")
    run.finish("succeeded", "", text)
    os.utime(run.dir, (time.time() - days_ago * 86400,) * 2)
    return run


def test_ls_lists_the_newest_first():
    assert call(history.ls).stdout == ""
    assert call(history.ls, "--json").stdout == "[]\n"
    old, live = finished("two\nlines"), Run.create(Task(text="Busy"))
    rows = [line.split() for line in call(history.ls).stdout.splitlines()[1:]]
    assert [(*row[:2], row[-1]) for row in rows] == [(live.id, "running", "Busy"), (old.id, "succeeded", "lines")]
    assert [row["id"] for row in json.loads(call(history.ls, "--json", "-n", "1").stdout)] == [live.id]


def test_ls_finishes_an_abandoned_run_and_gets_past_a_damaged_one():
    damaged, abandoned = finished(), finished()
    (damaged.dir / "result.json").write_text("{")
    (abandoned.dir / "result.json").unlink()
    listed = call(history.ls)
    assert f"{abandoned.id}  succeeded" in listed.stdout
    assert f"{damaged.id} is damaged" in listed.stderr


def test_ls_imports_nothing_slow():
    runs = finished(), Run.create(Task())
    code = "import sys; from runner.cli.history import ls; ls([], standalone_mode=False); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {run.id for run in runs} <= words
    assert not words & {"pydantic", "rich", "jinja2", "asyncio"}


def test_show_and_audit():
    run = finished()
    shown = call(history.show, "last").stdout
    assert "report.txt (6 B)" in shown
    assert "allow it with --allow-host a.test" in shown
    assert json.loads(call(history.show, run.id[:4], "--json").stdout)["dir"] == str(run.dir)
    trail = call(history.audit, "last").stdout.splitlines()
    assert [line.split()[1] for line in trail] == ["started", "action", "failed", "refused", "ended"]
    assert [json.loads(line)["kind"] for line in call(history.audit, "last", "--json").stdout.splitlines()][
        -1
    ] == "ended"


@pytest.mark.parametrize("command", ["ls", "ls --json", "show last", "show last --json", "audit last"])
def test_text_stays_text_and_no_color_is_respected(command):
    finished(ESCAPE)
    name, *arguments = command.split()
    output = call(getattr(history, name), *arguments, color=True, env={"NO_COLOR": "1"}).stdout_bytes.decode()
    assert "title" in output
    assert output.replace("\n", "").isprintable()


def test_colour_is_for_terminals_only():
    finished()
    assert "\x1b[32m" in call(history.ls, color=True).stdout
    assert "\x1b" not in call(history.ls).stdout


def test_printable_keeps_ordinary_text():
    assert printable("季度 👍🏽 👨‍👩‍👧\tÉ\r\nmore\x1b[2J\udce9") == "季度 👍🏽 👨‍👩‍👧\tÉ\nmore\\x1b[2J\\udce9"


def test_files_lists_or_copies(tmp_path):
    run = finished()
    assert call(history.files, "last").stdout == f"{run.files / 'report.txt'}\n"
    for _ in range(2):
        assert call(history.files, "last", "-o", "out").stdout == "out/report.txt\n"
    assert (tmp_path / "out/report.txt").read_text() == "totals"
    with pytest.raises(BadInput, match="output folder"):
        call(history.files, "last", "-o", "out/report.txt")


def test_a_live_runs_files_are_copied_but_not_pointed_to():
    run = Run.create(Task())
    (run.files / "draft.txt").write_text("so far")
    assert call(history.files, run.id, "-o", "out").stdout == "out/draft.txt\n"
    with pytest.raises(BadInput, match="still running"):
        call(history.files, run.id)


def test_rm_removes_nothing_if_one_is_live_or_unknown():
    done, live = finished(), Run.create(Task())
    for other, complaint in ((live.id, "still running"), ("nonsense", "no run")):
        with pytest.raises(BadInput, match=complaint):
            call(history.rm, done.id, other)
    assert done.dir.exists()
    call(history.rm, done.id, done.id[:6])
    assert not done.dir.exists()


def test_clean_deletes_only_old_finished_runs_and_only_when_told():
    old, recent, live = finished(days_ago=40), finished(days_ago=2), Run.create(Task())
    os.utime(live.dir, (0, 0))
    with pytest.raises(BadInput, match="--yes"):
        call(history.clean)
    with pytest.raises(BadInput, match="not an age"):
        call(history.clean, "--older-than", "7", "--yes")
    assert old.dir.exists()
    output = call(history.clean, "--yes").stdout
    assert "Removed a container." in output
    assert old.id in output
    assert [run.dir.exists() for run in (old, recent, live)] == [False, True, True]


@pytest.mark.parametrize(("reply", "kept"), [("n\n", True), ("\n", True), ("y\n", False)])
def test_clean_asks_at_a_terminal(monkeypatch, reply, kept):
    run = finished(days_ago=2)
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
    call(history.clean, "--older-than", "1d", input=reply)
    assert run.dir.exists() == kept


def test_clean_works_without_docker(monkeypatch):
    def no_engine():
        raise EnvironmentFault("Docker is not running.")

    monkeypatch.setattr("runner.sandbox.sweep.sweep", no_engine)
    run = finished(days_ago=40)
    assert "Docker is not running." in call(history.clean, "--yes").stderr
    assert not run.dir.exists()
