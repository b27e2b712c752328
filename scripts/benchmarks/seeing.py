"""Snapshots against a naive walk, and how `read` grows."""

import asyncio
import re
from statistics import median

import openpyxl

from runner import Desktop
from scripts.benchmarks.bench_desktop import peers_on
from scripts.benchmarks.report import faster, figure, timed
from tests.support.driving import Driver, action, opened
from tests.support.site import Site

PARAGRAPH = "Pack my box with five dozen liquor jugs, and weigh it twice before it goes. " * 6


def tokens_in(text: str) -> int:
    """An estimate from above: a token for each mark, each three digits and each six letters."""
    return len(re.findall(r"[A-Za-z]{1,6}|\d{1,3}|\S", text))


async def snapshots(site: Site) -> None:
    links = site.page("<ul>" + "".join(f"<li><a href=/{n}>Article number {n}</a>" for n in range(2000)), title="Links")
    async with Desktop(network="none", expose=[site.port]) as desktop:
        do = Driver(desktop, site)
        with peers_on(desktop.id, desktop.files) as peers:
            peers("import_atspi")
            rows = [[f"Item {n}", n, n * 1.5, "North"] for n in range(40)]
            screens = {
                "Calc": ([opened("calc"), action("write_cells", rows=rows)], "Calc"),
                "a 2,000-link page": ([opened(links)], "Links"),
            }
            for name, (steps, title) in screens.items():
                await do(*steps, action("wait", duration=1))
                ours = median([await timed(do(action("snapshot"))) for _ in range(15)])
                theirs = median([await asyncio.to_thread(peers, "naive_walk", title) for _ in range(3)])
                faster(f"Snapshot of {name}, against a naive walk", ours, theirs, 10)
                tokens = tokens_in(await do.last(action("snapshot")))
                figure(f"Snapshot of {name}, size", f"at most {tokens:,} tokens", "1,500", tokens < 1500)


async def reading() -> None:
    async with Desktop(network="none") as desktop:
        do = Driver(desktop)

        async def sheet(rows: int) -> str:
            book = openpyxl.Workbook(write_only=True)
            page = book.create_sheet()
            for number in range(1, rows + 1):
                page.append([f"Customer {number}", "North", number, number / 7, f"=C{number}*D{number}"])
            book.save(desktop.files / f"{rows}.xlsx")
            return f"{rows}.xlsx"

        async def document(pages: int) -> str:
            body = rf"{PARAGRAPH}\par " * 7 + r"\page "
            (desktop.files / f"{pages}.rtf").write_text(r"{\rtf1 " + body * pages + "}")
            return f"{pages}.rtf"

        for make, sizes, unit in ((sheet, (5000, 50_000), "rows"), (document, (30, 300), "pages")):
            seconds = []
            for size in sizes:
                await do(opened(await make(size)))
                seconds.append(median([await timed(do(action("read"))) for _ in range(3)]))
            growth = seconds[1] / seconds[0]
            measured = f"{seconds[0] * 1000:,.0f} ms to {seconds[1] * 1000:,.0f} ms: {growth:.1f}x"
            figure(f"Read, {sizes[0]:,} to {sizes[1]:,} {unit}", measured, "linear, within a fifth", growth <= 12)
