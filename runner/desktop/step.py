"""What the steps on one desktop share, and one step's passage along the road."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from runner.desktop.actions import Action
from runner.desktop.frame import Frame
from runner.desktop.guest import Guest
from runner.desktop.refs import Refs
from runner.desktop.tree import Tree
from runner.errors import ActionFailed
from runner.policy.gate import Gate
from runner.policy.secrets import Secrets
from runner.policy.stakes import Deed
from runner.policy.steering import Steering
from runner.runs.events import Control, Intent
from runner.runs.run import Run
from runner.sandbox.sandbox import Sandbox
from runner.settings import Settings
from runner.wire.shapes import Box, Node, Point, Situation, Window

OFFICE = ("calc", "writer", "impress")
HUMAN_DWELL = 0.7
"""Seconds between saying what will be done and doing it."""

Vision = Callable[[str, bytes], Awaitable[str]]
"""Asks a model one question about a picture."""


def shared_path(name: str) -> str:
    """Where a file's name leads inside the containers."""
    path = PurePosixPath("/shared", name.removeprefix("file://"))
    if ".." in path.parts or not path.is_relative_to("/shared") or "\0" in name:
        raise ActionFailed(f"{name!r} is not in /shared, where the task's files are.")
    return str(path)


@dataclass
class Workspace:
    run: Run
    sandbox: Sandbox
    guest: Guest
    frame: Frame
    steering: Steering
    gate: Gate
    secrets: Secrets
    vision: Vision | None = None
    refs: Refs = field(default_factory=Refs)
    now: Situation = field(default_factory=Situation)
    """As last observed."""
    news: list[Situation] = field(default_factory=list)
    """Every observation since the caller was last given an account."""
    last_read: tuple[object, str] | None = None
    has_just_read_front: bool = False
    refused_at: Box | None = None
    is_dragging: bool = False
    strange_windows: set[int] = field(default_factory=set)
    """Those that the user opened, by `--open` or during a takeover."""

    @property
    def settings(self) -> Settings:
        return self.run.task.settings

    @property
    def front(self) -> Window:
        if not self.now.front:
            raise ActionFailed("No window is in front; open or choose one first.")
        return self.now.front

    @property
    def document_app(self) -> str | None:
        """Which of LibreOffice's applications has a document, and no dialog, in front."""
        front = self.now.front
        return front.app if front and front.app in OFFICE and not front.is_dialog else None

    @property
    def is_editing_cell(self) -> bool:
        """Text that is still being typed into a cell is in no document yet."""
        return self.document_app == "calc" and self.now.focus is not None and self.now.focus.role == "paragraph"

    def naming(self, words: str) -> str:
        """A control's name for a refusal. Without structure, the caller learns no names."""
        return words if self.settings.has("structure") else "the control"

    async def commit_cell(self) -> None:
        if self.is_editing_cell:
            await self.guest.do("keyboard.press", keys=["Return"])
            await self.guest.settle()

    async def toolbox(self) -> Guest:
        return Guest(await self.sandbox.toolbox(), self.secrets)

    async def observe(self) -> Situation:
        self.now = await self.guest.get(Situation, "desktop.situation")
        self.news.append(self.now)
        return self.now

    async def visible(self) -> Tree:
        return await self._tree("structure.visible")

    async def mentioning(self, phrases: list[str], landmarks: list[str]) -> Tree:
        return await self._tree("structure.mentioning", phrases=phrases, landmarks=landmarks)

    async def _tree(self, method: str, **arguments: Any) -> Tree:
        nodes, popups = await asyncio.gather(
            self.guest.get(list[Node], method, **arguments), self.guest.get(list[Box], "desktop.popups")
        )
        return Tree(nodes, popups)


@dataclass
class Step:
    space: Workspace
    number: int
    action: Action
    aims_by_picture: bool = False
    """Its coordinates come from the last screenshot given out, and nothing has been done since."""
    is_for_user: bool = False
    """The user asked for it in so many words, so it is neither judged nor called off."""
    is_recorded: bool = False
    is_settled: bool = True
    subject: Node | None = None
    """The control or cell that was acted on, whose value an expectation may ask about."""
    picture: bytes | None = None

    @property
    def guest(self) -> Guest:
        return self.space.guest

    async def commit(
        self,
        deed: Deed,
        point: Point | None = None,
        control: Control | None = None,
        recheck: Callable[[], Awaitable[None]] | None = None,
        *,
        is_input: bool = False,
    ) -> None:
        """The last stop before anything is pressed. A step of several presses passes it for each.

        `recheck` raises unless the deed is still what it was, which is in doubt once time has passed. `is_input` has
        it judged even though the action only looks.
        """
        space = self.space

        async def picture() -> dict[str, Any]:
            return {"screen": space.run.save_screen(await space.guest.picture()), "point": point}

        if self.is_for_user:
            await space.steering.wait_until_free()
            self.record(deed.summary)
            return
        await space.steering.checkpoint()
        has_waited = (is_input or self.action.is_input) and await space.gate.admit(deed, picture)
        self.record(deed.summary, point, control)
        if space.settings.pace == "human" and self.action.is_input:
            has_waited = True
            await asyncio.sleep(HUMAN_DWELL)
        if has_waited:
            await space.steering.checkpoint()
            if recheck:
                await recheck()

    def record(self, summary: str, point: Point | None = None, control: Control | None = None) -> None:
        if not self.is_recorded:
            self.is_recorded = True
            intent = Intent(step=self.number, action=self.action.plain(), summary=summary, point=point, control=control)
            self.space.run.emit(intent)

    async def act(self, method: str, /, **arguments: Any) -> None:
        await self.guest.do(method, **arguments)
        await self.settle()

    async def settle(self, **bounds: float) -> None:
        self.is_settled = await self.guest.settle(**bounds)
