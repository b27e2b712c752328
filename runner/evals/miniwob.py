"""MiniWoB++, served from its own package and scored by its own reward."""

import zlib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from runner.errors import BadInput, EnvironmentFault
from runner.evals.site import Site, serve
from runner.runs.result import Claimed, Result
from runner.runs.task import Task
from runner.wire.waiting import until

_EPISODE_MILLISECONDS = 3_600_000
"""The tasks allow 7 to 30 s, which one model turn can use up; the run's own time limit applies instead."""
_SCORED_BY_NEARNESS = ("bisect-angle", "circle-center", "draw-", "find-midpoint", "right-angle", "use-colorwheel")
_CLOSE_ENOUGH = 0.9
"""These tasks give 1 only for a point that may lie between two pixels."""
_TASK = (
    "Carry out the instruction of the small page that is open in Firefox. You have one attempt: when the page takes "
    'it as final, it shows "Episode over", and does not say how it went.'
)


@dataclass(frozen=True)
class Episode:
    page: Path
    ends: Claimed = "done"

    @property
    def name(self) -> str:
        return self.page.stem

    @property
    def is_held_out(self) -> bool:
        """Half of the tasks, by a rule that nobody's results had a say in."""
        return zlib.crc32(self.name.encode()) % 2 == 1

    def site(self, seed: int) -> AbstractContextManager[Site]:
        script = Path(__file__).with_name("episode.js").read_text(encoding="utf-8")
        start = f'<script>{script}addEventListener("load", () => playEpisode({seed}, {_EPISODE_MILLISECONDS}))</script>'
        return serve(self.page.parents[1], {f"/miniwob/{self.page.name}": self.page.read_bytes() + start.encode()})

    def options(self, site: Site) -> dict[str, Any]:
        return {"task": _TASK, "open": [f"{site.address}/miniwob/{self.page.name}"]}

    async def situation(self, site: Site) -> str:
        if not await until(lambda: bool(_told(site, "/instruction")), 20, every=0.05):
            raise EnvironmentFault(f"The MiniWoB++ task {self.name} did not start.")
        return f"The instruction: {_told(site, '/instruction')['text']}"

    async def fault(self, task: Task, result: Result, site: Site) -> str | None:
        if not (reward := _told(site, "/reward")):
            return "the episode did not end"
        least = _CLOSE_ENOUGH if self.name.startswith(_SCORED_BY_NEARNESS) else 1
        return None if (raw := reward.get("raw") or 0) >= least else f"its reward was {raw:.2g}"


def episodes() -> list[Episode]:
    # Found and not imported, since its Python brings Selenium and Gymnasium, and only its pages are needed.
    package = find_spec("miniwob")
    if not package or not package.origin:
        raise BadInput("The miniwob suite needs its package; install it with `pip install 'hotdesk[miniwob]'`.")
    return [Episode(page) for page in sorted(Path(package.origin).parent.glob("html/miniwob/*.html"))]


def _told(site: Site, path: str) -> dict[str, Any]:
    """The first report, since loading the page again would start the episode again."""
    return next((post["fields"] for post in site.posts if post["path"] == path), {})
