"""The queue's speed targets.

python -m scripts.benchmarks.queue_speed [PART]... [--rows N] [--rounds N] [--jobs N] [--turns N]
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from runner.queue import claims, lookup
from runner.queue.attempt import Attempt
from runner.queue.intake import of_file
from runner.runs.log import read_events
from runner.runs.store import runs_folder
from scripts.benchmarks import report
from tests.queue.support import Actor, column
from tests.support.agent import desktop, finish
from tests.support.driving import action

HOTDESK = Path(sys.executable).with_name("hotdesk")
TEMPLATE = "Do <<{name}>>"


@contextmanager
def scratch_home(rows: int) -> Iterator[Path]:
    """A folder that holds a fresh home and `rows.csv`."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "rows.csv").write_text("\n".join(["name", *map(str, range(rows))]))
        own = {name: value for name, value in os.environ.items() if not name.startswith("HOTDESK_")}
        with patch.dict(os.environ, own | {"HOTDESK_HOME": f"{scratch}/home"}, clear=True):
            yield Path(scratch)


def _batch_in_this_process(folder: Path, actor: Actor, jobs: int, **flags: Any) -> None:
    from runner.cli.batch_follow import carry_out

    intake = of_file(folder / "rows.csv", {"task": TEMPLATE, "network": "none", "model": actor.model, **flags})
    with patch.dict(os.environ, actor.env), patch("runner.cli.batch_follow._Follower.tell"), patch("click.echo"):
        if carry_out(intake, folder / "out", jobs, 0, None, (), False):
            raise RuntimeError((folder / "out/results.csv").read_text())


def _pointing(turns: int, seconds: float) -> Actor:
    def part(name: str, turn: int) -> list[Any]:
        return [finish() if turn == turns - 1 else desktop(action("mouse_move", coordinate=[300 + 40 * turn, 300]))]

    return Actor(part, delay=seconds)


def first_action_seconds(rounds: int) -> list[float]:
    """From just before a row's claim to its first action, with Firefox open and a model that answers at once."""
    picked_up, claim = {}, claims.claim

    def timed_claim(ticket: Any, worker: str) -> Any:
        picked_up[ticket.number] = time.time()
        return claim(ticket, worker)

    def part(name: str, turn: int) -> list[Any]:
        # A task lasts longer than the next one's desktop takes to start.
        time.sleep(4 * turn)
        return [finish() if turn else desktop(action("key", text="shift"))]

    with scratch_home(rounds + 1) as folder, Actor(part) as actor, patch.object(claims, "claim", timed_claim):
        _batch_in_this_process(folder, actor, 1, open=["firefox"])
        return [
            [event for event in read_events(runs_folder() / run) if event.kind == "intent"][1].time - picked_up[number]
            for number, run in list(enumerate(column(folder / "out", "run"), 1))[1:]
        ]


def tasks_per_minute(jobs: int, rows: int, turns: int) -> float:
    """Of the whole command, with a model that takes 3 s a turn."""
    with scratch_home(rows) as folder, _pointing(turns, 3) as actor:
        line = [HOTDESK, "batch", "rows.csv", "--task", TEMPLATE, "--network", "none", "-j", str(jobs), *actor.args]
        began = time.monotonic()
        subprocess.run(line, cwd=folder, env=os.environ | actor.env, check=True, capture_output=True)
        return 60 * rows / (time.monotonic() - began)


def overhead_seconds(rows: int) -> float:
    """A task's ticket, claim, preparation and records, one at a time, with the desktop's part left out."""
    times = []

    async def no_desktop(attempt: Attempt, scratch: Path) -> claims.Verdict:
        attempt._prepare(scratch)
        claims.note(attempt.ticket, has_acted=True)
        times.append(time.monotonic())
        return claims.Verdict("succeeded", "")

    with scratch_home(rows) as folder, Actor() as actor, patch.object(Attempt, "_conduct", no_desktop):
        _batch_in_this_process(folder, actor, 1)
    return (times[-1] - times[0]) / (rows - 1)


def queueing_seconds(rows: int) -> float:
    """From the command's start until every row is validated and queued."""
    with scratch_home(rows) as folder:
        began = time.monotonic()
        line = [HOTDESK, "batch", "rows.csv", "--task", TEMPLATE, "-j", "0"]
        with subprocess.Popen(line, cwd=folder, stdout=-1, stderr=-1, text=True) as process:
            batch_id = process.stderr.readline().split()[1].rstrip(",")
            seconds = time.monotonic() - began
            process.send_signal(signal.SIGKILL)
        assert [row.status for row in lookup.rows_of(lookup.find(batch_id)[1])] == ["queued"] * rows
    return seconds


def ls_seconds(runs: int) -> float:
    with scratch_home(0):
        for number in range(runs):
            folder = runs_folder() / f"{number:08x}"
            folder.mkdir(parents=True)
            result = {"version": 1, "id": folder.name, "status": "succeeded", "started": 0, "seconds": 1, "task": "Do"}
            (folder / "task.json").write_text("{}")
            (folder / "result.json").write_text(json.dumps(result))
        times = []
        for _ in range(5):
            began = time.monotonic()
            subprocess.run([HOTDESK, "ls"], check=True, capture_output=True)
            times.append(time.monotonic() - began)
    return median(times)


def warm(rounds: int = 5) -> None:
    seconds = median(times := first_action_seconds(rounds))
    measured = f"{seconds * 1000:.0f} ms (slowest {max(times) * 1000:.0f} ms)"
    report.figure("Pick-up to first action on a warm desktop", measured, "100 ms", seconds < 0.1)


def throughput(jobs: int = 8, turns: int = 5) -> None:
    one, many = tasks_per_minute(1, 2, turns), tasks_per_minute(jobs, 2 * jobs, turns)
    measured = f"{many:.1f} a minute against {one:.1f}: {many / one:.1f}x"
    report.figure(
        f"{jobs} tasks at once, {turns} turns of 3 s", measured, f"{0.75 * jobs:g}x", many / one >= 0.75 * jobs
    )


def overhead(rows: int = 200) -> None:
    seconds = overhead_seconds(rows)
    report.figure("Queue overhead a task", f"{seconds * 1000:.1f} ms", "50 ms", seconds < 0.05)


def scale(rows: int = 10_000) -> None:
    queueing, listing = queueing_seconds(rows), ls_seconds(rows)
    report.figure(f"{rows:,} rows validated and queued", f"{queueing:.1f} s", "10 s", queueing < 10)
    report.figure(f"ls with {rows:,} runs", f"{listing:.2f} s", "0.5 s", listing < 0.5)
