"""Machines that share a queue, and a fake model that plays each row by its own script."""

import csv
import hashlib
import json
import re
import threading
from collections import Counter

from tests.support.agent import finish
from tests.support.driving import docker, eventually
from tests.support.vendor import Vendor

PATIENCE = 90


class Machine:
    def __init__(self, hotdesk, home, env):
        self.home, self.env = home, env | {"HOTDESK_HOME": str(home)}
        self._hotdesk, self._processes = hotdesk, []

    def __call__(self, *arguments, expect=0, env=None):
        done = self._hotdesk(*arguments, env=self.env | (env or {}), timeout=200)
        assert done.returncode == expect, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def start(self, *arguments):
        self._processes.append(self._hotdesk(*arguments, env=self.env, wait=False))
        return self._processes[-1]

    def submit(self, text, *arguments):
        return self("submit", text, "--network", "none", *arguments).stdout.strip()

    def row(self, name):
        return self.json("queue", "list", name)[0]

    def wait_for(self, name, status):
        return eventually(lambda: (row := self.row(name))["status"] == status and row, PATIENCE)

    def containers(self):
        label = hashlib.sha256(bytes(self.home.resolve())).hexdigest()[:12]
        return docker("ps", "--all", "--quiet", "--filter", f"label=hotdesk.home={label}").split()

    def end_processes(self):
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]

    def assert_no_container_is_left(self):
        eventually(lambda: not self.containers())


class Actor(Vendor):
    """`part(name, turn)` gives the turn for the task that says `<<name>>`, counted from 0 in each conversation."""

    def __init__(self, part=lambda name, turn: [finish(f"Did {name}")], **options):
        super().__init__([], **options)
        self.begun, self.go = Counter(), threading.Event()
        self._part, self._waiting = part, set()

    def _next_turn(self, index):
        messages = self.requests[index]["messages"]
        name, turn = re.search(r"<<(.*?)>>", json.dumps(messages[0]))[1], len(messages) // 2
        self.begun[name] += not turn
        self._closed.wait(self._delay)
        return self._part(name, turn)

    def hold(self, name):
        """Keeps a turn back until `go` is set."""
        self._waiting.add(name)
        self.go.wait(2 * PATIENCE)

    def wait_until_holding(self, *names):
        eventually(lambda: self._waiting >= set(names), PATIENCE)

    def __exit__(self, *details):
        self.go.set()
        super().__exit__(*details)


def results(folder):
    with (folder / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(folder, name):
    return [row[name] for row in results(folder)]
