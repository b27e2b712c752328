"""What each habit catches and costs: scripted flows under injected drift. docs/habits.md has the method."""

import itertools
import statistics
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from runner.desktop.road import Road
from runner.desktop.session import Ending, Observer, Session, conduct
from runner.runs.options import build_task
from runner.settings import HABITS, Habit
from scripts.benchmarks import report
from scripts.benchmarks.habits_drift import KINDS, Drift, draw
from scripts.benchmarks.habits_flows import FLOWS, serve
from scripts.benchmarks.habits_trial import FALSE_SUCCESS, OUTCOMES, WRONG_PRESS, Points, Trial, Verdict
from tests.support.site import Site

FULL = "full"
CONFIGURATIONS: dict[str, tuple[Habit, ...]] = {
    FULL: (),
    **{f"without {habit}": (habit,) for habit in HABITS},
    "pixels only": HABITS,
}


@dataclass(frozen=True)
class Case:
    kind: str
    flow: str
    drift: Drift


Results = dict[Case, Verdict]


async def habits(rounds: int) -> None:
    """`rounds` is the number of trials for each drift in each configuration; the flows take turns."""
    cases = [
        Case(kind, flow, draw(kind, FLOWS[flow], f"{kind} {number}"))
        for kind in KINDS
        for number, flow in zip(range(rounds), itertools.cycle(FLOWS))
    ]
    points: Points = {}
    with Site() as site:
        serve(site)
        results = {name: await _measure(site, name, cases, points) for name in CONFIGURATIONS}
    _print_tables(results)
    faults = [verdict for verdict in results[FULL].values() if verdict.outcome in (WRONG_PRESS, FALSE_SUCCESS)]
    report.figure("Wrong presses and false successes, all habits on", f"{len(faults)} of {len(cases)}", "0", not faults)
    for fault in faults:
        print(f"  {fault.outcome}: {fault.story}")


async def _measure(site: Site, name: str, cases: list[Case], points: Points) -> Results:
    """The first desktop fills in `points` for the others."""
    results: Results = {}

    async def work(session: Session, road: Road) -> Ending:
        session.limit_time(False)
        for moves in FLOWS.values():
            # On the later desktops too, so that none is timed while it is cold.
            trial = Trial(road, site, moves, Drift())
            if name == FULL:
                points.update(await trial.survey())
            else:
                await trial.run(points)
        for case in cases:
            site.notes.clear()
            results[case] = verdict = await Trial(road, site, FLOWS[case.flow], case.drift).run(points)
            print(f"{name}, {case.kind}, {case.flow}: {verdict.outcome}", file=sys.stderr, flush=True)
        return Ending("succeeded", "Every trial ran.")

    options = {"network": "none", "expose": [site.port], "approve": ["all"], "without": CONFIGURATIONS[name]}
    result = await conduct(build_task("desk", options), work, Observer())
    if result.status != "succeeded":
        raise RuntimeError(result.reason)
    return results


def _print_tables(results: dict[str, Results]) -> None:
    def under(kinds: Iterable[str], name: str) -> list[Verdict]:
        return [verdict for case, verdict in results[name].items() if case.kind in kinds]

    def counts(verdicts: list[Verdict]) -> list[int]:
        tally = Counter(verdict.outcome for verdict in verdicts)
        return [tally[outcome] for outcome in OUTCOMES]

    def summary(name: str) -> list[object]:
        drifted, calm = under(KINDS[1:], name), under(KINDS[:1], name)
        unnoticed = sum(verdict.outcome == WRONG_PRESS and verdict.is_believed for verdict in drifted)
        seconds, turns = (statistics.mean(getattr(each, cost) for each in calm) for cost in ("seconds", "turns"))
        return [name, *counts(drifted), unnoticed, f"{seconds:.2f}", f"{turns:.2f}"]

    _print_table(
        ["Under drift", *OUTCOMES, "Wrong presses unnoticed", "Seconds a flow, no drift", "Turns a flow, no drift"],
        map(summary, results),
    )
    _print_table(
        [" / ".join(OUTCOMES).capitalize(), *KINDS],
        ([name, *(" / ".join(map(str, counts(under([kind], name)))) for kind in KINDS)] for name in results),
    )


def _print_table(header: list[str], rows: Iterable[list[object]]) -> None:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    print("", lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n")
