"""Judging a task of a soak by the disk, the engine and the process table, and not by the run's own word."""

import json
import os
import signal
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from scripts.benchmarks.soak_plan import ENDINGS, FINISHING, KILLS, SIGNALS, STARTING
from scripts.benchmarks.soak_trial import PATIENCE, Trial
from tests.support.agent import finish
from tests.support.driving import eventually
from tests.support.vendor import Vendor

NO_RUN = "no run"
"""The process ended before it had made one."""
_EXIT_CODES = {"succeeded": 0, "failed": 1, "error": 3, "stopped": 130}


def judge(trial: Trial, seconds: float = 15) -> tuple[str, list[str]]:
    """The run's status, and all that is wrong. `seconds` is how long the engine may take to remove a container."""
    result = _result(trial)
    status = result.get("status", NO_RUN)
    problems = [*_of_status(trial, status), *_of_process(trial, result), *_of_files(trial, result)]
    return status, [*problems, *_of_leftovers(trial, seconds)]


def _is_abrupt(trial: Trial) -> bool:
    """Until it has announced its run, the process gives way to any signal at once."""
    fault = trial.plan.fault
    return fault == "SIGKILL" or (fault in SIGNALS and trial.plan.turn == STARTING and "Run " not in trial.stderr)


def _result(trial: Trial) -> dict[str, Any]:
    if _is_abrupt(trial):
        # What the manual tells the user of a killed run to do.
        trial.start("files", "last", "-o", "out").communicate()
    for folder in trial.run_folders():
        if (folder / "result.json").exists():
            return json.loads((folder / "result.json").read_bytes())
        if (folder / "task.json").exists():
            return {"status": "running"}
    return {}


def _of_status(trial: Trial, status: str) -> Iterator[str]:
    plan = trial.plan
    is_kill = plan.fault in SIGNALS + KILLS
    true = set(ENDINGS[plan.fault])
    if is_kill and plan.turn == FINISHING:
        true.add("succeeded")
    elif _is_abrupt(trial) and plan.turn == STARTING:
        true = {NO_RUN, "error"}
    is_unharmed = plan.fault == "shell container" and trial.holds_token(trial.folder / "out" / plan.result)
    if is_unharmed or (not trial.has_struck and plan.fault != "no work"):
        true = {"succeeded"}
    if status not in true:
        yield f"it ended as {status}, not {' or '.join(sorted(true))}"


def _of_process(trial: Trial, result: dict[str, Any]) -> Iterator[str]:
    fault = trial.plan.fault
    if not trial.run_folders() and "KeyboardInterrupt" in trial.stderr and "sys.exit(main())" not in trial.stderr:
        # Python was still loading the command, and met SIGINT in its own way.
        return
    if trial.has_hung:
        yield f"it was still going after {PATIENCE} s"
    if "Traceback" in trial.stderr or any(trial.folder.glob("home/runs/*/traceback.txt")):
        yield "it left a traceback"
    yield from (f"the vendor would refuse it: {violation[:300]}" for violation in trial.violations)
    # A signal may also come when the run is over and the process is on its way out.
    may_die = _is_abrupt(trial) or (fault in SIGNALS and result.get("status") == "succeeded")
    if may_die and trial.exit_code in (-signal.Signals[fault], _EXIT_CODES["stopped"]):
        return
    if trial.exit_code != _EXIT_CODES.get(result.get("status", NO_RUN)):
        yield f"its exit code was {trial.exit_code}"
    if json.loads(trial.stdout or "{}") != result:
        yield "it printed something other than its result.json"


def _of_files(trial: Trial, result: dict[str, Any]) -> Iterator[str]:
    owed = {*trial.saved, *[trial.plan.result] * (result.get("status") == "succeeded")}
    listed = {file["path"] for file in result.get("files", [])}
    for name in sorted(owed):
        if name not in listed or not trial.holds_token(trial.folder / "out" / name):
            yield f"{name} did not come back"


def _of_leftovers(trial: Trial, seconds: float) -> Iterator[str]:
    if trial.plan.fault == "SIGKILL" and any(state == "created" for _, state, _ in trial.containers()):
        # One that was never started cannot end itself, and it falls to the next run to remove it.
        with Vendor([[finish()]]) as vendor:
            trial.start("run", "Nothing", "--network", "none", *vendor.args, env=vendor.env).communicate()
    with suppress(AssertionError):
        eventually(lambda: not trial.containers(), seconds)
    yield from (f"it left the container {container[:12]} ({state})" for container, state, _ in trial.containers())
    yield from (f"it left the process {process}" for process in _processes_in(trial.folder))
    patterns = ("tmp/*", "home/runs/*/control", "home/runs/*/*.draft", "home/runs/*/files/.probe*", "out/.*")
    for pattern in patterns:
        # Listed, not globbed: a glob passes over a link to nothing.
        for parent in trial.folder.glob(str(Path(pattern).parent)):
            yield from (f"it left {p.relative_to(trial.folder)}" for p in parent.iterdir() if p.match(pattern))


def _processes_in(folder: Path) -> Iterator[str]:
    for process in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            if Path("/proc", process, "cwd").readlink().is_relative_to(folder):
                yield process
