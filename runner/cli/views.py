"""A run's result and its events, as lines for a terminal."""

import json
import time
from collections.abc import Iterable, Iterator

from runner.cli.terminal import coloured, one_line, printable
from runner.policy.hosts import authority
from runner.runs import wording
from runner.runs.events import (
    Check,
    Connection,
    Decision,
    Ended,
    Event,
    Intent,
    Message,
    Outcome,
    Question,
    Steered,
    Turn,
)
from runner.runs.result import RefusedHost, Result
from runner.runs.store import REPORT

_LABEL_WIDTH = 10
_LONGEST_REPORTED = 200


def describe(result: Result) -> Iterator[str]:
    yield f"{'Run':{_LABEL_WIDTH}}{result.id}, {coloured(result.status, result.status)}"
    report = result.dir / REPORT
    sections = {
        "Reason": [result.reason],
        "Task": [result.task],
        "Answer": [wording.answer(result.answer)],
        "Files": [
            f"{result.delivered.get(file.path, file.path)} ({wording.size(file.bytes)})" for file in result.files
        ],
        "Partial": [f"{name} (the download did not finish)" for name in result.incomplete_downloads],
        "Refused": list(map(destination, result.refused_hosts)),
        "Notes": result.notes,
        "Started": [wording.moment(result.started)],
        "Took": [f"{wording.duration(result.seconds)}; turns: {result.turns}, actions: {result.actions}"],
        "Cost": [wording.cost(result.cost_usd)],
        "Folder": [str(result.dir)],
        "Report": [str(report)] if report.exists() else [],
    }
    for label, texts in sections.items():
        # Indented, so that no line of an answer can pass for a section.
        for number, line in enumerate(printable("\n".join(texts)).splitlines()):
            yield f"{'' if number else label:{_LABEL_WIDTH}}{line}"


def audit_lines(events: Iterable[Event]) -> Iterator[str]:
    for event in events:
        label, text = _audited(event)
        clock = time.strftime("%H:%M:%S", time.localtime(event.time))
        yield f"{clock}  {label:{_LABEL_WIDTH}}{one_line(text)}".rstrip()


def _audited(event: Event) -> tuple[str, str]:
    match event:
        case Intent():
            return "action", f"{event.step}. {event.summary}" + (f" at {event.point}" if event.point else "")
        case Outcome():
            said = event.text or event.address or event.window
            unmet = "(not as expected) " if event.expectation == "unmet" else ""
            return "done" if event.ok else "failed", f"{event.step}. {unmet}{one_line(said, _LONGEST_REPORTED)}"
        case Connection():
            return "connect" if event.allowed else "refused", destination(event)
        case Turn():
            return "model", one_line(event.text, _LONGEST_REPORTED)
        case Check():
            return "check", f"{'passed' if event.ok else 'failed'}: {event.text}"
        case Message():
            return event.sender, event.text
        case Question():
            return "asked", f"({event.id}) {event.text}"
        case Decision():
            about = event.text or f"({event.question})"
            return "approved" if event.approved else "denied", f"{about} by {event.by}"
        case Steered():
            return "user", event.what.replace("_", " ")
        case Ended():
            return "ended", f"{event.status}: {event.reason}" if event.reason else event.status
    details = event.model_dump(mode="json", exclude={"time", "kind", "version"})
    return event.kind, details.get("text") or (json.dumps(details, ensure_ascii=False) if details else "")


def destination(connection: Connection | RefusedHost) -> str:
    """With why it was refused or failed, if it did, and the flag that would allow it."""
    where, reason, flag = authority(connection.host, connection.port), connection.reason, connection.flag
    return where + (f": {reason}" if reason else "") + (f"; allow it with {flag}" if flag else "")
