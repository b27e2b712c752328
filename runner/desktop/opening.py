"""Applications, windows and whole documents."""

from pathlib import PurePosixPath
from urllib.parse import quote

from runner.desktop.actions import FocusWindow, Open, SaveAs, Shell, WriteCells
from runner.desktop.deeds import of_document
from runner.desktop.keying import press_keys, send_text
from runner.desktop.paging import opening_of
from runner.desktop.step import Step, Workspace, shared_path
from runner.desktop.tree import quoted
from runner.errors import ActionFailed, DesktopDied
from runner.policy.gate import hidden_apps
from runner.policy.stakes import Deed
from runner.runs.openable import APP_FOR, APP_NAMED, is_app, web_address
from runner.settings import APPS
from runner.wire.shapes import Window
from runner.wire.waiting import until

_LOAD_SECONDS = 20
_ROWS_ECHOED = 50


async def open_target(step: Step, action: Open) -> str:
    space, target = step.space, action.target.strip()
    await step.commit(Deed(f"open {target}"))
    if app := APP_NAMED.get(target.lower()):
        await _launch(step, app)
    elif (address := web_address(target)) and not await _is_file(space, target):
        await browse(step, address, action.new_tab)
    elif not await _is_file(space, target):
        raise ActionFailed(f"{quoted(target)} is no file in /shared, web address or application ({', '.join(APPS)}).")
    elif (app := APP_FOR.get(PurePosixPath(target).suffix.lower(), "editor")) == "firefox":
        await browse(step, f"file://{quote(shared_path(target))}", action.new_tab)
    else:
        await _launch(step, app, file=shared_path(target))
    await space.observe()
    return f"Opened {quoted(space.front.title)}.{await _glimpse(space) if not is_app(target) else ''}"


async def _launch(step: Step, app: str, **what: str) -> None:
    await step.space.gate.admit_app(app, to_open=True)
    await (step.act("apps.browse") if app == "firefox" else step.act("apps.launch", app=app, **what))


async def browse(step: Step, address: str, in_new_tab: bool) -> None:
    space, since = step.space, len(step.space.news)
    await space.gate.admit_app("firefox", to_open=True)
    await step.act("apps.browse", address=address, in_new_tab=in_new_tab)
    if "firefox" in hidden_apps(space.settings):
        return
    if await space.steering.wait_until_free():
        await step.settle()

    async def has_loaded() -> bool:
        return bool((await space.observe()).prompt) or not await step.guest.get(bool, "structure.is_loading")

    if not await has_loaded():
        await until(has_loaded, _LOAD_SECONDS, every=0.05)
        await step.settle()
        await space.observe()
    failures = (failure for seen in space.news[since:] for failure in seen.failed_requests)
    if f"GET {(space.now.address or '').partition('#')[0][:200]}: no connection" in failures:
        raise ActionFailed(f"{address} did not load: there was no connection.")


async def focus_window(step: Step, action: FocusWindow) -> str:
    windows, wanted = step.space.now.windows, action.target.strip().casefold()
    mains = [window for window in windows if not window.is_dialog]
    matches = (
        [window for window in windows if wanted in (str(window.id), window.title.casefold())]
        or [window for window in mains if window.app == APP_NAMED.get(wanted)]
        or [window for window in windows if wanted in window.title.casefold()]
    )
    if len(matches) != 1:
        raise ActionFailed(
            f"{len(matches) or 'No'} windows fit {quoted(action.target)}.\n{window_list(matches or windows)}"
        )
    await step.commit(Deed(f"switch to {quoted(matches[0].title)}"))
    await step.act("desktop.activate", window_id=matches[0].id)
    return f"{quoted(matches[0].title)} is in front."


def window_list(windows: list[Window]) -> str:
    def line(window: Window) -> str:
        return (
            f"{window.id} {window.app} {quoted(window.title, 120)}"
            + " (dialog)" * window.is_dialog
            + " (front)" * window.is_front
        )

    return "\n".join(map(line, windows)) or "No window is open."


async def write_cells(step: Step, action: WriteCells) -> str:
    _need_in_front(step.space, ("calc",), "a spreadsheet")
    await step.commit(of_document(step, f"write {len(action.rows)} rows from {action.start}"))
    await step.space.commit_cell()
    try:
        return await step.guest.get(str, "office.write_cells", start=action.start, rows=action.rows)
    finally:
        await step.settle()


async def save_as(step: Step, action: SaveAs) -> str:
    space, path = step.space, shared_path(action.file)
    _need_in_front(space, ("calc", "writer", "impress", "editor"), "a document")
    await step.commit(of_document(step, f"save as {action.file}"))
    if space.front.app == "editor":
        return await _save_in_editor(step, path)
    await step.space.commit_cell()
    report = await step.guest.get(str, "office.save_as", path=path)
    await step.settle()
    return report


async def shell(step: Step, action: Shell) -> str:
    await step.commit(Deed(f"run {quoted(action.command, 2000)}", command=action.command))
    toolbox = await step.space.toolbox()
    try:
        status, output = await toolbox.get(
            tuple[int, str], "shell", command=action.command, seconds=action.timeout, extra_seconds=action.timeout
        )
    except DesktopDied as death:
        raise ActionFailed(f"{death} The next command gets a new one.") from death
    if status:
        raise ActionFailed(f"Exit status {status}.\n{output}".strip())
    return output or "(no output)"


async def _save_in_editor(step: Step, path: str) -> str:
    space, name = step.space, PurePosixPath(path).name
    await press_keys(step, "ctrl+shift+s")
    if not (await space.observe()).front or not space.front.is_dialog:
        raise ActionFailed("The editor's Save As dialog did not open.")
    await press_keys(step, "ctrl+a")
    await send_text(step, f"{path}\n")
    if (await space.observe()).prompt and await _is_file(space, path):
        await press_keys(step, "alt+r")
        await space.observe()
    if space.front.is_dialog or space.front.title.startswith("*") or name not in space.front.title:
        raise ActionFailed(f"The editor did not save {path}.")
    return f"Saved {path}."


def _need_in_front(space: Workspace, apps: tuple[str, ...], what: str) -> None:
    if space.front.app not in apps or space.front.is_dialog:
        raise ActionFailed(f"This needs {what} in front, but {quoted(space.front.title)} is.")


async def _is_file(space: Workspace, name: str) -> bool:
    return "://" not in name.removeprefix("file://") and await space.guest.get(
        bool, "apps.has_file", path=shared_path(name)
    )


async def _glimpse(space: Workspace) -> str:
    """The start of a document that has just been opened, which spares a turn spent on reading it."""
    if space.document_app in (None, *hidden_apps(space.settings)):
        return ""
    text = await space.guest.get(str, "office.document_text", most_rows=_ROWS_ECHOED)
    return f"\n{opening_of(text)}"
