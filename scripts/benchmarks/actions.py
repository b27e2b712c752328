"""Click to settled image, stale images, typing, and what hover-verify adds."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median

from PIL import Image, ImageChops

from runner import Desktop
from scripts.benchmarks.bench_desktop import peers_on
from scripts.benchmarks.report import faster, figure, timed
from tests.support.driving import Driver, action, click, key, opened, typed
from tests.support.site import Site

STILL_SECONDS = 1.2
STALE_PIXELS = 600
TEXTS = {
    "ASCII": "The quick brown fox jumps over the lazy dog, 0123456789 times! ",
    "many scripts": "ÉCOLE Ñandú 季度销售报告 Привет мир مرحبا 👍🏽 γεια σου ",
}
Look = Callable[[list[int]], Awaitable[tuple[float, Path]]]


def board(site: Site) -> str:
    """Buttons that repaint the page: at once, after a request, or after some computing."""
    ways = ["paint()", "paint()", "paint()", f"fetch('{site.page('')}?delay=0.8').then(paint)", "spin(); paint()"]
    buttons = "".join(f'<button style="margin:20px" onclick="{way}">Button {n}</button>' for n, way in enumerate(ways))
    return f"""{buttons}<a href="?delay=0.9">Again</a><p id=out style="font-size:90px"></p><script>
        function paint() {{ out.textContent = Math.random(); }}
        function spin() {{ for (const end = Date.now() + 700; Date.now() < end;); }} paint();</script>"""


async def is_stale(do: Driver, picture: Path) -> bool:
    """Whether it differs from the screen once that has been still for a while."""
    taken, last = Image.open(picture).convert("L"), None
    while (now := (await do.desktop.do(action("screenshot"))).screenshot.read_bytes()) != last:
        last = now
        await asyncio.sleep(STILL_SECONDS)
    final = Image.open((await do.desktop.do(action("screenshot"))).screenshot).convert("L")
    return sum(ImageChops.difference(taken, final).histogram()[48:]) > STALE_PIXELS


async def clicks(site: Site, rounds: int) -> None:
    rng = random.Random(0)
    async with Desktop(network="none", expose=[site.port], open="calc", memory_mb=4096) as desktop:
        do = Driver(desktop, site)
        await do(action("write_cells", rows=[[rng.random() for _ in range(12)] for _ in range(28)]))
        cells = [await do.point(f"cell {name}") for name in ("B3", "H20", "D12", "K6")]
        # A menu opens, its Cells item opens a slow dialog, and Cancel closes that.
        dialog = [await do.point("Format")]
        await do(click(dialog[0]))
        dialog.append(await do.point("Cells"))
        await do(click(dialog[1]))
        dialog.append(await do.point("Cancel"))
        await do(click(dialog[2]), opened(site.page(board(site))))
        buttons = [await do.point(name) for name in (*(f"Button {n}" for n in range(5)), "Again")]
        tours = {"calc": [*cells[:2], *dialog, *cells[2:]], "firefox": buttons}

        async def ours(point: list[int]) -> tuple[float, Path]:
            began = time.perf_counter()
            seen = await desktop.do(click(point), check=True)
            return time.perf_counter() - began, seen.screenshot

        async def tour(look: Look, times: int) -> tuple[float, int, int]:
            seconds, stale = [], 0
            for app, points in tours.items():
                await do(action("focus_window", target=app))
                for point in points * times:
                    took, picture = await look(point)
                    seconds.append(took)
                    stale += await is_stale(do, picture)
            return median(seconds), stale, len(seconds)

        results = {"Hotdesk": await tour(ours, rounds)}
        with peers_on(desktop.id, desktop.files) as peers:
            peers("cua_start")
            for name, method in (("the 2 s-sleep baseline", "baseline_click"), ("Cua", "cua_click")):

                async def theirs(point: list[int], method: str = method) -> tuple[float, Path]:
                    return await asyncio.to_thread(peers, method, *point), desktop.files / ".peer.png"

                results[name] = await tour(theirs, 1)
    for name, times in (("the 2 s-sleep baseline", 15), ("Cua", 4)):
        faster(f"Click to image, against {name}", results["Hotdesk"][0], results[name][0], times)
    for name, (_, stale, count) in results.items():
        is_ours = name == "Hotdesk"
        figure(f"Stale images, {name}", f"{stale} of {count}", "1%" * is_ours, not is_ours or stale <= count / 100)


async def typing(site: Site) -> None:
    area = "<textarea id=t aria-label=Text rows=20 cols=90></textarea><button onclick='note(t.value)'>Tell</button>"
    async with Desktop(network="none", expose=[site.port], memory_mb=4096) as desktop:
        do = Driver(desktop, site)

        async def trial(typer: Callable[[str], Awaitable[float]], text: str) -> tuple[float, bool]:
            await do.page(area)
            await do(click("Text"))
            seconds = await typer(text)
            await do(click("Tell"))
            return seconds, site.notes == [text]

        samples = {name: (text * 20)[:500] for name, text in TEXTS.items()}
        ours = {
            name: [await trial(lambda t: timed(do(typed(t))), text) for _ in range(5)] for name, text in samples.items()
        }
        with peers_on(desktop.id, desktop.files) as peers:
            peers("cua_start")
            for name, text in samples.items():
                seconds, exact = median(s for s, _ in ours[name]), sum(is_exact for _, is_exact in ours[name])
                figure(f"500 characters, {name}: exact", f"{exact} of 5", "all", exact == 5)
                for peer, times in (("baseline", 10), ("cua", None)):
                    theirs, is_exact = await trial(
                        lambda t, peer=peer: asyncio.to_thread(peers, f"{peer}_type", t), text
                    )
                    faster(
                        f"500 characters, {name}, against {peer} ({'exact' if is_exact else 'wrong'})",
                        seconds,
                        theirs,
                        times,
                    )


async def hover(site: Site) -> None:
    """The same presses by name and by coordinates, so the difference holds the looking-up too."""
    async with Desktop(network="none", expose=[site.port], open="calc") as desktop:
        do = Driver(desktop, site)
        for app, targets in (
            ("Calc", ["Bold", "Italic", "Align Left"]),
            ("Firefox", [f"Button {n}" for n in range(3)]),
        ):
            points = [await do.point(target) for target in targets]
            batches = (
                [click(point) for point in points],
                [click(point, target=target) for point, target in zip(points, targets, strict=True)],
                [click(target) for target in targets],
            )
            plain, checked, named = [median([await timed(do(each)) for each in batch * 8]) * 1000 for batch in batches]
            figure(
                f"Hover-verify adds, in {app}",
                f"{checked - plain:.0f} ms to {plain:.0f} ms",
                "60 ms",
                checked - plain <= 60,
            )
            figure(f"Finding by name and hover-verify add, in {app}", f"{named - plain:.0f} ms")
            await do(key("Escape"), opened(site.page(board(site))))
