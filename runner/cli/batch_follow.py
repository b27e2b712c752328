"""Seeing a batch through from a terminal: working it, showing its progress, and writing its results."""

import asyncio
import sys
import time
from collections.abc import Collection
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from runner.agent.start import model_for
from runner.cli import STOPPED
from runner.cli.batch_work import LOOK_SECONDS, stop_request
from runner.cli.terminal import echo_json, one_line
from runner.desktop.session import check_grants
from runner.errors import EnvironmentFault, TaskFailed
from runner.queue import ledger, lookup, signals
from runner.queue.database import Unreachable
from runner.queue.intake import Intake
from runner.queue.progress import Summary, summary_of
from runner.queue.results import RESULTS, Output
from runner.queue.tickets import COMMON_QUEUE
from runner.queue.whereabouts import shared_url
from runner.queue.worker import Worker
from runner.runs.halt import is_halted
from runner.runs.store import REPORT

_WRITE_SECONDS = 5
_GRANTS = {"base_url", "secret", "expose", "runtime"}


def carry_out(
    intake: Intake,
    folder: Path,
    jobs: int | None,
    priority: int,
    budget: float | None,
    again: Collection[str],
    as_json: bool,
) -> int:
    """Returns the exit code."""
    signals.refuse_if_halted_anywhere()
    if jobs != 0:
        check_grants(intake.sample)
        if intake.plan.uses_model:
            model_for(intake.sample)
    output = Output(folder)
    # A queue of its own, so that running one batch never goes on with another that was abandoned.
    queue = COMMON_QUEUE if shared_url() or jobs == 0 else f"batch-{output.batch_id}"
    ledger.add(output.batch_id, intake, queue=queue, priority=priority, budget=budget)
    if again:
        ledger.retry(output.batch_id, again)
    follower = _Follower(output)
    follower.tell(f"Batch {output.batch_id}" + ", for a `hotdesk worker` to do" * (jobs == 0))
    grants = intake.sample.settings.model_dump(include=_GRANTS, exclude_defaults=True)
    try:
        was_stopped = asyncio.run(follower.follow(queue, grants, jobs))
    finally:
        follower.look()
        output.write()
    return _present(follower.summary, output, was_stopped, as_json)


class _Follower:
    def __init__(self, output: Output) -> None:
        self.summary = summary_of(output.batch_id)
        self._output = output
        output.collect()
        self._told: set[str] = set()
        self._write_at = 0.0
        columns = BarColumn(bar_width=24), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
        self._line = self._bar.add_task("")
        self._is_over = False

    def tell(self, text: str) -> None:
        self._bar.console.print(one_line(text), markup=False, highlight=False, emoji=False, soft_wrap=True)

    async def follow(self, queue: str, grants: dict[str, Any], jobs: int | None) -> bool:
        """Whether it was stopped."""
        await asyncio.to_thread(self.look)
        async with AsyncExitStack() as stack:
            worker, watched = None, []
            if jobs != 0 and not self._is_over:
                worker = Worker(queue, grants, self.tell, jobs=jobs, only_for=self._output.batch_id)
                watched.append(await stack.enter_async_context(worker.working()))
            stopping = asyncio.create_task(stop_request().wait())
            stack.enter_context(self._bar)
            while not self._is_over or (worker and worker.attempts):
                if worker and self._is_over:
                    worker.take_no_more()
                ended, _ = await asyncio.wait([stopping, *watched], timeout=LOOK_SECONDS)
                if any(each.result() for each in ended) or is_halted():
                    return True
                with suppress(Unreachable):
                    await asyncio.to_thread(self.look)
        return False

    def look(self) -> None:
        signals.catch_up()
        before, summary = self.summary, summary_of(self._output.batch_id)
        self.summary = summary
        self._is_over = not summary.left or bool(summary.paused and not summary.running)
        self._bar.update(self._line, completed=summary.ended, total=summary.total, description=str(summary))
        if summary.statuses != before.statuses:
            for row in self._output.collect():
                if row.status != "succeeded":
                    self.tell(f"Row {row.number} {row.status}: {row.reason}")
            if self._bar.disable and summary.ended != before.ended and not self._is_over:
                self.tell(str(summary))
        news = [f"Row {it.number} asks: {it.reason} (`hotdesk approve {it.run}`)" for it in lookup.asking(summary.id)]
        for text in filter(None, [summary.note, *news]):
            if text not in self._told:
                self._told.add(text)
                self.tell(text)
        if (began := time.monotonic()) > self._write_at:
            self._output.write()
            # A long table is written less often, so that writing it never takes much of a processor.
            self._write_at = began + max(_WRITE_SECONDS, 50 * (time.monotonic() - began))


def _present(summary: Summary, output: Output, was_stopped: bool, as_json: bool) -> int:
    left, lines = summary.left, [str(summary), *output.troubles]
    if left and summary.paused:
        lines.append(f"Paused. {summary.paused} Then run the same command again to go on.")
    elif left:
        lines.append("Stopped. Run the same command again to go on.")
        lines += [f"Workers go on with it, unless you `hotdesk queue cancel {summary.id}`."] * bool(shared_url())
    if count := summary.statuses.get("interrupted", 0):
        lines.append(f"Interrupted after they may have acted: {count}. Check them; `--retry interrupted` redoes them.")
    if summary.failed > count:
        lines.append("`--retry failed` does the failed rows again.")
    for line in [*lines, f"Report: {output.folder / REPORT}"]:
        click.echo(one_line(line), err=True)
    if as_json:
        echo_json(vars(summary) | {"results": str(output.folder.absolute() / RESULTS)})
    else:
        click.echo(one_line(str(output.folder / RESULTS)))
    if was_stopped and left:
        return STOPPED
    return EnvironmentFault.exit_code if left or output.troubles else TaskFailed.exit_code * bool(summary.failed)
