"""`report.html`: the whole run in one file that needs nothing else."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from runner.runs import wording
from runner.runs.events import Decision, Event, Intent, Message, Outcome, Question
from runner.runs.log import read_events
from runner.runs.result import Result
from runner.runs.screens import stored_screens
from runner.runs.store import REPORT
from runner.runs.task import Task

_MOST_PICTURE_BYTES = 18_000_000
"""In base64 this comes to 24 MB, about the most that mail will carry."""


@dataclass
class Step:
    intent: Intent
    before: str | None
    outcome: Outcome | None = None
    kind = "step"


@dataclass
class Exchange:
    question: Question
    decision: Decision | None = None
    words: str = ""
    kind = "exchange"


def write_report(task: Task, result: Result) -> None:
    templates = Environment(
        loader=PackageLoader("runner.runs"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(size=wording.size, duration=wording.duration, cost=wording.cost, moment=wording.moment)
    screens = stored_screens(result.dir)
    pictures = _pictures_that_fit(result.dir, [path for _, path in screens])
    page = templates.get_template(REPORT).generate(
        task=task,
        result=result,
        answer=wording.answer(result.answer),
        timeline=_timeline(result.dir, screens),
        final=screens[-1][1] if screens else None,
        pictures=pictures,
        omitted=len(screens) - len(pictures),
        encoded=lambda path: base64.b64encode((result.dir / path).read_bytes()).decode(),
    )
    with (result.dir / REPORT).open("w", encoding="utf-8", errors="replace") as report:
        report.writelines(page)


def _pictures_that_fit(folder: Path, paths: list[str]) -> dict[str, str]:
    """An id in the page for each picture. The latest win, as they show how the run ended."""
    ids: dict[str, str] = {}
    room = _MOST_PICTURE_BYTES
    for path in reversed(paths):
        if (room := room - (folder / path).stat().st_size) < 0:
            break
        ids[path] = f"screen-{Path(path).stem}"
    return ids


def _timeline(folder: Path, screens: list[tuple[int, str]]) -> list[Event | Step | Exchange]:
    """The events. An intent is joined to its outcome and the screen it was aimed at, a question to its decision."""
    latest_after = dict(screens)
    timeline: list[Event | Step | Exchange] = []
    steps: dict[int, Step] = {}
    exchanges: dict[int | None, Exchange] = {}
    actions, screen = 0, None
    for event in read_events(folder):
        if isinstance(event, Intent):
            screen = latest_after.get(actions, screen)
            actions += 1
            steps[event.step] = Step(event, screen)
            timeline.append(steps[event.step])
        elif isinstance(event, Outcome) and event.step in steps:
            steps[event.step].outcome = event
        elif isinstance(event, Question):
            exchanges[event.id] = Exchange(event)
            timeline.append(exchanges[event.id])
        elif isinstance(event, Message) and (asked := _awaiting_words(exchanges.values())):
            asked.words = event.text
        elif isinstance(event, Decision) and event.question in exchanges:
            exchanges[event.question].decision = event
        else:
            timeline.append(event)
    return timeline


def _awaiting_words(exchanges: Iterable[Exchange]) -> Exchange | None:
    return next((it for it in exchanges if it.question.topic == "question" and not (it.decision or it.words)), None)
