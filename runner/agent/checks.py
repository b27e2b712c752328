"""The test of a claim to be done. A model's word is never enough against a missing file or a failed check."""

import asyncio
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from runner.agent.evidence import Evidence
from runner.agent.tools import Claim
from runner.desktop.road import Road
from runner.desktop.tree import quoted
from runner.runs.expect import unmatched
from runner.runs.result import FileInfo
from runner.runs.task import Task

_MOST_OPENED = 20
_ENDING = r"\.(?:xlsx?|ods|csv|tsv|docx?|odt|rtf|pptx?|odp|pdf|txt|md|json|html|png|jpe?g|zip)"
_IN_QUOTES = rf"""["'`“]([^"'`“”\n]{{1,255}}{_ENDING})["'`”]"""
_NAME = rf"{_IN_QUOTES}|(?<![\w./:@{{}}<>*-])((?:/shared/)?[\w/-][\w./-]{{0,255}}{_ENDING})\b"
_ASKED_FOR = re.compile(rf"(?i)\b(?:save|export|write)\b(?:(?!\. )[^\n]){{0,80}}?\b(?:as|to|into)\s+(?:{_NAME})")
_SAID_TO_BE_MADE = re.compile(
    rf"(?i)\b(?:saved|wrote|written|created|exported|downloaded)\b(?:(?!\. | from )[^\n]){{0,80}}?(?:{_NAME})"
)


@dataclass(frozen=True)
class Finding:
    problems: list[str]
    answer: Any
    files: list[FileInfo]
    """The new and changed ones that the claim rests on."""


async def check_claim(road: Road, evidence: Evidence, claim: Claim, request: str) -> Finding:
    """`request` is the user's words: the task, or the latest follow-up."""
    run, task = road.space.run, road.space.run.task
    unsaved = await road.finish_up()
    changed = await asyncio.to_thread(run.changes)
    paths = [file.path for file in changed]
    skipped = {PurePosixPath(name).name for name in claim.skipped}

    said = _names_in(_SAID_TO_BE_MADE, claim.answer) if isinstance(claim.answer, str) else []
    asked = [name for name in _names_in(_ASKED_FOR, request) if PurePosixPath(name).name not in skipped]
    named = list(
        dict.fromkeys(name.removeprefix("/shared/").removeprefix("./") for name in (*claim.files, *said, *asked))
    )
    problems = [f"No new or changed file matches {glob}." for glob in unmatched(task.expect, paths)]
    problems += [
        f"{quoted(name, 200)} is not among the new and changed files in /shared."
        for name in named
        if not any(_is_called(path, name) for path in paths) and name not in task.expect
    ]
    relied_on = [
        file
        for file in changed
        if any(_is_called(file.path, name) for name in named)
        or len(unmatched(task.expect, [file.path])) < len(task.expect)
    ]
    for file in relied_on[:_MOST_OPENED]:
        if not (found := await evidence.inspect(file)).opens:
            problems.append(found.text)
    problems += [
        f"{quoted(title, 200)} has unsaved changes; save it, or name it in `skipped` if they are not wanted."
        for title in unsaved
        if PurePosixPath(title).name not in skipped
    ]
    problems += [
        f"The download of {quoted(name)} has not finished."
        for name in await asyncio.to_thread(run.unfinished_downloads)
    ]
    if road.unmet:
        problems.append(
            f"Your last check failed ({road.unmet}) Put it right, and show it with a `wait_for` that is met."
        )

    answer, misfits = shaped(claim.answer, task)
    return Finding(problems + misfits, answer, relied_on or changed)


def shaped(answer: Any, task: Task) -> tuple[Any, list[str]]:
    """The answer as the task's schema wants it, or else the problem."""
    if task.answer_schema is None:
        return answer, []
    from runner.agent.schema import Misfit, fitted

    try:
        return fitted(answer, task.answer_schema), []
    except Misfit as misfit:
        return answer, [f"The answer does not fit the schema: {misfit}."]


def _names_in(pattern: re.Pattern[str], text: str) -> list[str]:
    return [found[1] or found[2] for found in pattern.finditer(text)]


def _is_called(path: str, name: str) -> bool:
    """Of a name with spaces that stood in a sentence without quotes, only the last word is known."""
    return path == name or path.endswith((f"/{name}", f" {name}")) or path.startswith(f"{name.rstrip('/')}/")
