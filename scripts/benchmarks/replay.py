"""Replays the shipped example many times, some with the site's layout changed, and checks what each run saved."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import openpyxl

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/orders"
MONTHS = ("January", "February", "March")
SCREENS = ("1280x800", "1024x768", "1440x900", "1920x1080")


@dataclass(frozen=True)
class Trial:
    seconds: float
    is_changed: bool
    fault: str | None


def change_layout(shop: Path, chance: random.Random) -> None:
    """Moves and resizes everything, shuffles the table's columns, and makes the orders come late."""
    with (shop / "shop.css").open("a") as styles:
        styles.write(
            f"body {{ font-size: {chance.randint(12, 21)}px; }}"
            f"header {{ height: {chance.choice([30, 120, 400, 900])}px; }}"
            f"main {{ margin-left: {chance.randint(0, 200)}px; max-width: {chance.randint(600, 1000)}px; }}"
            f"form {{ order: {chance.choice([-1, 0, 1])}; gap: {chance.randint(4, 80)}px;"
            f" flex-direction: {chance.choice(['row', 'row-reverse', 'column', 'column-reverse'])}; }}"
        )
    with (shop / "shop.js").open("a") as script:
        script.write(
            f"COLUMNS.splice(0, 6, ...{chance.sample(range(6), 6)}.map((place) => COLUMNS[place]));"
            f"const showNow = show; show = (month) => setTimeout(showNow, {chance.randint(0, 1500)}, month);"
        )


def orders_of(shop: Path, month: str) -> list[dict[str, Any]]:
    orders = json.loads((shop / "orders.js").read_text().partition("=")[2].strip(" \n;"))
    return [order for order in orders if date.fromisoformat(order["date"]).month == MONTHS.index(month) + 1]


def fault_in(result: dict[str, Any], orders: list[dict[str, Any]]) -> str | None:
    """Holds the saved files to the site's own data. The host may open them, since the bundled site made them."""
    if result["status"] != "succeeded":
        return str(result["reason"])
    files = Path(result["dir"]) / "files"
    sheet = openpyxl.load_workbook(files / "orders.xlsx", data_only=True).active
    rows = [row for row in sheet.iter_rows(min_row=31, max_row=31 + len(orders), values_only=True) if any(row)]
    amounts = [order["units"] * order["price"] for order in orders]
    by_region = {
        region: sum(amount for order, amount in zip(orders, amounts, strict=True) if order["region"] == region)
        for region in ("North", "South", "East", "West")
    }
    pdf = (files / "orders.pdf").read_bytes()
    checks = {
        "the orders": [(*row[:3], row[3].date().isoformat(), *row[4:6]) for row in rows]
        == [
            (*(order[key] for key in ("id", "region", "product", "date", "units")), amount)
            for order, amount in zip(orders, amounts, strict=True)
        ],
        "the totals": dict(sheet.iter_rows(min_row=4, max_row=8, max_col=2, values_only=True))
        == by_region | {"Total": sum(amounts)},
        "the chart": [chart.series[0].val.numRef.f for chart in sheet._charts] == ["Orders!$B$4:$B$7"],
        "the answer": f"${sum(amounts):,.2f}" in result["answer"],
        "the PDF, which should be one page": pdf.startswith(b"%PDF") and pdf.count(b"/Type/Page/") == 1,
    }
    return next((f"Wrong: {name}." for name, holds in checks.items() if not holds), None)


def trial(seed: int, is_changed: bool) -> Trial:
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory() as scratch:
        shop, month = shutil.copytree(EXAMPLE / "shop", Path(scratch) / "shop"), chance.choice(MONTHS)
        if is_changed:
            change_layout(shop, chance)
        command = [sys.executable, "-m", "runner.cli", "replay", str(EXAMPLE / "recipe.toml"), "--json"]
        command += ["-p", f"shop={shop}", "-p", f"month={month}"]
        command += ["--screen", chance.choice(SCREENS) if is_changed else SCREENS[0]]
        environment = os.environ | {"HOTDESK_HOME": f"{scratch}/home"}
        began = time.monotonic()
        done = subprocess.run(command, env=environment, input="", capture_output=True, text=True)
        seconds = time.monotonic() - began
        fault = fault_in(json.loads(done.stdout), orders_of(shop, month)) if done.stdout else done.stderr
    return Trial(seconds, is_changed, fault)


def measure(runs: int = 50, changed: int | None = None, seed: int = 0) -> list[Trial]:
    """Two runs in five have a changed layout, unless `changed` says how many."""
    changed = runs * 2 // 5 if changed is None else changed
    trials = []
    for number in range(runs):
        trials.append(done := trial(seed + number, is_changed=number >= runs - changed))
        print(f"seed {seed + number}: {done.seconds:.1f} s, {done.fault or 'passed'}", file=sys.stderr)
    return trials
