"""`submit`, `worker` and `queue` on SQLite."""

import base64
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.queue.support import Actor
from tests.support.agent import finish, shell


def test_priorities_cancel_and_retry(machine, tmp_path):
    def part(name, turn):
        if name == "slow":
            actor.hold(name)
        return [shell("cp in.txt out.txt")] if name == "high" and not turn else [finish(f"Did {name}")]

    (tmp_path / "in.txt").write_text("hello")
    with Actor(part) as actor:
        here = machine(**actor.env)
        slow, dropped = here.submit("<<slow>>", "--priority", -1), here.submit("<<dropped>>")
        usual = here.submit("<<usual>>")
        here.submit("<<high>>", "--priority", 5, "-i", "in.txt", "-o", "out")
        assert "is queued" in here("show", usual, expect=2).stderr
        here("queue", "cancel", dropped)
        worker = here.start("worker", "-j", 1, "--until-empty")
        actor.wait_until_holding("slow")
        assert list(actor.begun) == ["high", "usual", "slow"]
        assert here.json("show", usual)["answer"] == "Did usual"
        assert (tmp_path / "out/out.txt").read_text() == "hello"

        here("queue", "retry", dropped)
        assert "has not ended" in here("queue", "rm", slow, expect=2).stderr
        here("queue", "cancel", slow)
        assert worker.wait(90) == 0
        assert [here.row(each)["status"] for each in (slow, dropped)] == ["cancelled", "succeeded"]
        here("queue", "rm", slow)
        assert len(here.json("queue", "list")) == 3


class _Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_in_the_database_is_not_loaded(machine, tmp_path):
    with Actor() as actor:
        here = machine(**actor.env)
        here.submit("<<pickled>>", "--priority", 1)
        pickled = base64.b64encode(pickle.dumps(_Marker(tmp_path / "loaded"))).decode()
        with closing(sqlite3.connect(here.home / "queue.sqlite")) as db, db:
            db.execute("UPDATE workflow_status SET serialization = 'py_pickle'")
            assert db.execute("UPDATE workflow_input SET inputs = ?", [pickled]).rowcount == 1
        plain = here.submit("<<plain>>")
        here.start("worker", "-j", 1)
        here.wait_for(plain, "succeeded")
    assert not (tmp_path / "loaded").exists()


def test_without_a_queue_nothing_slow_is_loaded_or_made(tmp_path):
    program = """import sys, runner.cli.batch, runner.cli.queue, runner.cli.steer, runner.cli.history
runner.cli.steer.go([], standalone_mode=False)
loaded = sorted({"dbos", "sqlalchemy", "fsspec", "openpyxl"} & set(sys.modules))
runner.cli.queue.list_queue(["--json"], standalone_mode=False)
print(loaded)"""
    printed = subprocess.check_output([sys.executable, "-c", program], env={"HOTDESK_HOME": tmp_path}, text=True)
    assert (printed, list(tmp_path.iterdir())) == ("[]\n[]\n", [])
