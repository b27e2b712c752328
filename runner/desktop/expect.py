"""Whether an action did what its caller expected: met, unmet, or unknown where that cannot be told."""

import asyncio
import re
from dataclasses import dataclass
from typing import Literal

from runner.desktop.actions import Expect
from runner.desktop.forms import current_value
from runner.desktop.paging import HIDDEN
from runner.desktop.reading import shown_text, whole_text
from runner.desktop.scope import has_words
from runner.desktop.sight import read_pixels, unstructured_parts
from runner.desktop.step import Step, Workspace
from runner.desktop.tree import quoted
from runner.errors import ActionFailed, BadInput
from runner.runs.expect import unmatched
from runner.wire.shapes import fold
from runner.wire.waiting import until

State = Literal["met", "unmet", "unknown"]

AFTER_ACTION_SECONDS = 3.0
_LINK_ADDRESS = re.compile(r"\]\([^)\s]*\)")


@dataclass(frozen=True)
class Verdict:
    state: State
    text: str


async def await_expectation(step: Step, expect: Expect, seconds: float, since: int) -> Verdict:
    """`since` is the first of the workspace's observations whose passing texts count."""
    verdicts: list[Verdict] = []

    async def is_met() -> bool:
        await step.space.observe()
        verdicts[:] = [await _check(step, name, wanted, since) for name, wanted in expect.conditions.items()]
        return all(verdict.state == "met" for verdict in verdicts)

    if not await is_met() and await until(is_met, seconds if expect.timeout is None else expect.timeout, every=0.1):
        await step.settle()
    for state in ("unmet", "unknown"):
        if reasons := [verdict.text for verdict in verdicts if verdict.state == state]:
            return Verdict(state, f"Expectation {state}: {'; '.join(reasons)}.")
    return Verdict("met", "Expectation met.")


async def _check(step: Step, name: str, wanted: str, since: int) -> Verdict:
    space, now = step.space, step.space.now
    try:
        if name == "window":
            titles = [now.front.title if now.front else "", now.prompt.name if now.prompt else ""]
            return _verdict(fold(wanted) in fold(" ".join(titles)), f"the front window is {quoted(titles[0])}")
        if name == "address":
            return _verdict(wanted in (now.address or ""), f"the address is {now.address or 'not that of a page'}")
        if name == "file":
            return await _check_file(space, wanted)
        if name == "value":
            return await _check_value(step, wanted)
        passed = name == "text" and any(
            has_words(t, fold(wanted)) for seen in space.news[since:] for t, _ in seen.appeared
        )
        is_shown = passed or await _is_shown(space, fold(wanted))
    except ActionFailed as failure:
        return Verdict("unknown", str(failure).rstrip("."))
    if is_shown is None:
        return Verdict("unknown", f"it cannot be told whether {quoted(wanted)} is shown")
    return _verdict(is_shown == (name == "text"), f"{quoted(wanted)} is {'still' if is_shown else 'not'} there")


def _verdict(is_met: bool, otherwise: str) -> Verdict:
    return Verdict("met" if is_met else "unmet", otherwise)


async def _is_shown(space: Workspace, words: str) -> bool | None:
    if not space.now.front:
        return False
    text = _LINK_ADDRESS.sub("]", await whole_text(space))
    if space.document_app:
        text += "\n" + await shown_text(space)
    legible = HIDDEN.sub("", text)
    if any(has_words(each, words) for each in (legible, re.sub(r"[][]", "", legible))):
        return True
    # Faded text may or may not be legible, and a canvas says nothing: the pixels decide, as far as OCR can.
    is_doubtful = has_words(text, words)
    tree = await space.visible()
    drawn = [space.front.box] if is_doubtful else unstructured_parts(space, tree)
    if (
        not is_doubtful
        and tree.nodes
        and space.front.app != "pdf"
        and not any(node.role == "canvas" for node in tree.nodes)
    ):
        return False
    return has_words(" ".join(label for label, _ in await read_pixels(space, drawn)), words) or None


async def _check_value(step: Step, wanted: str) -> Verdict:
    node = step.subject or step.space.now.focus
    if node and node.role == "cell" and step.space.document_app == "calc":
        held = (await step.guest.get(list[list[str]], "office.cell_values", reference=node.name, size=[1, 1]))[0][0]
    elif node and node.id and (node := await step.guest.node(node.id)) and node.role != "password":
        is_toggle = node.role in ("checkbox", "radio")
        held = str("checked" in node.states).lower() if is_toggle else await current_value(step, node)
    else:
        return Verdict("unknown", "there is no field whose value can be read")
    return _verdict(held.strip() == wanted.strip(), f"the value is {quoted(held)}")


async def _check_file(space: Workspace, pattern: str) -> Verdict:
    written = [file.path for file in await asyncio.to_thread(space.run.changes)]
    try:
        return _verdict(not unmatched([pattern], written), f"no new or changed file is {quoted(pattern)}")
    except BadInput:
        return Verdict("unmet", f"{quoted(pattern)} is not a name in /shared")
