"""`hotdesk batch` on one machine, with real desktops."""

import json
import signal
from collections import Counter

import pytest

from tests.queue.support import PATIENCE, Actor, column, results
from tests.support.agent import desktop, finish, shell
from tests.support.driving import action, click, eventually, opened
from tests.support.vendor import KEY, Fault

BATCH = ("batch", "rows.csv", "--task", "Do <<{name}>>", "--network", "none", "-o", "out")
QUOTE = """<label>Name <input id=who></label> <button onclick="note(who.value); out.innerText = 'Price: ' +
who.value.length * 111 + ' EUR'">Quote</button><p id=out></p>"""


@pytest.fixture
def rows(tmp_path):
    return lambda *lines: (tmp_path / "rows.csv").write_text("\n".join(lines))


def test_each_row_gets_its_own_files_and_a_line_of_results(machine, rows, tmp_path):
    rows("Name;Status", "ann;new", "bob;=1+1", "cy;007")
    (tmp_path / "in").mkdir()
    for name in ("ann", "bob", "cy"):
        (tmp_path / f"in/{name}.txt").write_text(name.upper())
    schema = {"type": "object", "properties": {"word": {"type": "string"}, "size": {"type": "integer"}}}
    (tmp_path / "schema.json").write_text(json.dumps(schema))

    def part(name, turn):
        if name == "bob":
            return [finish("No such customer", "impossible")]
        return [finish({"word": f"@<b>{name}", "size": -3})] if turn else [shell("cat *.txt > copy.out")]

    with Actor(part) as actor:
        here = machine(**actor.env)
        command = (*BATCH, "-i", "in/{name}.txt", "--schema", "schema.json", "-j", 2)
        summary = here.json(*command, expect=1)
        out, table = tmp_path / "out", results(tmp_path / "out")
        assert (summary["done"], summary["failed"]) == (2, 1)
        assert [[row[it] for it in ("Name", "Status", "result_status", "word", "size", "files")] for row in table] == [
            ["ann", "new", "succeeded", "'@<b>ann", "-3", "0001/copy.out"],
            ["bob", "'=1+1", "failed", "", "", ""],
            ["cy", "007", "succeeded", "'@<b>cy", "-3", "0003/copy.out"],
        ]
        assert [(out / f"000{n}/copy.out").read_text() for n in (1, 3)] == ["ANN", "CY"]
        assert sum(map(float, column(out, "cost_usd"))) == pytest.approx(summary["cost_usd"], abs=1e-5)
        report = (out / "report.html").read_text()
        assert "No such customer" in report
        assert "<b>ann" not in report
        assert (out / "reports/0002.html").exists()
        assert {run["id"] for run in here.json("ls")} == set(column(out, "run"))
        assert len(list((here.home / "runs").iterdir())) == 3, "a spare desktop leaves no folder"
        assert not any(KEY.encode() in path.read_bytes() for path in here.home.glob("queue.sqlite*"))

        rows("Name;Status", "cy;007", "bob;=1+1", "ann;new")
        here(*command, expect=1)
        assert results(out) == table
        here(*command, "--retry", "failed", expect=1)
        assert actor.begun == {"ann": 1, "bob": 2, "cy": 1}
        assert "another task" in here(*command, "--task", "Undo <<{name}>>", expect=2).stderr


def test_a_killed_batch_goes_on_and_repeats_nothing_that_acted(machine, rows, site, tmp_path):
    rows("name", "done", "acts", "looks", "later")
    page = site.page(QUOTE)
    site.notes.clear()

    def part(name, turn):
        if name == "acts" and not turn:
            return [desktop(action("fill", fields={"Name": name}), click("Quote"))]
        if name in ("acts", "looks"):
            actor.hold(name)
        return [finish()]

    with Actor(part) as actor:
        here = machine(**actor.env)
        command = (*BATCH, "--open", page, "--expose", site.port, "-j", 2)
        process = here.start(*command)
        actor.wait_until_holding("acts", "looks")
        assert "running into" in here(*command, expect=2).stderr
        process.kill()
        process.wait()
        actor.go.set()
        assert "--retry interrupted" in here(*command, expect=1).stderr
        assert column(tmp_path / "out", "status") == ["succeeded", "interrupted", "succeeded", "succeeded"]
        assert (actor.begun, site.notes) == ({"done": 1, "acts": 1, "looks": 2, "later": 1}, ["acts"])
        here(*command, "--retry", "interrupted")
        assert site.notes == ["acts", "acts"]


def test_a_bad_key_pauses_and_a_budget_caps(machine, rows, tmp_path):
    rows("name", *"abcde")
    is_refused = True
    with Actor(lambda name, turn: Fault(401, "No") if is_refused else [finish()]) as actor:
        here, out = machine(**actor.env), tmp_path / "out"
        assert "check ANTHROPIC_API_KEY" in here(*BATCH, "-j", 1, expect=3).stderr
        assert (column(out, "status"), len(actor.requests)) == (["queued"] * 5, 1)

        is_refused = False
        assert "--budget raises it" in here(*BATCH, "-j", 1, "--budget", 0.000001, expect=3).stderr
        assert column(out, "status").count("succeeded") <= 1
        budget = 2.5 * here.json("queue", "list")[0]["cost_usd"]
        summary = here.json(*BATCH, "-j", 1, "--budget", budget, expect=3)
        assert summary["cost_usd"] <= budget
        assert (summary["done"] < 5, summary["failed"]) == (True, 0)
        here(*BATCH)
        assert column(out, "status") == ["succeeded"] * 5


@pytest.mark.parametrize("how", ["signal", "kill switch"])
def test_a_stopped_batch_leaves_its_rows_to_do(machine, rows, tmp_path, how):
    rows("name", "a", "b")
    with Actor(lambda name, turn: actor.hold(name) or [finish()]) as actor:
        here = machine(**actor.env)
        process = here.start(*BATCH, "-j", 1)
        actor.wait_until_holding("a")
        process.send_signal(signal.SIGINT) if how == "signal" else here("stop")
        assert process.wait(PATIENCE) == 130
        assert column(tmp_path / "out", "status") == ["queued", "queued"]


def test_the_first_rows_recipe_does_the_rest(machine, rows, site, tmp_path):
    rows("Name,Page", "Annabel,usual", "Bo,usual", "Cyrus,changed")
    site.page(QUOTE, path="/usual")
    site.page(QUOTE.replace("Quote<", "Calculate<") + "<button>Quote</button>" * 2, path="/changed")
    site.notes.clear()

    def part(name, turn):
        if turn:
            return [finish(f"{len(name) * 111} EUR")]
        steps = [action("fill", fields={"Name": name}), click("Quote" if name == "Annabel" else "Calculate")]
        return [desktop(*steps, action("read"))]

    with Actor(part) as actor:
        here, out = machine(**actor.env), tmp_path / "out"
        here(*BATCH, "--open", site.url + "/{page}", "--expose", site.port, "--reuse", "-j", 2)
        assert column(out, "done_by") == ["agent", "recipe", "agent"]
        assert column(out, "answer") == ["777 EUR", "222 EUR", "555 EUR"]
        assert (float(results(out)[1]["cost_usd"]), set(actor.begun)) == (0, {"Annabel", "Cyrus"})
        assert Counter(site.notes) == {"Annabel": 1, "Bo": 1, "Cyrus": 1}

    rows("name", "Dorothea")
    keyless = machine()
    keyless("batch", "rows.csv", "--recipe", out / "recipe.toml", "--network", "none", "--expose", site.port)
    assert [(row["answer"], row["done_by"]) for row in results(tmp_path / "rows-results")] == [("888 EUR", "recipe")]


def test_an_answer_from_nowhere_keeps_the_agent(machine, rows, tmp_path):
    rows("name", "ann", "bob")

    def part(name, turn):
        return [finish(f"Worth {ord(name[0]) * 17}")] if turn else [desktop(opened("editor"))]

    with Actor(part) as actor:
        assert "No recipe can stand in" in machine(**actor.env)(*BATCH, "--reuse").stderr
    assert column(tmp_path / "out", "done_by") == ["agent", "agent"]


def test_a_cell_allows_no_host_and_a_waiting_row_can_be_answered(machine, rows, tmp_path):
    """The question comes before any look-up, and the answer is no, so nothing leaves the machine."""
    rows("name", "http://named-in-a-cell.invalid/")
    with Actor(lambda name, turn: [finish()] if turn else [desktop(opened(name))]) as actor:
        here = machine(**actor.env)
        process = here.start("batch", "rows.csv", "--task", "Do <<{name}>>", "-o", "out", "--attended")
        asked = next(line for line in process.stderr if "asks" in line)
        assert "reach named-in-a-cell.invalid?" in asked
        here("deny", "last")
        eventually(lambda: process.poll() is not None, PATIENCE)
    assert [each["host"] for each in here.json("show", "last")["refused_hosts"]] == ["named-in-a-cell.invalid"]


def test_someone_elses_results_are_not_overwritten(machine, rows, tmp_path):
    rows("name", "a")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/results.csv").write_text("mine")
    assert "name another folder" in machine()(*BATCH, "-j", 0, expect=2).stderr
    assert (tmp_path / "out/results.csv").read_text() == "mine"
