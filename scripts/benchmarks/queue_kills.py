"""Kills a batch at random moments, and runs it again each time: no row may be lost or done twice.

python -m scripts.benchmarks.queue_kills [--tasks N] [--kills N] [--seed N]
"""

import json
import os
import random
import subprocess
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

from runner.sandbox.labels import HOME, home_label
from scripts.benchmarks import report
from scripts.benchmarks.queue_speed import HOTDESK, TEMPLATE, scratch_home
from tests.queue.support import Actor, results
from tests.support.agent import desktop, finish
from tests.support.driving import docker, opened
from tests.support.site import Site

_ACTING_EVERY = 10
"""One row in so many tells a server, which shows what was really done."""
_LONGEST_LIFE = 6


@dataclass(frozen=True)
class Aftermath:
    kills: int
    statuses: Counter[str]
    lost: int
    """Rows that are missing from the results, unfinished, or said to have succeeded without their effect."""
    done_twice: int
    containers: int
    seconds: float


def aftermath(tasks: int, kills: int, seed: int) -> Aftermath:
    chance, heard, killed, began = random.Random(seed), Counter[str](), 0, time.monotonic()
    acting = {str(number) for number in range(0, tasks, _ACTING_EVERY)}

    def part(name: str, turn: int) -> list[Any]:
        return [desktop(opened(f"{site.url}/order?{name}")) if name in acting and not turn else finish(name)]

    def order(request: Any) -> None:
        heard[request.path.partition("?")[2]] += 1
        request.answer(b"Ordered")

    with scratch_home(tasks) as folder, Site() as site, Actor(part) as actor:
        site.routes["/order"] = order
        line = [HOTDESK, "batch", "rows.csv", "--task", TEMPLATE, "--network", "none", "--expose", str(site.port)]
        line += ["-j", "3", "-o", "out", *actor.args]
        while True:
            try:
                life = chance.uniform(0.2, _LONGEST_LIFE) if killed < kills else None
                subprocess.run(line, cwd=folder, env=os.environ | actor.env, capture_output=True, timeout=life)
                break
            except subprocess.TimeoutExpired:
                killed += 1
        table = results(folder / "out")
        runs = (json.loads(path.read_bytes()) for path in folder.glob("home/runs/*/result.json"))
        successes = Counter(run["answer"] for run in runs if run["status"] == "succeeded")
        left = docker("ps", "--all", "--quiet", "--filter", f"label={HOME}={home_label()}").split()

    def is_accounted_for(row: dict[str, str]) -> bool:
        if row["name"] in acting:
            return row["status"] == "interrupted" or (row["status"] == "succeeded" and heard[row["name"]] > 0)
        return row["status"] == "succeeded" and row["answer"] == row["name"]

    sound = {row["name"] for row in table if is_accounted_for(row)}
    twice = len(table) - len({row["name"] for row in table}) + sum(n > 1 for n in (heard | successes).values())
    statuses = Counter(row["status"] for row in table)
    return Aftermath(killed, statuses, tasks - len(sound), twice, len(left), time.monotonic() - began)


def kills(tasks: int = 200, count: int = 20, seed: int = 1) -> None:
    found = aftermath(tasks, count, seed)
    measured = f"{found.lost} lost, {found.done_twice} twice, {found.containers} containers; {dict(found.statuses)}"
    is_met = found.kills == count and not (found.lost or found.done_twice or found.containers)
    report.figure(f"{tasks} tasks, {found.kills} kills, {found.seconds:.0f} s", measured, "each row once", is_met)
