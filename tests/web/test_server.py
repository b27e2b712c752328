"""The page's server, on stored runs and bad input."""

import asyncio
import json
import os
import shutil
import sys

import pytest

from runner.queue import claims, ledger
from runner.queue.intake import of_file, of_task
from runner.queue.tickets import COMMON_QUEUE, Ticket
from runner.runs.events import Decision, Intent, Question, Steered
from runner.runs.run import Run
from runner.runs.task import Task
from tests.web.page import served, soon


@pytest.fixture(scope="module")
async def page(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOTDESK_HOME", str(tmp_path_factory.mktemp("page")))
        async with served(HOTDESK_MAX_SHARED_MB="1") as page:
            yield page


async def test_data_needs_the_token_and_the_pages_own_host_and_origin(page):
    async def status(token, **headers):
        return (await page.http.get("/api/runs", params={"token": token}, headers=headers)).status_code

    assert await status(page.token, origin=page.url) == 200
    assert [await status(token) for token in ("", "é", page.token[:-1])] == [401] * 3
    assert await status(page.token, host=f"rebound.example:{page.port}") == 403
    for origin in ("null", f"http://127.0.0.1:{page.port + 1}"):
        assert await status(page.token, origin=origin) == 403
    front = await page.http.get("/")
    assert "script-src 'self';" in front.headers["content-security-policy"]
    assert page.token not in front.text
    assert "set-cookie" not in front.headers


@pytest.mark.parametrize(
    ("files", "fields", "sentence"),
    [
        ([], {"task": "Do it"}, "No model key is set"),
        ([], {"task": " "}, "There is no task"),
        ([], {"task": "Do it", "max_cost": -1}, "`max_cost` should be greater than 0"),
        ([], {"task": "Do it", "approve": ["all"]}, "may not set `approve`"),
        ([], {"task": "Do it", "input": ["/etc/passwd"]}, "may not set `input`"),
        ([], {"task": "Do it", "network": "open"}, "may not set `network`"),
        ([("..", b"")], {"task": "Do it"}, "cannot be called"),
        ([("big", bytes(2**20 + 1))], {"task": "Do it"}, "over 1 MB"),
    ],
)
async def test_a_bad_task_is_refused_in_a_sentence(page, files, fields, sentence):
    response = await page.post("runs", files, **fields)
    assert response.is_error
    assert sentence in response.json()["error"]


@pytest.mark.parametrize("body", [b"", b"{\n", b"[]\n", b'{"files": [{"name": "a", "size": 9}]}\nshort'])
async def test_a_broken_form_is_refused(page, body):
    assert (await page.send("runs", body)).status_code == 400


async def test_the_list_follows_runs_that_live_end_are_killed_or_are_damaged(page):
    live, killed, damaged = (Run.create(Task(text=f"Listed {name}")) for name in ("live", "killed", "damaged"))
    live.emit(Question(id=1, topic="site", text="First?"))
    live.emit(Question(id=2, topic="site", text="Second?"))
    live.emit(Decision(question=1, approved=True, by="user"))
    killed.emit(Intent(step=1, action={}, summary="click"))
    killed._lock.close()
    damaged.finish("failed", "No.")
    (damaged.dir / "result.json").write_text("{")
    listing = (await page.get("runs")).json()
    assert [[question["id"] for question in row["questions"]] for row in listing["live"]] == [[2]]
    assert {row["id"]: row["status"] for row in listing["ended"]} == {killed.id: "error", damaged.id: "error"}
    assert "was killed" in (await page.get(f"runs/{killed.id}")).json()["ending"]["reason"]
    assert "damaged" in (await page.get(f"runs/{damaged.id}")).json()["error"]

    offset = (await page.get(f"runs/{live.id}")).json()["offset"]
    live.finish("succeeded", "Yes.", {"total": 3})
    news = (await page.get(f"runs/{live.id}", offset=offset)).json()
    assert [event["kind"] for event in news["events"]] == ["ended"]
    assert json.loads(news["ending"]["answer"]) == {"total": 3}
    assert "has ended" in (await page.post(f"runs/{live.id}/pause")).text
    assert "no such command" in (await page.post(f"runs/{live.id}/do", actions=[])).text
    shutil.rmtree(killed.dir)
    assert [row["id"] for row in (await page.get("runs")).json()["ended"]] == [damaged.id, live.id]


async def test_many_runs_come_a_page_at_a_time_and_can_be_searched(page):
    model = Run.create(Task(text="Stored")).finish("succeeded", "Yes.")
    for number in range(300):
        (folder := model.dir.with_name(f"{number:08x}")).mkdir()
        shutil.copy(model.dir / "task.json", folder)
        os.utime(folder / "task.json", (number, number))
        stored = model.model_copy(update={"id": folder.name, "task": f"Invoice number-{number}."})
        (folder / "result.json").write_text(stored.model_dump_json())
    first = (await page.get("runs", words="invoice")).json()
    assert (len(first["ended"]), first["has_more"], first["ended"][0]["task"]) == (50, True, "Invoice number-299.")
    found = (await page.get("runs", words="NUMBER-7. succeeded")).json()
    assert ([row["id"] for row in found["ended"]], found["has_more"]) == (["00000007"], False)


async def test_the_report_shows_questions_decisions_and_steering(page):
    run = Run.create(Task(text="Reported"))
    screen = run.save_screen(b"\xff\xd8\xff")
    for event in (
        Question(id=1, topic="approval", text="Press <b>Send</b>?", screen=screen, point=(12, 34)),
        Decision(question=1, approved=False, by="user"),
        Decision(question=None, approved=True, by="flag", text="buy: click Buy"),
        Steered(what="taken_over"),
        Question(id=2, topic="site", text="Reach it?", flag="--allow-host example.com"),
        Decision(question=2, approved=False, by="nobody"),
        Question(id=3, topic="question", text="Which?"),
    ):
        run.emit(event)
    run.finish("stopped", "Stopped.")
    report = await page.get(f"runs/{run.id}/report")
    assert report.headers["content-disposition"].startswith("attachment")
    for words in (
        *("Press &lt;b&gt;Send", "translate(12 34)", "Denied by the user", "Approved beforehand", "took control"),
        *("Nobody answered", "--allow-host example.com", "ended before an answer"),
    ):
        assert words in report.text


async def test_the_kill_switch_refuses_work_until_it_is_lifted(page):
    await page.do("stop")
    assert (await page.get("runs")).json()["is_halted"]
    assert "Everything was stopped" in (await page.post("runs", task="Do it", model="ollama/any")).text
    await page.do("go")
    assert not (await page.get("runs")).json()["is_halted"]


async def test_a_taken_port_is_refused_in_a_sentence(page, hotdesk):
    done = hotdesk("ui", "--no-open", "--port", page.port)
    assert (done.returncode, "is taken" in done.stderr) == (2, True)


async def test_a_running_batch_has_the_first_bar_however_much_was_queued_after_it(page, tmp_path):
    (tmp_path / "rows.txt").write_text("a\nb\nc\nd")
    ledger.add("ba7c4000", of_file(tmp_path / "rows.txt", {}), queue=COMMON_QUEUE)
    for number in (1, 2, 3):
        claims.claim(Ticket("ba7c4000", number, 1), "worker")
    result = Run.create(Task()).finish("succeeded", "").model_copy(update={"cost_usd": 0.25, "seconds": 120})
    for number, status in ((1, "succeeded"), (2, "failed")):
        claims.settle(Ticket("ba7c4000", number, 1), claims.Verdict(status, "", result))
    later = of_task(Task(text="Later"))
    for number in range(100):
        ledger.add(f"{number:08x}", later, queue=COMMON_QUEUE)
    first, *others = (await page.get("batches")).json()
    assert first["facts"] == ["1/4 done", "1 running", "1 failed", "$0.50", "about 3 min left"]
    assert (first["ended"], [bar["name"] for bar in others]) == (2, ["Later"] * 9)


async def test_an_unused_page_ends_but_not_while_a_run_is_going(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTDESK_HOME", str(tmp_path))
    run = Run.create(Task())
    program = "import runner.cli, runner.web.server as server; server.IDLE_SECONDS = 0.05; runner.cli.main()"
    async with served([sys.executable, "-c", program, "ui", "--no-open", "--until-idle"]) as page:
        await page.get("runs")
        await asyncio.sleep(0.5)
        assert (await page.get("runs")).json()["live"]
        run.finish("succeeded", "")
        await soon(lambda: page.process.poll() == 0)
