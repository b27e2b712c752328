"""What the saved files really hold, read in the toolbox and never on the host."""

from dataclasses import dataclass

from runner.desktop.paging import as_quotation
from runner.desktop.reading import file_text
from runner.desktop.step import Workspace
from runner.desktop.tree import quoted
from runner.errors import ActionFailed, DesktopDied
from runner.runs.result import FileInfo

MOST_SHOWN = 4
_EXCERPT = 1600
_ROWS = 16


@dataclass(frozen=True)
class Inspection:
    opens: bool
    text: str


class Evidence:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._inspected: dict[str, tuple[str, Inspection]] = {}
        self._shown: dict[str, str] = {}

    async def inspect(self, file: FileInfo) -> Inspection:
        if self._inspected.get(file.path, ("",))[0] != file.sha256:
            try:
                found = Inspection(True, _excerpt(await file_text(self._space, file.path, most_rows=_ROWS)))
            except DesktopDied as death:
                # Not remembered: the next look has a new container, and the file may be sound.
                return Inspection(False, str(death))
            except ActionFailed as failure:
                found = Inspection(False, str(failure))
            self._inspected[file.path] = file.sha256, found
        return self._inspected[file.path][1]

    async def show_unseen(self, files: list[FileInfo]) -> str:
        """Excerpts of the first few that the model has not been shown as they now are."""
        if not self._space.settings.has("checks"):
            return ""
        unseen = [file for file in files if self._shown.get(file.path) != file.sha256]
        self._shown |= {file.path: file.sha256 for file in unseen}
        parts = []
        for file in unseen[:MOST_SHOWN]:
            found = await self.inspect(file)
            holds = f"{quoted(file.path, 200)}, as saved, holds:\n{as_quotation(found.text)}"
            parts.append(holds if found.opens else found.text)
        return "\n".join(parts)


def _excerpt(text: str) -> str:
    if len(text) <= _EXCERPT:
        return text.strip() or "(nothing)"
    start, end = text[: _EXCERPT * 2 // 3], text[-_EXCERPT // 3 :]
    return "\n…\n".join([start.rsplit("\n", 1)[0], end.split("\n", 1)[-1]])
