"""The desktop container's service: every call that the host can make, and the part that answers it."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from runner.guest.apps import Apps
from runner.guest.display import Display
from runner.guest.keyboard import Keyboard
from runner.guest.ocr import read_words
from runner.guest.office import documents, sheet_edit, sheet_text
from runner.guest.office.bridge import Bridge, NotRunning
from runner.guest.office.cells import active_cell
from runner.guest.pointer import Pointer
from runner.guest.rescue import Rescue
from runner.guest.screen import Screen
from runner.guest.settle import Settler
from runner.guest.structure.bus import Bus
from runner.guest.structure.service import Structure
from runner.guest.traffic import Traffic
from runner.guest.veil import Veil
from runner.guest.windows import OFFICE, Windows
from runner.wire.channel import Failure, Handler
from runner.wire.shapes import MAX_TEXT, Box, Node, Situation, Window, Word
from runner.wire.waiting import until

_BUTTON_SECONDS = 1.0


class Desktop:
    def __init__(self, display: Display, bus: Bus) -> None:
        self.windows = Windows(display)
        self.traffic = Traffic()
        self.settler = Settler(display, self.traffic)
        self.keyboard = Keyboard(display, self.windows, self.settler)
        self.pointer = Pointer(display)
        self.bridge = Bridge("hotdesk", self.windows.hidden_apps)
        self.apps = Apps(self.windows, self.bridge)
        self.structure = Structure(bus, self.windows, self.pointer, self.settler)
        self.veil = Veil(self.windows, self.structure, self.bridge)
        self.screen = Screen(self.veil)
        self.rescue = Rescue()
        self._rescuing = asyncio.create_task(self.rescue.keep_watch())

    @classmethod
    async def start(cls) -> "Desktop":
        desktop = cls(await Display.connect(), await Bus.connect())
        await desktop.structure.watch.start()
        if not await until(desktop.windows.panel_top, 30):
            raise Failure("the window manager did not start")
        return desktop

    def handlers(self) -> dict[str, Handler]:
        keyboard, pointer, screen, structure = self.keyboard, self.pointer, self.screen, self.structure
        parts: dict[str, list[Handler]] = {
            "keyboard": [keyboard.type, keyboard.press, keyboard.down, keyboard.up],
            "pointer": [pointer.position, pointer.move, pointer.click, pointer.hold],
            "screen": [screen.picture, screen.mark, screen.share_changed, screen.colours, self.veil.conceal, self.ocr],
            "desktop": [
                self.settle,
                self.situation,
                self.window_list,
                self.popups,
                self.windows.activate,
                self.unsaved,
            ],
            "apps": [self.apps.launch, self.apps.browse, self.apps.file_in_viewer, self.apps.has_file],
            "structure": [
                *(structure.visible, structure.mentioning, structure.at, structure.node, structure.aim),
                *(
                    structure.setting,
                    structure.text,
                    structure.value,
                    structure.inside,
                    structure.tooltip,
                    structure.surroundings,
                    structure.watch.gone,
                    structure.is_loading,
                ),
            ],
            "office": [
                self.cell,
                self.sheet_view,
                self.cell_values,
                self.document_text,
                self.write_cells,
                self.save_as,
            ],
        }
        return {f"{part}.{call.__name__}": _as_json(call) for part, calls in parts.items() for call in calls}

    async def settle(self, **bounds: float) -> bool:
        await self.windows.caught_up(bounds.get("limit", 10))
        front = self.windows.front()
        if front and front.app == "calc" and not front.is_dialog and "quiet" not in bounds:
            with suppress(Failure):
                await self.bridge.on_desktop(sheet_edit.refresh_status_bar, seconds=0.1)
        is_settled = await self.settler.settle(**bounds)
        # GTK shows a button that a key has pressed as down for 250 ms before it acts, and a file dialog does so twice.
        if "quiet" not in bounds and await self.structure.has_button_down():
            await until(self._has_acted, _BUTTON_SECONDS, every=0.03)
        return is_settled

    async def _has_acted(self) -> bool:
        if await self.structure.has_button_down():
            return False
        await self.settler.settle()
        return not await self.structure.has_button_down()

    async def situation(self) -> Situation:
        self.rescue.sweep()
        situation = Situation(self.windows.all(), failed_requests=self.traffic.take_failures())
        if "firefox" in self.windows.hidden_apps:
            situation.failed_requests = []
        situation.crashed = self.apps.crashes()
        if situation.front and situation.front.app in self.windows.hidden_apps:
            return situation
        await self.structure.fill_in(situation)
        front, focus = situation.front, situation.focus
        if (
            front
            and front.app == "calc"
            and not front.is_dialog
            and (not focus or focus.role in ("table", "cell", "sheet"))
        ):
            with suppress(Failure, TimeoutError):
                name = await asyncio.wait_for(self.bridge.on_document(active_cell), 2)
                situation.focus = Node(focus.id if focus else "", "cell", name, states=["editable"])
        return situation

    async def window_list(self) -> list[Window]:
        return self.windows.all()

    async def popups(self) -> list[Box]:
        return self.windows.popups()

    async def unsaved(self) -> list[str]:
        """The titles of documents with changes that are in no file. Also brings in what was saved in the home."""
        self.rescue.sweep()
        windows = self.windows.all()
        titles = [window.title[1:] for window in windows if window.app == "editor" and window.title.startswith("*")]
        with suppress(NotRunning):
            if any(window.app in OFFICE for window in windows):
                titles += await self.bridge.on_desktop(lambda each: documents.unsaved(each, self.windows.hidden_apps))
        return titles

    async def ocr(self, region: Box) -> list[Word]:
        return await read_words(await self.screen.veiled(), region)

    async def cell(self, reference: str) -> Node | None:
        row, column, has_scrolled = await self.bridge.on_document(sheet_edit.bring_into_view, reference)
        if has_scrolled:
            await self.settler.settle()
        return await self.structure.cell(row, column)

    async def sheet_view(self) -> str:
        return await self.bridge.on_document(sheet_text.view_text)

    async def cell_values(self, reference: str, size: tuple[int, int]) -> list[tuple[str, ...]]:
        return await self.bridge.on_document(sheet_text.values_from, reference, *size)

    async def document_text(self, reference: str | None = None, most_rows: int | None = None) -> str:
        return (await self.bridge.on_document(documents.document_text, reference, most_rows))[:MAX_TEXT]

    async def write_cells(self, start: str, rows: list[list[sheet_edit.Cell]]) -> str:
        return await self.bridge.on_document(sheet_edit.write_cells, start, rows)

    async def save_as(self, path: str) -> str:
        return await self.bridge.on_document(documents.save_as, Path(path))


def _as_json(call: Handler) -> Callable[..., Awaitable[Any]]:
    def plain(value: Any) -> Any:
        if dataclasses.is_dataclass(value):
            return {name: plain(each) for name, each in vars(value).items()}
        return [plain(each) for each in value] if isinstance(value, list) else value

    async def answer(**arguments: Any) -> Any:
        return plain(await call(**arguments))

    return answer
