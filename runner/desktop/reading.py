"""The actions that only look."""

import asyncio
import re
from urllib.parse import unquote

from runner.desktop.actions import Look, Read, Snapshot, Wait, Zoom
from runner.desktop.keying import press_keys
from runner.desktop.locate import find_node, referred_to
from runner.desktop.opening import browse, window_list
from runner.desktop.paging import PAGE, paged
from runner.desktop.refs import stale
from runner.desktop.sight import read_pixels, unstructured_parts
from runner.desktop.snapshot import BUDGET, Outline, in_reading_order
from runner.desktop.step import Step, Workspace, shared_path
from runner.desktop.tree import label_of, quoted
from runner.errors import ActionFailed
from runner.policy.stakes import Deed
from runner.runs.openable import web_address
from runner.wire.shapes import CONTROLS

_HOLDERS = ("table", "list", "form", "region", "dialog", "frame", "group", *CONTROLS)
_SHEET_BUDGET = 1800


async def look(step: Step, action: Look) -> str:
    space = step.space
    if action.action == "windows":
        return window_list(space.now.windows)
    if action.action == "cursor_position":
        return "X={}, Y={}".format(*space.frame.to_caller(await step.guest.pointer()))
    step.picture = await step.guest.picture(space.frame.image)
    return "Took a screenshot."


async def zoom(step: Step, action: Zoom) -> str:
    left, top, right, bottom = map(int, action.region)
    if right <= left or bottom <= top:
        raise ActionFailed("`region` is [x0, y0, x1, y1], from the top left corner to the bottom right.")
    width, height = step.space.frame.image
    scale = min(width / (right - left), height / (bottom - top))
    size = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
    step.picture = await step.guest.picture(size, (left, top, right, bottom))
    return "Zoomed in. Coordinates are still those of the whole screen."


async def wait(step: Step, action: Wait) -> str:
    step.record(f"wait {action.duration:g} s")
    await asyncio.sleep(action.duration)
    await step.settle()
    return f"Waited {action.duration:g} s."


async def snapshot(step: Step, action: Snapshot) -> str:
    await _admit_front(step.space)
    step.space.has_just_read_front |= not step.space.now.address
    return await outline(step.space, action.ref)


async def outline(space: Workspace, ref: int | None = None) -> str:
    if not space.now.front:
        return "No window is open."
    is_sheet = space.document_app == "calc" and ref is None
    tree, cells = await asyncio.gather(space.visible(), _sheet_in_view(space) if is_sheet else asyncio.sleep(0, ""))
    nodes = tree.layers()[0] if tree.layers() else []
    if ref is not None:
        region = space.refs.find(ref)
        root = next((node for node in tree.nodes if node.id == region.node_id), None)
        members = set(region.members)
        nodes = (
            [node for node in tree.nodes if node.id in members]
            if members
            else [root, *tree.within(root)]
            if root
            else []
        )
        if not nodes:
            raise stale(ref, "that region is no longer on the screen")
    elif nodes and tree.is_on_page(nodes[0]) and nodes[0].role == "page":
        nodes = tree.nodes
    elif space.front.is_dialog:
        nodes = in_reading_order(nodes)
    body = Outline(tree, space.refs).text(nodes, BUDGET - len(cells))
    if not body and not cells:
        body = "It has no structure. OCR reads:\n" + await _ocr_text(space, everything=True)
    heading = f"Window {quoted(space.front.title, 120)} {space.now.address or ''}".strip()
    return "\n".join(filter(None, [heading, body, cells]))


async def read(step: Step, action: Read) -> str:
    space = step.space
    if action.addresses:
        share = PAGE * 2 // max(2, len(action.addresses))
        parts = [await _read_address(step, address, action, share) for address in action.addresses]
        return "\n\n".join(parts)
    if not action.file:
        await _admit_front(space)
    source = (action.target, action.ref, action.range, action.file, action.ocr, space.now.address)
    if action.page == 1 or not space.last_read or space.last_read[0] != source:
        space.last_read = source, await _source_text(space, action)
    space.has_just_read_front |= not (action.file or action.target or action.ref or action.find)
    return paged(space.last_read[1], action.page, action.find)


async def whole_text(space: Workspace) -> str:
    """All that the front window holds, as far as it says so itself."""
    if space.document_app:
        return await space.guest.get(str, "office.document_text")
    if not space.now.prompt and (page := await space.guest.maybe(str, "structure.text")) is not None:
        return page
    return await shown_text(space)


async def shown_text(space: Workspace) -> str:
    tree = await space.visible()
    lines = []
    for node in tree.layers()[0] if tree.layers() else []:
        is_long = "multiline" in node.states and "editable" in node.states
        value = await space.guest.maybe(str, "structure.value", node_id=node.id) if is_long else node.text
        lines += [label_of(node) if node.role != "window" else "", value or ""]
    return "\n".join(dict.fromkeys(filter(None, lines)))


async def file_text(space: Workspace, name: str, reference: str | None = None, most_rows: int | None = None) -> str:
    toolbox = await space.toolbox()
    return await toolbox.get(str, "read", path=shared_path(name), reference=reference, most_rows=most_rows)


async def _admit_front(space: Workspace) -> None:
    if space.now.front:
        await space.gate.admit_app(space.now.front.app)


async def _source_text(space: Workspace, action: Read) -> str:
    if action.file:
        if space.settings.gui_only:
            raise ActionFailed("This task may use only the interface; `open` the file and `read` it there.")
        return await file_text(space, action.file, action.range)
    if action.ocr:
        return await _ocr_text(space, everything=True)
    if action.range:
        return await space.guest.get(str, "office.document_text", reference=action.range)
    if action.target or action.ref is not None:
        node = (
            (await find_node(space, action.target, _HOLDERS)).node
            if action.target
            else await referred_to(space, action.ref or 0)
        )
        if node.role == "cell" and space.document_app == "calc":
            return await space.guest.get(str, "office.document_text", reference=node.name)
        return await space.guest.maybe(str, "structure.text", node_id=node.id) or node.text or node.name
    if pdf := await _pdf_in_front(space):
        return await file_text(space, pdf)
    text = await whole_text(space)
    drawn = "" if space.document_app or len(text) > 200 else await _ocr_text(space, everything=False)
    return "\n".join(filter(None, [text, drawn and f"[By OCR:]\n{drawn}"]))


async def _pdf_in_front(space: Workspace) -> str | None:
    address = re.fullmatch(r"(?i)file://(/shared/.+\.pdf)(#.*)?", space.now.address or "")
    if space.front.app == "pdf" and not space.front.is_dialog:
        return await space.guest.maybe(str, "apps.file_in_viewer")
    return unquote(address[1]) if address else None


async def _ocr_text(space: Workspace, everything: bool) -> str:
    parts = [space.front.box] if everything else unstructured_parts(space, await space.visible())
    return "\n".join(text for text, _ in await read_pixels(space, parts))


async def _sheet_in_view(space: Workspace) -> str:
    text = await space.guest.get(str, "office.sheet_view")
    if len(text) <= _SHEET_BUDGET:
        return text
    return text[:_SHEET_BUDGET].rpartition("\n")[0] + "\n[More rows are in view; `read` gives them.]"


async def _read_address(step: Step, given: str, action: Read, size: int) -> str:
    space = step.space
    if not (address := web_address(given)):
        return f"== {given}\nThis is not a web address."
    await space.gate.admit_app("firefox", to_open=True)
    await step.commit(Deed(f"read {address}"), is_input=True)
    since = len(space.news)
    had_browser = any(window.app == "firefox" for window in space.now.windows)
    try:
        await browse(step, address, in_new_tab=True)
        text = paged(await whole_text(space), action.page, action.find, size)
    except ActionFailed as failure:
        text = str(failure)
    if had_browser and space.front.app == "firefox":
        await press_keys(step, "ctrl+w")
        await space.observe()
    for seen in space.news[since:]:
        seen.appeared = []
    return f"== {address}\n{text}"
