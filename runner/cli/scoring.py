"""Seeing an eval through from a terminal: a line for each trial as it ends, and then the figures."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar

import click

from runner.agent.start import model_for
from runner.cli.progress import tell
from runner.cli.signals import on_stop_signal
from runner.cli.terminal import echo_json, one_line
from runner.desktop.session import Observer
from runner.errors import BadInput, Halted, HotdeskError, TaskFailed
from runner.evals.case import Case, task_for
from runner.evals.folder import FolderCase
from runner.evals.site import Site
from runner.evals.summary import Estimate, Summary, summarise
from runner.evals.trial import Trial, attempt
from runner.evals.verify import PROOFS, Finding, verify
from runner.runs import wording
from runner.runs.run import Run

T = TypeVar("T")
_OBSERVER = Observer(on_progress=tell)


def score_model(cases: Sequence[Case], seeds: range, flags: Mapping[str, Any], jobs: int, as_json: bool) -> int:
    """Returns the exit code, which is 0 whatever the score."""
    # A fault in the last case should be found before the first is paid for.
    for task in (task_for(case, Site(), flags) for case in cases):
        Run.check(task)
        model = model_for(task)
    work = [partial(attempt, case, seed, flags, _OBSERVER) for seed in seeds for case in cases]
    trials, error = asyncio.run(_in_turn(work, jobs, _trial_line))
    summary = summarise(trials) if trials else None
    if as_json:
        figures = {"summary": summary and asdict(summary), "trials": list(map(asdict, trials))}
        echo_json({"model": model.label, "is_complete": not error, **figures})
    elif summary:
        click.echo("\n".join([one_line(model.label) + " (cut short)" * bool(error), *_figures(summary)]))
    if error:
        raise error
    return 0


def verify_cases(cases: Sequence[Case], flags: Mapping[str, Any], jobs: int, as_json: bool) -> int:
    folders = [case for case in cases if isinstance(case, FolderCase)]
    if not folders:
        raise BadInput("MiniWoB++ has its own reward, so there is no checker to verify.")
    for case in folders:
        case.recipe(as_near_miss=True)
    work = [partial(verify, case, proof, flags, _OBSERVER) for case in folders for proof in PROOFS]
    findings, error = asyncio.run(_in_turn(work, jobs, _finding_line))
    if error:
        raise error
    unsound = sorted({finding.case for finding in findings if not finding.is_sound})
    if as_json:
        echo_json(list(map(asdict, findings)))
    else:
        click.echo(one_line(f"Not sound: {', '.join(unsound)}" if unsound else f"Sound: all {len(folders)} cases."))
    return TaskFailed.exit_code * bool(unsound)


async def _in_turn(
    work: Sequence[Callable[[], Awaitable[T]]], jobs: int, line: Callable[[T], str]
) -> tuple[list[T], HotdeskError | None]:
    """What has finished is kept when an error or a signal ends the rest."""
    waiting, finished = iter(work), list[T]()

    async def worker() -> None:
        for job in waiting:
            finished.append(await job())
            tell(f"[{len(finished)}/{len(work)}] {line(finished[-1])}")

    workers = asyncio.gather(*(tasks := [asyncio.create_task(worker()) for _ in range(jobs)]))
    on_stop_signal(workers.cancel)
    try:
        await workers
    except asyncio.CancelledError:
        return finished, Halted("The eval was stopped.")
    except HotdeskError as error:
        for task in tasks:
            task.cancel()
        return finished, error
    finally:
        await asyncio.wait(tasks)
    return finished, None


def _trial_line(trial: Trial) -> str:
    verdict = "right" if trial.is_right else f"{'FALSE SUCCESS' if trial.is_false_success else 'wrong'}: {trial.fault}"
    return f"{trial.case} (run {trial.run}, {trial.turns} turns, {wording.duration(trial.seconds)}) {verdict}"


def _finding_line(finding: Finding) -> str:
    return f"{finding.case}, {finding.proof} (run {finding.run}) {'ok' if finding.is_sound else 'BAD'}: {finding.text}"


def _figures(summary: Summary) -> list[str]:
    def row(name: str, estimate: Estimate | None, spell: Callable[[float], str]) -> str:
        if estimate is None:
            return f"{name:15}{'unknown':>10}"
        return f"{name:15}{spell(estimate.mean):>10}   {spell(estimate.low)} to {spell(estimate.high)}"

    return [
        f"{summary.trials} trials of {summary.cases} cases; the mean of a trial, and its 95% interval",
        row("Right", summary.right, "{:.0%}".format),
        row("False success", summary.false_success, "{:.0%}".format),
        row("Turns", summary.turns, "{:.1f}".format),
        row("Time", summary.seconds, wording.duration),
        row("Tokens", summary.tokens, "{:,.0f}".format),
        row("Cost", summary.cost_usd, wording.cost),
    ]
