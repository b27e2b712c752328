"""The shipped examples, with only the model faked."""

import csv
import json
import random
import shutil
from pathlib import Path

import pytest

from runner.recipes.format import load_recipe
from runner.recipes.job import prepare
from scripts.benchmarks.replay import change_layout, fault_in, orders_of
from tests.support.agent import desktop, finish, shell
from tests.support.driving import action, click, opened
from tests.support.vendor import Vendor

EXAMPLES = Path(__file__).parents[2] / "examples"
SAVED = [opened("calc"), action("write_cells", rows=[["Name", 1]])]


def test_the_orders_report_follows_other_data_on_another_layout(replay, tmp_path):
    shop = shutil.copytree(EXAMPLES / "orders/shop", tmp_path / "my shop")
    data = shop / "orders.js"
    data.write_text(data.read_text().replace('"units": ', '"units": 1').replace("Decaf", "=1+1"))
    change_layout(shop, random.Random(3))
    result = replay(EXAMPLES / "orders/recipe.toml", "-p", "month=January", "-p", "shop=my shop", "-o", "out")

    assert fault_in(result, orders_of(shop, "January")) is None
    assert fault_in(result, orders_of(EXAMPLES / "orders/shop", "January")) == "Wrong: the orders."
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"orders.xlsx", "orders.pdf"}


@pytest.mark.parametrize(("table", "answer"), [("form/customers.csv", "C-"), ("qa/cases.csv", "$285.00")])
def test_a_table_fits_its_recipe(replay, table, answer):
    path = (EXAMPLES / table).with_name("recipe.toml")
    rows = list(csv.DictReader((EXAMPLES / table).read_text().splitlines()))
    assert [prepare(load_recipe(path), row, {}, files_in=path.parent).values for row in rows] == rows
    result = replay(path, *(f"-p{name}={value}" for name, value in rows[-1].items()))
    assert result["status"] == "succeeded", result["reason"]
    assert result["answer"].startswith(answer)


@pytest.mark.parametrize(
    ("name", "calls", "seen"),
    [
        (
            "orders",
            [
                desktop(
                    click("Show orders"),
                    action("read"),
                    *SAVED,
                    *(action("save_as", file=f"orders.{it}") for it in ("xlsx", "pdf")),
                )
            ],
            "SR-1001",
        ),
        ("summary", [desktop(action("read")), shell("echo '- 9 minutes' > summary.md")], "15% lower"),
        (
            "research",
            [
                desktop(
                    click("Highland Sample Traders"), action("read"), *SAVED, action("save_as", file="suppliers.xlsx")
                )
            ],
            "$438 a sack",
        ),
        (
            "qa",
            [desktop(action("read", file="cases.csv"), action("fill", fields={"Units": "1"}), click("Calculate"))],
            "Total: $17.00",
        ),
    ],
)
def test_a_task_file_gives_the_agent_what_it_needs(hotdesk, name, calls, seen):
    with Vendor([calls, [finish()]]) as vendor:
        done = hotdesk("run", "--file", EXAMPLES / name / "task.toml", "--json", *vendor.args, env=vendor.env)
    assert json.loads(done.stdout)["status"] == "succeeded", done.stderr
    assert seen in vendor.told(1)
