"""The keyboard's actions."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from runner.desktop.actions import HoldKey, Key, Type
from runner.desktop.approach import Hit, approach, control_of
from runner.desktop.deeds import of_keys
from runner.desktop.keys import parse_chord
from runner.desktop.pointing import holding, press
from runner.desktop.step import Step, Workspace
from runner.desktop.tree import mention, quoted
from runner.errors import ActionFailed
from runner.policy.secrets import Secret, origin_of, spelt
from runner.runs.events import Decision
from runner.wire.shapes import Node, Surroundings

_SECONDS_PER_KEY = 0.02
"""Far more than any application needs, which is what a bound should be."""
_DIALOG_CHECK_SECONDS = 0.18
"""A file dialog looks at a name 150 ms after its last key, and takes no Enter until then."""
_SECOND_LOOK_SECONDS = 0.3
_TAKES_NO_TEXT = ("page", "link", "button", "checkbox", "radio", "tab")
_MOST_CELLS_ECHOED = 60


async def key(step: Step, action: Key) -> str:
    await press_keys(step, action.text, action.repeat)
    return f"Pressed {action.text}{f' {action.repeat} times' if action.repeat > 1 else ''}."


async def press_keys(step: Step, chord: str, repeat: int = 1) -> None:
    await _commit_on_focus(step, f"press {chord}", keys=parse_chord(chord))
    await step.act("keyboard.press", keys=parse_chord(chord), repeat=repeat)


async def hold_key(step: Step, action: HoldKey) -> str:
    await _commit_on_focus(step, f"{action.action.replace('_', ' ')} {action.text}", keys=parse_chord(action.text))
    if action.action == "hold_key":
        async with holding(step, action.text):
            await asyncio.sleep(action.duration)
        await step.settle()
        return f"Held {action.text} for {action.duration:g} s."
    await step.act(f"keyboard.{action.action.removeprefix('key_')}", keys=parse_chord(action.text))
    return f"{action.text} is {action.action.removeprefix('key_')}."


async def type_text(step: Step, action: Type) -> str:
    space, text = step.space, action.text
    if action.is_aimed:
        hit = await approach(step, action.coordinate, action.target, action.ref)
        if hit.node and _takes_no_text(hit.node) and space.settings.has("hover"):
            raise ActionFailed(f"{space.naming(hit.words)} takes no text; nothing was pressed or typed.")
        await press(step, hit, verb="type into")
        await space.observe()
    if not space.settings.has("checks"):
        await send_text(step, text)
        return "Typed."
    focus, front = space.now.focus, space.front
    if focus and _takes_no_text(focus) and text[:1].strip():
        raise ActionFailed(
            f"The focus is on {space.naming(f'{mention(focus)} in {quoted(front.title)}')}, which takes no text; "
            "nothing was typed. Aim `type` at a field, or use `key` for shortcuts."
        )
    await send_text(step, text)
    step.subject = focus
    await space.observe()
    if any(map(space.secrets.named_by, re.split(r"[\t\n]", text))):
        return "Typed, with the secret filled in."
    if focus and focus.role == "cell" and space.document_app == "calc":
        return await _cells_read_back(space, focus, text)
    try:
        return await _read_back(space, focus, text)
    except ActionFailed:
        # On a busy machine the last keys may still be on their way, and typing them again would double them.
        await step.settle(quiet=_SECOND_LOOK_SECONDS, limit=5)
        return await _read_back(space, focus, text)


async def send_text(step: Step, text: str) -> None:
    """Outside a document, each Enter and Tab is a press of its own: it may send a form or move the focus, and a
    dialog that has not caught up with the text drops it."""
    space = step.space
    is_document = space.document_app or (
        space.now.front and space.now.front.app == "editor" and not space.front.is_dialog
    )
    for index, piece in enumerate([text] if is_document else filter(None, re.split(r"([\t\n])", text))):
        if index:
            await space.observe()
        if secret := space.secrets.named_by(piece):
            await _fill_in_secret(step, secret)
            continue
        is_masked = space.now.focus and space.now.focus.role == "password" and piece.strip()
        summary = (
            "press Enter" if piece == "\n" and index else f"type {'a password' if is_masked else quoted(text, 60)}"
        )
        await _commit_on_focus(step, summary, text=piece)
        allowance = (len(piece) + 20 * (piece.count("\n") + piece.count("\t"))) * _SECONDS_PER_KEY
        await step.guest.do("keyboard.type", text=piece, extra_seconds=allowance)
        in_dialog = (
            {"quiet": _DIALOG_CHECK_SECONDS} if space.now.front and space.front.is_dialog and piece != "\n" else {}
        )
        await step.settle(animation=1.5 + allowance, limit=15 + allowance, **in_dialog)


async def _fill_in_secret(step: Step, secret: Secret) -> None:
    space, field = step.space, step.space.now.focus
    only = f"${secret.name} goes only into a password field on {', '.join(map(spelt, secret.origins))}"

    async def check_field() -> None:
        now = field and field.id and await step.guest.node(field.id)
        if not now or now.role != "password" or "focused" not in now.states:
            raise ActionFailed(f"{only}, and the focus is not in one.")
        around = await step.guest.get(Surroundings, "structure.surroundings", node_id=now.id)
        if origin_of(around.frame_address or "") not in secret.origins:
            raise ActionFailed(f"{only}, and this one is on {(around.frame_address or 'no site')[:200]}.")

    try:
        await check_field()
    except ActionFailed as refusal:
        space.run.emit(Decision(question=None, approved=False, by="policy", text=str(refusal)))
        raise
    # Naming the secret and its site was the user's approval, so the deed is given no text.
    await _commit_on_focus(step, f"type ${secret.name}")
    await step.guest.do("screen.conceal", node_id=field.id if field else "", spellings=secret.spellings)
    # A key at a time, since another frame could take the focus in between.
    for character in secret.value:
        await check_field()
        await step.guest.do("keyboard.type", text=character)
        await step.settle(quiet=0.02, limit=1, animation=0.2)
    await step.settle()


async def value_of(space: Workspace, node: Node) -> str | None:
    return await space.guest.maybe(str, "structure.value", node_id=node.id) if node.id else None


def says_the_same(held: str, typed: str) -> bool:
    """A field may add spaces and marks, as to a telephone number, or change the case; but a number keeps its worth."""
    if typed in held:
        return True
    if re.fullmatch(r"-?\d+[.,]\d+|-\d+", typed):
        return same_number(held, typed)
    return bool(_bare(typed)) and _bare(typed) in _bare(held)


def same_number(held: str, typed: str) -> bool:
    found = re.search(r"-?\d+([.,]\d+)?", re.sub(r"(?<=\d)[ ,](?=\d{3}(\D|$))", "", held))
    return found is not None and float(found[0].replace(",", ".")) == float(typed.replace(",", "."))


async def _commit_on_focus(step: Step, summary: str, keys: Sequence[str] = (), text: str = "") -> None:
    space, focus = step.space, step.space.now.focus
    control = None if step.is_recorded or not focus or not focus.id else await control_of(step, Hit((0, 0), [], focus))
    deed = await of_keys(step, summary, keys, text)
    if deed.operates:
        deed = replace(deed, summary=f"{summary}, which works {mention(deed.operates[0])}")

    async def has_the_same_focus() -> None:
        before, now = space.now, await space.observe()
        if (before.front and before.front.id, focus and focus.id) != (
            now.front and now.front.id,
            now.focus and now.focus.id,
        ):
            raise ActionFailed("The focus has moved meanwhile; nothing was typed.")

    await step.commit(deed, control=control, recheck=has_the_same_focus)


async def _read_back(space: Workspace, before: Node | None, text: str) -> str:
    tail, after = re.split(r"[\t\n]", text)[-1], space.now.focus
    node = after if tail and tail != text else before
    held = await value_of(space, node) if node and (after or not tail) else None
    if node is None or held is None or (not held and not tail):
        return "Typed." if not tail else "Typed; what it went into cannot be read back."
    shown = (
        f"{len(held)} hidden characters"
        if node.role == "password"
        else quoted(held if len(held) <= 300 else "…" + held[-299:], 300)
    )
    name = space.naming(mention(node)) if node.role != "paragraph" else "the paragraph"
    # A field that passes the focus on by itself, as for a code or a date, holds only a part.
    is_whole = tail and after and after.id == node.id and "editable" in node.states
    if is_whole and not (len(held) >= len(tail) if node.role == "password" else says_the_same(held, tail)):
        raise ActionFailed(f"Typed, but {name} holds {shown}, which is not what was typed.")
    return f"Typed; {name} now holds {shown}."


async def _cells_read_back(space: Workspace, first: Node, text: str) -> str:
    *lines, tail = text.split("\n")
    *entered, unfinished = tail.split("\t")
    rows = [line.split("\t") for line in lines] + ([entered] if entered else [])
    report = "Typed."
    corner, cursor = (re.fullmatch(r"[A-Z]+(\d+)", node.name) if node else None for node in (first, space.now.focus))
    if rows and corner:
        # Enter passes over hidden rows, so the text may reach further down than it has lines.
        height = min(max(len(rows), int(cursor[1]) - int(corner[1]) if cursor else 0), _MOST_CELLS_ECHOED)
        size = [max(map(len, rows)), height]
        values = await space.guest.get(list[list[str]], "office.cell_values", reference=first.name, size=size)
        shown = [f"{int(corner[1]) + index} | {' | '.join(row)}" for index, row in enumerate(values)]
        report = "\n".join([f"Typed; from {first.name} on, the cells hold:", *shown])
        if rows[0][0] and not rows[0][0].startswith("=") and not any(any(row[:1]) for row in values[:1]):
            raise ActionFailed(f"{first.name} is still empty. {report}")
    return report + (" The last cell is still being edited; Return enters it." if unfinished else "")


def _takes_no_text(node: Node) -> bool:
    return node.role in _TAKES_NO_TEXT and "editable" not in node.states


def _bare(text: str) -> str:
    return re.sub(r"[\s()./-]", "", text).casefold()
