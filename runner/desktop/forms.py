"""Filling in forms and choosing from lists, by real clicks and keys, and reporting what is then there."""

import re
from contextlib import suppress

from runner.desktop.actions import Fill, Select
from runner.desktop.approach import approach, approach_node
from runner.desktop.dates import in_segments
from runner.desktop.keying import press_keys, same_number, says_the_same, send_text, value_of
from runner.desktop.locate import Found, NotFound, find_ahead, find_node, referred_to
from runner.desktop.pointing import press
from runner.desktop.resolve import is_out_of_reach
from runner.desktop.step import Step, shared_path
from runner.desktop.tree import label_of, mention, quoted
from runner.errors import ActionFailed
from runner.wire.shapes import INPUTS, Node, fold
from runner.wire.waiting import until

_FLAGS = dict.fromkeys(("true", "yes", "on", "checked", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0", ""), False
)
_LISTS = ("combobox", "listbox", "table", "list")
_FILLABLE = (*INPUTS, "table")
_NO_FILE = "No file selected"


class _LostFocus(ActionFailed):
    pass


async def fill(step: Step, action: Fill) -> str:
    filled: list[tuple[Node, str | bool]] = []
    ahead = await find_ahead(step.space, list(action.fields), _FILLABLE) if step.space.now.address else {}
    for target, value in action.fields.items():
        try:
            try:
                filled.append(await _fill_one(step, target, value, ahead.get(target)))
            except _LostFocus:
                # Leaving the last field may have made the page build its form anew.
                filled.append(await _fill_one(step, target, value))
        except ActionFailed as failure:
            done = f" Filled before it: {', '.join(list(action.fields)[: len(filled)])}." if filled else ""
            failure.args = (f"At {quoted(target)}: {failure}{done}",)
            raise
    if not step.space.settings.has("checks"):
        return "Filled."
    # Read at the end, since a later entry may reset an earlier one.
    held = [await _held(step, node, target) for target, (node, _) in zip(action.fields, filled, strict=True)]
    report = "; ".join(f"{target} = {shown}" for target, (_, shown) in zip(action.fields, held, strict=True))
    wrong = [
        name
        for name, (node, value), (now, _) in zip(action.fields, filled, held, strict=True)
        if not _agrees(node, now, value)
    ]
    if wrong:
        raise ActionFailed(f"{', '.join(map(quoted, wrong))} did not take the value. Now: {report}")
    return f"Filled: {report}"


async def select(step: Step, action: Select) -> str:
    if action.target and not action.coordinate:
        found = await _find_list(step, action.target)
    else:
        node = (
            await referred_to(step.space, action.ref)
            if action.ref is not None
            else (await approach(step, action.coordinate, None, None)).node
        )
        if node is None:
            raise ActionFailed("There is no list at that point.")
        found = Found(node, node)
    await _choose(step, found, action.target, action.option)
    if not step.space.settings.has("checks"):
        return f"Chose {quoted(action.option)}."
    step.subject = found.node
    now, shown = await _held(step, found.node, action.target)
    if not _agrees(found.node, now, action.option):
        raise ActionFailed(f"{mention(found.node)} shows {shown}, not {quoted(action.option)}.")
    return f"Chose {quoted(action.option)}" + ("." if now is None else f"; {mention(found.node)} shows {shown}.")


async def _find_list(step: Step, target: str) -> Found:
    try:
        return await find_node(step.space, target, (*_LISTS, "button", "field"))
    except NotFound:
        # A dialog's list often goes by the name of the frame around it.
        with suppress(ActionFailed):
            if step.space.front.is_dialog:
                return await find_node(step.space, f"combobox in {quoted(target, 500)}")
        raise


async def _find_field(step: Step, target: str, seen: Node | None) -> Found:
    """`seen` is what the search ahead found, which an earlier entry may since have changed."""
    now = seen and await step.guest.node(seen.id)
    if seen and now and (now.role, now.name) == (seen.role, seen.name) and not is_out_of_reach(now):
        return Found(now, now)
    return await find_node(step.space, target, _FILLABLE)


async def _fill_one(step: Step, target: str, value: str | bool, seen: Node | None = None) -> tuple[Node, str | bool]:
    try:
        found = await _find_field(step, target, seen)
    except NotFound as missing:
        found, value = await _find_unusual(step, target, value, missing)
    node = found.node
    if node.role in ("checkbox", "radio"):
        wanted = value if isinstance(value, bool) else _FLAGS.get(value.lower())
        if wanted is None:
            raise ActionFailed(f"{mention(node)} takes true or false.")
        if wanted != ("checked" in node.states):
            await press(step, await approach_node(step, found, target), verb="fill in")
        return node, wanted
    if isinstance(value, bool):
        raise ActionFailed(f"{mention(node)} takes text, not true or false.")
    if node.role in _LISTS and "editable" not in node.states:
        await _choose(step, found, target, value)
    elif node.role == "button":
        await _upload(step, found, target, value)
    elif node.role == "slider":
        await _slide(step, found, target, value)
    else:
        return node, await _replace_text(step, found, target, value)
    return node, value


async def _find_unusual(step: Step, target: str, value: str | bool, missing: NotFound) -> tuple[Found, str | bool]:
    """A file input, which is a button; or a group of radio buttons, which is named by its legend."""
    for words, prefer in (
        (target, ("button",)),
        (f"{quoted(str(value), 500)} radio near {quoted(target, 500)}", INPUTS),
    ):
        try:
            found = await find_node(step.space, words, prefer)
        except NotFound:
            continue
        if found.node.role == "radio" or "Browse" in found.node.name:
            return found, found.node.role == "radio" or value
    raise missing


async def _replace_text(step: Step, found: Found, target: str | None, text: str) -> str:
    """Returns what the field should then hold."""
    segments = await _segments_of(step, found.node)
    is_rich = "editable" in found.node.states and found.node.role != "field"
    if "\t" in text or ("\n" in text and "multiline" not in found.node.states and not is_rich):
        raise ActionFailed("The value has a tab or a line break, which would leave the field or send the form.")
    if segments:
        parts = in_segments([segment.name for segment in segments], text)
        for segment, part in zip(segments, parts, strict=True):
            await press(step, await approach_node(step, Found(segment, segment), target), verb="fill in")
            await (send_text(step, part[0] if part.isalpha() else part) if part else press_keys(step, "BackSpace"))
        return "/".join(parts).strip("/")
    await press(step, await approach_node(step, found, target), verb="fill in")
    await step.space.observe()
    focus = step.space.now.focus
    if step.space.settings.has("checks") and (not focus or focus.role in ("page", "link", "button", "tabs", "tab")):
        raise _LostFocus(f"{mention(found.node)} did not take the focus; nothing was typed.")
    if not focus or await value_of(step.space, focus) != "":
        await press_keys(step, "ctrl+a")
    await (send_text(step, text) if text else press_keys(step, "BackSpace"))
    return text


async def _segments_of(step: Step, node: Node) -> list[Node]:
    inner = await step.guest.get(list[Node], "structure.inside", node_id=node.id, roles=["spinbutton", "field"])
    return inner if any(each.role == "spinbutton" for each in inner) else []


async def _choose(step: Step, found: Found, target: str | None, option: str) -> None:
    node = found.node
    entries = await step.guest.get(list[Node], "structure.inside", node_id=node.id, roles=["menuitem", "item", "cell"])
    if "editable" in node.states:
        await _replace_text(step, found, target, option)
        if step.space.document_app:
            await press_keys(step, "Return")
            return
    elif entries and node.role != "button":
        entry = _entry(node, entries, option)
        if entry.role != "menuitem":
            await press(step, await approach_node(step, Found(entry, entry), target), verb="choose")
            return
        await press(step, await approach_node(step, found, target), verb="choose from")
        # Keys reach the far end of a long list without scrolling it; they pass over what is disabled.
        place = [each.id for each in entries if "disabled" not in each.states and each.name].index(entry.id)
        await step.act("keyboard.press", keys=["Home"])
        await step.act("keyboard.press", keys=["Down"], repeat=place)
        await press_keys(step, "Return")
        return
    else:
        await press(step, await approach_node(step, found, target), verb="choose from")
    await step.space.observe()
    try:
        entry_found = await find_node(step.space, f"{quoted(option, 2000)} option")
    except NotFound:
        if "editable" in node.states:
            return
        raise
    await press(step, await approach_node(step, entry_found), verb="choose")


def _entry(node: Node, entries: list[Node], option: str) -> Node:
    alike = [entry for entry in entries if fold(label_of(entry)) == fold(option)]
    matches = [entry for entry in alike if label_of(entry) == option] or alike
    if len(matches) != 1 or "disabled" in matches[0].states:
        problem = "has no option" if not matches else "has more than one" if len(matches) > 1 else "has disabled"
        names = ", ".join(quoted(label_of(entry), 40) for entry in entries[:40] if label_of(entry))
        raise ActionFailed(f"{mention(node)} {problem} {quoted(option)}. It has: {names}{' …' * (len(entries) > 40)}")
    return matches[0]


async def _upload(step: Step, found: Found, target: str, name: str) -> None:
    path, space = shared_path(name), step.space
    if not await step.guest.get(bool, "apps.has_file", path=path):
        raise ActionFailed(f"{path} does not exist.")

    async def front_is_dialog(wanted: bool) -> bool:
        front = (await space.observe()).front
        return bool(front and front.is_dialog == wanted)

    await press(step, await approach_node(step, found, target), verb="upload with")
    if not await until(lambda: front_is_dialog(True), 10):
        raise ActionFailed("No file dialog opened.")
    await step.settle()
    await press_keys(step, "ctrl+l")
    await send_text(step, path)
    await press_keys(step, "Return")
    await until(lambda: front_is_dialog(False), 10)
    await step.settle()


async def _slide(step: Step, found: Found, target: str, text: str) -> None:
    async def position() -> float:
        return float((await step.guest.node(found.node.id) or found.node).text)

    if not re.fullmatch(r"-?\d{0,15}\.?\d+", text.strip()):
        raise ActionFailed(f"{mention(found.node)} takes a number.")
    wanted = float(text)
    await press(step, await approach_node(step, found, target), verb="fill in")
    before = await position()
    if before != wanted:
        arrow = "Right" if wanted > before else "Left"
        await press_keys(step, arrow)
        notch = abs((now := await position()) - before)
        await step.act(
            "keyboard.press", keys=[arrow], repeat=min(2000, round(abs(wanted - now) / notch)) if notch else 0
        )


async def _held(step: Step, node: Node, target: str | None) -> tuple[str | bool | None, str]:
    """Its value now, and that in words."""
    now = await step.guest.node(node.id)
    if now is None and target:
        with suppress(ActionFailed):
            now = (await find_node(step.space, target, (node.role,))).node
    if now is None:
        return None, "(no longer there)"
    if now.role in ("checkbox", "radio"):
        return "checked" in now.states, "checked" if "checked" in now.states else "not checked"
    text = await current_value(step, now)
    if now.role == "combobox" and not text and step.space.front.app != "firefox":
        return None, "(what it shows is only in the picture)"
    if now.role == "spinbutton" and "invalid" in now.states and not re.fullmatch(r"[-+\d.eE]*", text):
        return "", f"nothing, since {quoted(text)} is no number to it"
    return text, ("(hidden)" if text else "(empty)") if now.role == "password" else quoted(text, 200)


async def current_value(step: Step, node: Node) -> str:
    if node.role in ("listbox", "table", "list"):
        entries = await step.guest.get(list[Node], "structure.inside", node_id=node.id, roles=["item", "cell"])
        return ", ".join(label_of(entry) for entry in entries if "selected" in entry.states)
    if node.role in ("field", "group"):
        if parts := [segment.text for segment in await _segments_of(step, node)]:
            return "/".join(parts) if any(part.isdigit() for part in parts) else ""
        return await value_of(step.space, node) or ""
    return node.text or node.name * (node.role == "button")


def _agrees(node: Node, held: str | bool | None, wanted: str | bool) -> bool:
    if not isinstance(held, str) or not isinstance(wanted, str):
        return held is None or held == wanted
    if node.role == "password":
        return len(held) == len(wanted) or (wanted.startswith("$") and bool(held))
    if node.role == "button":
        return _NO_FILE not in held
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", wanted) and node.role != "table":
        return same_number(held, wanted) or re.sub(r"[\s()-]", "", held) == wanted
    return says_the_same(held, wanted) if wanted else not held
