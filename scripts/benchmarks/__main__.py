"""Measures the speed targets, each beside its baseline in the same run."""

import argparse
import asyncio
import os
import sys
import tempfile
from pathlib import Path

from scripts.benchmarks import (
    actions,
    approvals,
    bench_desktop,
    habits,
    interfaces,
    queue_kills,
    queue_speed,
    replay_baseline,
    report,
    seeing,
    starting,
    view,
)
from tests.support.site import Site


def main() -> int:
    with Site() as site, tempfile.TemporaryDirectory() as scratch:
        parts = {
            "start": starting.starting,
            "click": lambda: asyncio.run(actions.clicks(site, options.rounds)),
            "type": lambda: asyncio.run(actions.typing(site)),
            "hover": lambda: asyncio.run(actions.hover(site)),
            "snapshot": lambda: asyncio.run(seeing.snapshots(site)),
            "read": lambda: asyncio.run(seeing.reading()),
            "approvals": lambda: asyncio.run(approvals.approvals(site)),
            "habits": lambda: asyncio.run(habits.habits(options.rounds)),
            "replay": replay_baseline.against_baseline,
            "replay50": replay_baseline.fifty_times,
            "view": lambda: asyncio.run(view.view(site)),
            "interfaces": lambda: asyncio.run(interfaces.interfaces(site)),
            "warm": queue_speed.warm,
            "throughput": queue_speed.throughput,
            "overhead": queue_speed.overhead,
            "scale": queue_speed.scale,
            "kills": queue_kills.kills,
        }
        parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
        parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts)} (default: all)")
        parser.add_argument("--rounds", type=int, default=8, help="tours of 13 clicks; trials of a drift (default 8)")
        options = parser.parse_args()
        if unknown := set(options.parts) - set(parts):
            parser.error(f"there is no part {unknown.pop()!r}")
        for name in options.parts or parts:
            os.environ["HOTDESK_HOME"] = f"{scratch}/stock"
            if name in ("click", "type", "snapshot", "replay"):
                bench_desktop.build(Path(scratch, "with-peers"))
            parts[name]()
    return int(bool(report.missed))


sys.exit(main())
