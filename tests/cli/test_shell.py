"""Life in a shell: completion, colour, and readers that go away."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from runner.cli.progress import Progress
from runner.runs.events import Decision, Message, Question, Started, Turn
from runner.runs.run import Run
from runner.runs.task import Task
from tests.support.agent import finish, shell
from tests.support.vendor import Vendor

ASK_BASH = """
eval "$(_HOTDESK_COMPLETE=bash_source hotdesk)"
COMP_WORDS=(hotdesk "$@") COMP_CWORD=$#
"$(complete -p hotdesk | sed -E 's/.*-F ([^ ]+).*/\\1/')" hotdesk
echo "${COMPREPLY[@]}"
"""


@pytest.fixture
def run_id(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTDESK_HOME", str(tmp_path / "home"))
    return Run.create(Task()).finish("succeeded", "").id


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


def completions(*words):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    line = ["bash", "-c", ASK_BASH, "bash", *words]
    return subprocess.check_output(line, env=os.environ | {"PATH": path}, text=True).split()


def test_bash_completes_commands_options_and_runs(run_id):
    assert completions("rep") == ["replay"]
    assert completions("run", "--max-s") == ["--max-steps"]
    assert completions("run", "--network", "n") == ["none"]
    assert completions("show", "") == ["last", run_id]
    assert completions("rm", "last", run_id[:3]) == [run_id]


@pytest.mark.parametrize("line", ["ls", "audit last", "show last --json", "--help"])
def test_a_closed_pipe_is_met_in_silence(hotdesk, run_id, closed_pipe, line):
    assert hotdesk(*line.split(), stdout=closed_pipe).stderr == ""


def test_a_run_outlives_the_reader_of_its_progress(hotdesk, tmp_path, closed_pipe):
    with Vendor([[shell("echo kept > a.txt")], [finish()]]) as vendor:
        flags = ["--network", "none", "-o", "out", "--json"]
        process = hotdesk("run", "Do it", *flags, env=vendor.env, wait=False, stderr=closed_pipe)
        result = json.loads(process.communicate()[0])
    assert (result["status"], process.returncode) == ("succeeded", 0)
    assert (tmp_path / "out/a.txt").read_text() == "kept\n"


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_no_color_holds_on_a_real_terminal(hotdesk, run_id, no_color, is_coloured):
    screen, terminal = pty.openpty()
    hotdesk("show", "last", stdout=terminal, env={"NO_COLOR": no_color})
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as file, suppress(OSError):
        while chunk := file.read(4096):
            shown += chunk
    assert b"succeeded" in shown
    assert (b"\x1b" in shown) == is_coloured


def test_progress_counts_from_the_start_and_takes_words_for_an_answer(capsys):
    progress = Progress()
    for event in (
        Started(time=100),
        Turn(time=102, text="", usage={}, cost_usd=0, seconds=1),
        Question(id=1, topic="question", text="Which month?"),
        Message(sender="user", text="March"),
        Decision(question=1, approved=True, by="user"),
    ):
        progress(event)
    turn, *rest = capsys.readouterr().err.splitlines()
    assert turn.endswith(" 2.0s]")
    assert rest == ["? (1) Which month? [answer in words]", "! Passed on."]
