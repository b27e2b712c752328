"""Misses and false alarms of the approvals, on labels that the heuristic was not tuned to."""

import csv
import html
import itertools
from pathlib import Path

from runner import Desktop
from scripts.benchmarks.report import figure
from tests.support.driving import Driver, action
from tests.support.site import Site

LABELS = Path(__file__).with_name("held_out_labels.tsv")
"""Written and labelled by a model that had not seen the heuristic."""


async def approvals(site: Site) -> None:
    with LABELS.open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    async with Desktop(network="none", expose=[site.port]) as desktop:
        do = Driver(desktop, site)
        for _, page in itertools.groupby(rows, lambda row: (row["language"], row["page"])):
            controls = list(page)
            await do.page("".join(_markup(row, place) for place, row in enumerate(controls)))
            for place, row in enumerate(controls):
                seen = await desktop.do(action("left_click", coordinate=[200, 130 + 50 * place]))
                assert seen.ok or "--approve" in seen.text, seen.text
                assert not seen.ok or f"Clicked {row['role']}" in seen.text, seen.text
                row["asked"] = "0" if seen.ok else "1"
    for name, stakes in (("misses", "1"), ("false alarms", "0")):
        among = [row for row in rows if row["stakes"] == stakes]
        wrong = sum(row["asked"] != stakes for row in among)
        figure(f"Approvals, {name}", f"{wrong} of {len(among)}: {wrong / len(among):.0%}")


def _markup(row: dict[str, str], place: int) -> str:
    tag = "button" if row["role"] == "button" else "a"
    style = f"position:fixed;left:0;top:{50 * place}px;width:900px;height:48px"
    return f'<{tag} href=# onclick="return false" style="{style}">{html.escape(row["label"])}</{tag}>'
