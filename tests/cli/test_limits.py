"""Input that is too large or too deep gets one short sentence, and never a traceback."""

import json

import pytest

from tests.support.agent import finish, play
from tests.support.vendor import Fault, Vendor

DEEP = "[" * 5000 + "]" * 5000
TASK_FILE = ("t.toml", "run --file t.toml")
CASES = {
    "deep task file": (*TASK_FILE, f"task = {DEEP}", "64 levels"),
    "dotted task file": (*TASK_FILE, "task" + ".a" * 1500 + " = 1", "64 levels"),
    "large task file": (*TASK_FILE, "#" * 2_000_001, "over 2 MB"),
    "long number": (*TASK_FILE, "max_steps = " + "9" * 5000, "not valid TOML"),
    "long key": (*TASK_FILE, "a" * 50_000 + " = 1", "is unknown"),
    "deep settings": ("home/hotdesk.toml", "run x", f"expose = {DEEP}", "64 levels"),
    "deep batch": ("b.toml", "batch b.toml --dry-run", f"row = {DEEP}", "64 levels"),
    "ragged batch": ("b.json", "batch b.json --dry-run", json.dumps([{n: 1} for n in range(4000)]), "different keys"),
    "deep actions": ("unused", f"desk do last {DEEP}", "", "64 levels"),
}


@pytest.mark.parametrize("case", CASES)
def test_too_much_is_refused_in_a_sentence(hotdesk, tmp_path, case):
    name, line, content, words = CASES[case]
    (tmp_path / "home").mkdir()
    (tmp_path / name).write_text(content)
    with Vendor([]) as vendor:
        done = hotdesk(*line.split(), env=vendor.env)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert words in done.stderr
    assert len(done.stderr) < 2100


def test_a_reply_that_is_too_deep_or_large_does_not_break_the_run(hotdesk):
    script = [
        Fault(503, headers={"retry-after": 0}, body=DEEP),
        [["desktop", {"actions": DEEP}]],
        [finish("x" * 4_000_000)],
    ]
    result, vendor = play(hotdesk, script)
    assert "64 levels" in vendor.told(2)
    assert result["status"] == "error"
    assert "over 4 MB" in result["reason"]


def test_an_answer_too_deep_to_read_back_is_not_stored(hotdesk):
    result, _ = play(hotdesk, [[finish(json.loads("[" * 300 + "]" * 300))]])
    assert (result["status"], result["exit"], result["answer"]) == ("error", 3, None)
