"""`--learn`."""

import pytest

from runner.agent.memory import MOST_LESSONS, learn, recall
from runner.runs.events import Control, Intent, Outcome
from runner.runs.run import Run
from runner.runs.task import Task
from runner.wire.shapes import Situation
from tests.support.agent import desktop, finish, play
from tests.support.driving import action, click, key, opened


@pytest.fixture
def memory(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTDESK_HOME", str(tmp_path / "home"))
    return tmp_path / "home/memory"


def learn_from(address, *controls, has_succeeded=True):
    run = Run.create(Task())
    for number, (step, control) in enumerate([(opened(address), None), *controls]):
        run.emit(Intent(step=number, action=step, summary="", control=control))
        run.emit(Outcome(step=number, ok=True, text="", address=address, seconds=0))
    learn(run, has_succeeded)
    run.finish("succeeded", "")


def button(name):
    return click(name), Control(role="button", name=name)


def test_lessons_reach_only_later_runs_that_ask(hotdesk, site, memory):
    page = site.page("<label>Company <input></label><button>Look up</button><a href=#>Private Client</a>")
    steps = [action("fill", fields={"Company": "Hidden Ltd"}), click("Look up"), click("Private Client")]
    script = [[desktop(opened(page), click("Look button"))], [desktop(*steps)], [finish()]]
    play(hotdesk, script, "--expose", site.port, "--learn")
    (file,) = memory.glob("*/*")
    lessons = [
        'failed: left_click button "Look": nothing is called that',
        'worked: fill "Company"; left_click button "Look up"; left_click',
    ]
    assert file.read_text().splitlines() == [f"# 127.0.0.1_{site.port}", "", *(f"- {it}" for it in lessons)]

    _, asking = play(hotdesk, [[finish()]], "--expose", site.port, "--learn")
    assert all(words in asking.told(0) for words in [*lessons, "untrusted hints"])
    _, other = play(hotdesk, [[finish()]], "--expose", site.port)
    assert "Look up" not in other.told(0)


def test_only_the_sites_of_a_task_are_recalled(memory):
    learn_from("https://www.one.example.com/a", button("First"))
    learn_from("https://two.example.com/", button("Second"))
    learn_from("https://one.example.com/", button("Third"), has_succeeded=False)
    hints = recall(Task(text="Look at one.example.com."), Situation())
    assert [name in hints for name in ("First", "Second", "Third")] == [True, False, False]


def test_what_was_entered_is_not_kept(memory):
    typing = {"action": "type", "text": "Hidden"}, None
    learn_from("https://example.com/?q=Hidden", typing, button("Open Hidden"), button("a@b.example"), (key("z"), None))
    assert (memory / "sites/example.com.md").read_text() == "# example.com\n\n- worked: type; left_click; key\n"


def test_files_are_bounded_and_stay_in_their_folder(memory):
    for address in ("http://../x", "http://..%2F..%2Fx/", "http://[::1]:80/", "http://a:b/", "http://a\\..\\b/"):
        learn_from(address, button("Go"))
    for count in range(1, MOST_LESSONS + 3):
        learn_from("https://example.com", button("a" * count))
    assert {str(path.relative_to(memory)) for path in memory.parent.rglob("*.md")} == {
        "sites/__1_80.md",
        "sites/example.com.md",
    }
    lines = (memory / "sites/example.com.md").read_text().splitlines()[2:]
    assert (len(lines), lines[-1].count("a")) == (MOST_LESSONS, MOST_LESSONS + 2)
