"""Machines with homes of their own, which share only a Postgres and a storage."""

import time
from contextlib import ExitStack

import pytest

from tests.queue.servers import Postgres, s3_bucket
from tests.queue.support import PATIENCE, Actor, column
from tests.support.agent import desktop, finish, shell
from tests.support.driving import click, eventually, opened
from tests.support.vendor import KEY, Fault, Vendor
from tests.web.page import served


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def shared(postgres, tmp_path):
    return {"HOTDESK_DATABASE_URL": postgres.new_database(), "HOTDESK_STORAGE_URL": str(tmp_path / "storage")}


@pytest.fixture
def bucket(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with s3_bucket() as variables:
        yield variables


def test_two_workers_share_a_batch_through_s3_and_outlast_the_database(bucket, machine, shared, postgres, tmp_path):
    (tmp_path / "rows.csv").write_text("name\na\nb\nc\nd")
    (tmp_path / "in").mkdir()
    for name in "abcd":
        (tmp_path / f"in/{name}.txt").write_text(name * 3)

    def part(name, turn):
        return [finish()] if turn else actor.hold(name) or [shell("cat *.txt > copy.out")]

    with Actor(part) as actor:
        laptop, *workers = (
            machine("laptop", **shared | bucket),
            *(machine(name, **shared | bucket | actor.env) for name in ("one", "two")),
        )
        for each in workers:
            each.start("worker", "-j", 1)
        options = ("-i", "in/{name}.txt", "--network", "none", "-j", 0, "-o", "out")
        batch = laptop.start("batch", "rows.csv", "--task", "Do <<{name}>>", *options)
        eventually(lambda: len(actor.begun) == 2, PATIENCE)
        for path in (tmp_path / "in").iterdir():
            path.unlink()
        postgres.crash()
        actor.go.set()
        eventually(lambda: all(list(each.home.glob("runs/*/result.json")) for each in workers), PATIENCE)
        postgres.start()
        assert batch.wait(PATIENCE) == 0
    assert actor.begun == dict.fromkeys("abcd", 1)
    assert [(tmp_path / "out" / path).read_text() for path in column(tmp_path / "out", "files")] == [
        name * 3 for name in "abcd"
    ]
    other = machine("other", **shared | bucket)
    other("files", column(tmp_path / "out", "run")[2], "-o", "fetched")
    assert (tmp_path / "fetched/copy.out").read_text() == "ccc"
    assert KEY not in postgres.dump(shared["HOTDESK_DATABASE_URL"])


def test_a_task_is_steered_and_stopped_from_another_machine(machine, shared, site, tmp_path):
    page = site.page("<button onclick=\"note('bought')\">Buy now</button>")
    site.notes.clear()
    (tmp_path / "extra.txt").write_text("more")

    def part(name, turn):
        if name == "buy" and not turn:
            return [desktop(click("Buy now"))]
        if name == "halted" or turn == 1:
            actor.hold(name)
        return [shell("cp extra.txt seen.out")] if turn == 2 else [finish()]

    with Actor(part) as actor:
        laptop, worker = machine("laptop", **shared), machine("worker", **shared | actor.env)
        worker.start("worker", "-j", 2, "--expose", site.port)
        buy = laptop.submit("<<buy>>", "--open", page, "--expose", site.port, "--attended")
        eventually(lambda: laptop.row(buy)["reason"], PATIENCE)
        assert "Buy now" in laptop.row(buy)["reason"]
        assert (laptop.json("show", buy)["status"], site.notes) == ("running", [])
        laptop("approve", buy)
        actor.wait_until_holding("buy")
        laptop("say", buy, "Copy this too", "-i", "extra.txt")
        actor.go.set()
        laptop.wait_for(buy, "succeeded")
        laptop("files", buy, "-o", "got")
        assert ((tmp_path / "got/seen.out").read_text(), site.notes) == ("more", ["bought"])

        actor.go.clear()
        halted = laptop.submit("<<halted>>")
        actor.wait_until_holding("halted")
        laptop("stop")
        laptop.wait_for(halted, "queued")
        worker.assert_no_container_is_left()
        machine("third", **shared)("submit", "More", expect=130)
        actor.go.set()
        laptop("go")
        laptop.wait_for(halted, "succeeded")


def test_a_dead_workers_tasks_are_taken_over_unless_they_acted(machine, shared, site):
    page = site.page("Hello")

    def part(name, turn):
        return [desktop(opened(page))] if name == "acts" and not turn else actor.hold(name) or [finish()]

    with Actor(part) as actor:
        one, two = (machine(name, **shared | actor.env) for name in ("one", "two"))
        doomed = one.start("worker", "-j", 2, "--expose", site.port)
        acts, thinks = one.submit("<<acts>>", "--expose", site.port), one.submit("<<thinks>>")
        actor.wait_until_holding("acts", "thinks")
        doomed.kill()
        actor.go.set()
        two("worker", "--expose", site.port, "--takeover-after", 2, "--until-empty")
        assert [two.row(each)["status"] for each in (acts, thinks)] == ["interrupted", "succeeded"]
        assert actor.begun == {"acts": 1, "thinks": 2}
    one("clean")


def test_the_queue_cannot_grant_a_workers_keys_or_ports(machine, shared, site):
    with ExitStack() as stack:
        actor, elsewhere = stack.enter_context(Actor()), stack.enter_context(Vendor([], "compatible"))
        laptop, worker = machine("laptop", **shared), machine("worker", COMPATIBLE_API_KEY=KEY, **shared | actor.env)
        laptop.submit("<<a>>", *elsewhere.args)
        laptop.submit("<<b>>", "--secret", f"ANTHROPIC_API_KEY@127.0.0.1:{site.port}", "--expose", site.port)
        worker("worker", "--until-empty")
        assert (elsewhere.requests, actor.requests) == ([], [])
    by_secret, by_address = (each["paused"] for each in laptop.json("queue", "list"))
    assert f"needs --secret ANTHROPIC_API_KEY@127.0.0.1:{site.port} --expose {site.port}," in by_secret
    assert f"needs --base-url {elsewhere.url}," in by_address


def test_one_workers_rate_limit_holds_another_back(machine, shared, postgres):
    limit_ends = []

    def part(name, turn):
        if limit_ends:
            return [finish()]
        limit_ends.append(time.time() + 4)
        return Fault(429, headers={"retry-after": "4"})

    with Actor(part) as actor:
        one, two = (machine(name, **shared | actor.env) for name in ("one", "two"))
        for each in (one, two):
            each.start("worker", "-j", 1)
        one.submit("<<first>>")
        eventually(lambda: "limit:127.0.0.1" in postgres.dump(shared["HOTDESK_DATABASE_URL"]), PATIENCE)
        two.wait_for(two.submit("<<second>>"), "succeeded")
        assert min(actor.times[1:]) >= limit_ends[0]


def test_a_missing_storage_or_database_is_named(machine, shared, postgres):
    assert "HOTDESK_STORAGE_URL" in machine(**shared | {"HOTDESK_STORAGE_URL": ""})("submit", "Go", expect=2).stderr
    absent = shared["HOTDESK_DATABASE_URL"].replace("hotdesk@", "hotdesk:hunter2@") + "x"
    said = machine(**shared | {"HOTDESK_DATABASE_URL": absent})("submit", "Go", expect=3).stderr
    assert ("check HOTDESK_DATABASE_URL" in said, "hunter2" in said) == (True, False)


async def test_the_pages_kill_switch_reaches_other_machines(machine, shared):
    laptop, other = machine("laptop", **shared), machine("other", **shared)
    async with served(**laptop.env) as page:
        await page.do("stop")
        other("submit", "More", expect=130)
        await page.do("go")
        assert other.submit("More")
