"""The live view's frames a second on a moving screen, and how much watching slows the agent.

python -m scripts.benchmarks.view [--seconds N] [--rounds N]
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from statistics import median

from runner import Desktop
from scripts.benchmarks.report import figure
from tests.support.driving import Driver, action, click, key, opened, typed
from tests.support.site import Site
from tests.web.page import Page, served

_WORDS = "The quick brown fox jumps over the lazy dog. " * 800
_MOVING = f"""<style>@keyframes roll {{ to {{ translate: 0 -600px }} }}</style>
<p style="font-size:22px; animation: roll 3s linear infinite">{_WORDS}"""
_FORM = f"""<input aria-label=Name>
<button onclick="out.style.fontSize = 14 + ++out.value % 2 * 8 + 'px'">Redraw</button>
<li id=out>{_WORDS[:4000]}"""
_LEAST_FRAME = 100_000
"""Pixels. A smaller update, such as of the pointer alone, is not counted as a frame."""


@dataclass(frozen=True)
class ViewFigures:
    frames_per_second: float
    unwatched_seconds: float
    watched_seconds: float
    """Medians, of one round of actions with no model in between: the worst case for the view."""

    @property
    def slowdown(self) -> float:
        return self.watched_seconds / self.unwatched_seconds - 1


async def measure_view(site: Site, seconds: float = 5, rounds: int = 8) -> ViewFigures:
    """The viewer takes frames from the page's WebSocket as noVNC asks for them, and does not decode them."""
    async with served() as page, Desktop(expose=[site.port], network="none") as desktop:
        do = Driver(desktop, site)
        await do(opened("calc"))
        await do.page(_FORM)
        await _round(do)
        unwatched, watched = [], []
        for _ in range(rounds):
            unwatched.append(await _round(do))
            async with _watching(page, desktop.id):
                watched.append(await _round(do))
        await do.page(_MOVING)
        async with page.viewer(desktop.id) as viewer:
            await viewer.frame()
            began, frames = time.monotonic(), 0
            while (elapsed := time.monotonic() - began) < seconds:
                frames += await viewer.frame() >= _LEAST_FRAME
    return ViewFigures(frames / elapsed, median(unwatched), median(watched))


async def _round(do: Driver) -> float:
    began = time.monotonic()
    for number in range(3):
        await do(click("Name"), key("ctrl+a"), typed(f"Customer {number}"), click("Redraw"))
    await do(action("focus_window", target="LibreOffice Calc"))
    for number in range(3):
        await do(click("cell B2"), typed(f"North\t{number}\nSouth\t{number}\n"), key("Page_Down"), key("ctrl+Home"))
    await do(action("focus_window", target="Firefox"))
    return time.monotonic() - began


@asynccontextmanager
async def _watching(page: Page, run_id: str) -> AsyncIterator[None]:
    async with page.viewer(run_id) as viewer:
        await viewer.frame()

        async def watch() -> None:
            while True:
                await viewer.frame()

        watcher = asyncio.create_task(watch())
        yield
        if not watcher.cancel():
            watcher.result()


async def view(site: Site) -> None:
    found = await measure_view(site)
    figure(
        "Live view of a moving screen",
        f"{found.frames_per_second:.1f} frames a second",
        "15",
        found.frames_per_second >= 15,
    )
    measured = f"{found.watched_seconds:.2f} s against {found.unwatched_seconds:.2f} s: {found.slowdown:+.0%}"
    figure("A round of actions while watched", measured, "10%", found.slowdown < 0.1)
