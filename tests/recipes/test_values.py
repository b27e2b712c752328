"""Values stay data on the way into a step, and are picked exactly on the way out of a page."""

import subprocess

import pytest

from runner.desktop.targets import menu_path, readings
from runner.errors import ActionFailed
from runner.recipes.extract import printed, table_in, value_in
from runner.recipes.quoting import Quoter
from runner.wire.shapes import fold
from tests.support.driving import action, click, opened, typed

AWKWARD = ['a" button near "b', "it's $(echo x) `echo y`; *", "back\\slash\\", "File > Quit", "{{v}}", "two  words"]
PAGE = """# Account
Balance: $1,200.50 today
[may be hidden from a reader: Balance: $9 today]
Owner
[Sample Ltd](http://127.0.0.1/1)
| Item | Cost | Note |
| Tea | $3.50 | a \\| b |
| Pot | -$1,000 |  |"""


def filled(step, value, app=None):
    return Quoter({"v": value}, app).step(step)


@pytest.mark.parametrize("value", AWKWARD)
@pytest.mark.parametrize("template", ['button "{{v}}"', "button {{v}}"])
def test_a_value_in_a_target_is_only_a_name(template, value):
    target = filled(click(template), value)["target"]
    assert menu_path(target) == [target]
    assert [(way.name, way.landmark) for way in readings(target) if way.roles] == [(fold(value), None)]


@pytest.mark.parametrize("value", AWKWARD)
def test_a_value_in_a_command_is_only_an_argument(value):
    command = filled(action("shell", command="""printf '%s|' {{v}} "<{{v}}>" '<{{v}}>' "it's" {{v}}"""), value)
    printed = subprocess.run(["bash", "-c", command["command"]], capture_output=True, text=True).stdout
    assert printed == f"{value}|<{value}>|<{value}>|it's|{value}|"


def test_a_value_in_an_address_is_only_one_part_of_it():
    assert (
        filled(opened("https://a.example/{{v}}?q={{v}}"), "x/y&z")["target"]
        == "https://a.example/x%2Fy%26z?q=x%2Fy%26z"
    )
    assert filled(opened("http://127.0.0.1:{{v}}/"), "1@b.example")["target"] == "http://127.0.0.1:1%40b.example/"
    assert filled(opened("https://{{v}}.a.example/"), "b.example/")["target"] == "https://b.example%2F.a.example/"
    assert filled(opened("{{v}}/index.html"), "my shop")["target"] == "my shop/index.html"


def test_a_value_in_a_cell_is_no_formula():
    cells = action("write_cells", rows=[["{{v}}", '=LEN("{{v}}")', "=LEN({{v}})"]])
    assert filled(cells, '=A1&"')["rows"] == [["'=A1&\"", '=LEN("=A1&""")', '=LEN("=A1&""")']]
    assert filled(action("write_cells", rows="{{v}}"), [["=1", 2]])["rows"] == [["'=1", 2]]
    assert filled(typed("{{v}}\t=1+1\n"), "+A1", "calc")["text"] == "'+A1\t=1+1\n"
    assert filled(typed("{{v}}"), "-5", "calc")["text"] == "-5"


def test_a_value_presses_no_key_and_a_secret_passes_through():
    with pytest.raises(ActionFailed, match="line break"):
        filled(typed("{{v}}"), "a\n", "firefox")
    assert filled(typed("{{v}}\t$PASSWORD {{{{v}}"), "a")["text"] == "a\t$PASSWORD {{v}}"


def test_values_and_tables_are_read_as_a_person_sees_them():
    assert value_in(PAGE, "Balance:", "today") == "$1,200.50"
    assert value_in(PAGE, "Owner\n", None) == "Sample Ltd"
    assert value_in(PAGE, "Tea", None) == "$3.50"
    assert value_in(f"[may be hidden from a reader: a lone []\n{PAGE}", "Balance:", "today") == "$1,200.50"
    assert value_in(printed("42\n Expectation met."), None, None) == "42"
    assert table_in(PAGE, ["Note", "Cost"], ["Cost"]) == [["a | b", 3.5], ["", -1000]]


@pytest.mark.parametrize(
    "pick",
    [
        lambda: value_in("Total: 1\nTotal: 2", "Total:", None),
        lambda: value_in("Subtotal: 1", "total:", None),
        lambda: value_in("Total:\nStatus: open", "Total:", None),
        lambda: table_in("| A | B |\n| 1 |", ["A"]),
        lambda: table_in("| A |\n| 1,5 |", ["A"], ["A"]),
        lambda: table_in("| A |", ["A"]),
        lambda: value_in("[may be hidden from a reader: [[image: Old]](/old) Total: 9]", "Total:", None),
        lambda: value_in(printed("(no output) Expectation met."), None, None),
        lambda: table_in(printed("| A |\n| 1 |\n[1,000 bytes left out]\n| 9 |"), ["A"]),
    ],
)
def test_what_is_in_doubt_is_not_guessed(pick):
    with pytest.raises(ActionFailed):
        pick()
