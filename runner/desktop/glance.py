"""What a page or a dialog now holds, told unasked, so that a model need not spend a turn on looking."""

from contextlib import suppress

from runner.desktop.paging import opening_of
from runner.desktop.reading import outline
from runner.desktop.step import Workspace
from runner.errors import ActionFailed

_MOST_ELEMENTS = 600


class Glance:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._place: object = None
        self._lines: list[str] = []

    async def news(self) -> str:
        """All of a new page or dialog; of one that has changed only a little, the lines that are new."""
        now, lines = self._space.now, []
        with suppress(ActionFailed):
            lines = (await self._text()).splitlines()
        place = now.front and now.front.id, now.address
        known = set(self._lines) if place == self._place else set()
        self._place, self._lines = place, lines
        fresh = [line for line in lines if line not in known]
        if not fresh or self._space.has_just_read_front:
            return ""
        heading, shown = ("It holds:", lines) if 2 * len(fresh) > len(lines) else ("Now in it:", fresh)
        return f"{heading}\n" + opening_of("\n".join(shown))

    async def _text(self) -> str:
        space, front = self._space, self._space.now.front
        if not front or front.app in (*space.settings.ask_apps, *space.settings.protected_apps) or space.now.prompt:
            return ""
        if front.is_dialog:
            return (await outline(space)).partition("\n")[2]
        return (space.now.address and await space.guest.maybe(str, "structure.text", most=_MOST_ELEMENTS)) or ""
