"""Runs tasks while killing their parts, filling their folders and breaking their model, and checks how each ends."""

import argparse
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from scripts.benchmarks import report
from scripts.benchmarks.soak_checks import judge
from scripts.benchmarks.soak_plan import ENDINGS, Plan, plan
from scripts.benchmarks.soak_trial import Trial


def soak(plans: list[Plan], jobs: int) -> bool:
    """Whether all went as it should. The folder of a task that did not is kept."""
    scratch = Path(tempfile.mkdtemp(prefix="soak-")).resolve()

    def attempt(each: Plan) -> tuple[Trial, str, list[str]]:
        trial = Trial(each, scratch / str(each.number))
        trial.run()
        status, problems = judge(trial)
        if problems:
            what = f"{each.fault}, {each.delay} s after turn {each.turn}; {each.job}, {each.wire}"
            print(f"Task {each.number} ({what}): {'; '.join(problems)}. See {trial.folder}", flush=True)
        else:
            shutil.rmtree(trial.folder)
        return trial, status, problems

    building = Trial(plans[0], scratch / "image")
    if (build := building.start("image", "build")).communicate() and build.returncode:
        raise subprocess.CalledProcessError(build.returncode, build.args)
    shutil.rmtree(building.folder)
    # Imported by several threads at once, the vendors' SDKs deadlock.
    for sdk in ("anthropic.types.beta", "openai.types.chat", "openai.types.responses", "google.genai.types"):
        import_module(sdk)
    began = time.monotonic()
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = list(pool.map(attempt, plans))

    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    for trial, status, _ in outcomes:
        statuses[trial.plan.fault][status] += 1
    for fault in filter(statuses.__contains__, ENDINGS):
        report.figure(fault, ", ".join(f"{count} {status}" for status, count in statuses[fault].most_common()))
    struck, wrong = sum(trial.has_struck for trial, *_ in outcomes), sum(bool(found) for *_, found in outcomes)
    summary = f"{len(plans)} tasks, {struck} faults struck, {time.monotonic() - began:.0f} s"
    report.figure(summary, f"{wrong} wrong", "none wrong", not wrong)
    if not wrong:
        scratch.rmdir()
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--tasks", type=int, default=300, metavar="N", help="how many (default 300)")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="decides the faults (default 1)")
    parser.add_argument("-j", dest="jobs", type=int, default=3, metavar="N", help="tasks at once (default 3)")
    parser.add_argument("--fault", action="append", choices=ENDINGS, help="only those of the tasks with this fault")
    options = parser.parse_args()
    plans = [plan(options.seed, number) for number in range(options.tasks)]
    plans = [each for each in plans if each.fault in (options.fault or ENDINGS)]
    if not plans or options.jobs < 1:
        parser.error("there is nothing to run; raise --tasks or -j")
    # A shell starts a background job with SIGINT ignored, which the tasks would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return int(not soak(plans, options.jobs))


if __name__ == "__main__":
    sys.exit(main())
