"""From the events of a run to its recipe."""

import tomllib

import pytest

from runner.errors import BadInput
from runner.recipes.derive import derive_recipe
from runner.runs.events import Control, Intent, Outcome
from runner.runs.run import Run
from runner.runs.task import Task
from tests.support.driving import action, click, key, opened, typed

BUTTON = {"point": (5, 5), "control": Control(role="button", name="Go", target='button "Go"')}
FILL = (action("fill", fields={"Name": "Sample Ltd"}), BUTTON, {})
PAGE = (action("read"), {}, {"text": "Number: C-17\nSum: $1,200.50\n| Item | Cost |\n| Tea | $3.50 |\n| Pot | $9.00 |"})


@pytest.fixture
def derived(tmp_path):
    def derived(*steps, task="Add Sample Ltd", answer=None, values=None, status="succeeded", inputs=()):
        run = Run.create(Task(text=task, inputs=inputs))
        for number, (given, intent, outcome) in enumerate(steps, 1):
            run.emit(Intent(step=number, action=given, summary="", **intent))
            run.emit(Outcome(**{"step": number, "ok": True, "text": "", "seconds": 0} | outcome))
        run.finish(status, "", answer)
        return derive_recipe(run.dir, {"name": "Sample Ltd"} if values is None else values, tmp_path / "recipes")

    return derived


def test_detours_go_and_a_wait_becomes_a_condition(derived):
    there = {"window": "Sample Ltd (3) — Mozilla Firefox", "address": "http://127.0.0.1:1/customers/17?t=9"}
    here = there | {"address": "http://127.0.0.1:1/new"}
    recipe = derived(
        (opened("http://127.0.0.1:1/new"), {}, here),
        (action("screenshot"), {}, here),
        (click("Og"), {}, here | {"ok": False}),
        (click([5, 5], expect={"text": "Wrong"}), BUTTON, here | {"ok": False, "expectation": "unmet"}),
        (action("wait", duration=3), {}, there),
        (action("left_click", ref=4), BUTTON, there),
        values={},
    ).recipe
    assert recipe.steps[1:] == [click('button "Go"', expect={"address": "/customers"}), click('button "Go"')]


def test_a_form_that_failed_halfway_keeps_the_fields_that_were_filled(derived):
    fill = action("fill", fields={"Name": "Sample Ltd", "Twon": "x", "Code": "y"})
    made = derived((fill, BUTTON, {"ok": False, "text": 'At "Twon": Nothing is exactly that.'}))
    assert made.recipe.steps == [action("fill", fields={"Name": "{{name}}"})]


def test_values_and_inputs_become_parameters(derived, tmp_path):
    (tmp_path / "a.csv").write_text("1")
    made = derived(
        (opened("a.csv"), {}, {}),
        (opened("http://127.0.0.1/?q=Sample+Ltd"), {}, {}),
        (typed("Sample Ltd\t$PASSWORD\t{{x}}"), {}, {}),
        (key("ctrl+s"), {}, {}),
        inputs=(tmp_path / "a.csv",),
    )
    document = tomllib.loads(made.text)
    assert document["parameters"] == {"name": "Sample Ltd", "input": {"file": True}}
    assert document["task"] == "Add {{name}}"
    assert document["step"][:3] == [
        opened("{{input}}"),
        opened("http://127.0.0.1/?q={{name}}"),
        typed("{{name}}\t$PASSWORD\t{{{{x}}"),
    ]


def test_what_came_from_the_screen_is_read_again(derived):
    cells = action("write_cells", rows=[["Cost", "Item"], [3.5, "Tea"], [9.0, "Pot"]])
    made = derived(
        FILL, PAGE, (typed("C-17\n"), {}, {}), (cells, {}, {}),
        task="Add Sample Ltd, and list the things", answer={"sum": 1200.5, "for": "Sample Ltd"},
    )  # fmt: skip
    assert made.can_stand_in, made.doubts
    assert made.recipe.body.answer == {"sum": "{{sum}}", "for": "{{name}}"}
    assert made.recipe.steps[1:] == [
        action("read", into="number", after="Number:"),
        action("read", into="table", columns=["Cost", "Item"], numbers=["Cost"]),
        action("read", into="sum", after="Sum:", number=True),
        typed("{{number}}\n"),
        action("write_cells", rows=[["Cost", "Item"], "{{table}}"]),
    ]


@pytest.mark.parametrize(
    ("task", "answer", "template", "can_stand_in"),
    [
        ("Add Sample Ltd", "Done. I added Sample Ltd successfully.", None, True),
        ("Add Sample Ltd and tell me the number", "The number is C-17.", "{{number}}", True),
        ("Add Sample Ltd and tell me the number", "The number is C-18.", None, False),
        ("Add Sample Ltd", "A bargain, costing $1,200.50.", "{{sum}}", False),
        ("Is Sample Ltd early or late?", "It is late.", None, False),
        ("Rate Sample Ltd", {"good": True}, None, False),
    ],
)
def test_a_recorded_answer_is_never_repeated(derived, task, answer, template, can_stand_in):
    made = derived(FILL, PAGE, task=task, answer=answer)
    assert (made.recipe.body.answer, made.can_stand_in) == (template, can_stand_in)
    assert ("answer is left out" in made.text) == (template is None)


@pytest.mark.parametrize(
    ("step", "values", "doubt"),
    [
        (typed("A fine firm"), {}, "A fine firm"),
        (click("link Invoice 17"), {}, "Invoice 17"),
        (key("a"), {"other": "Sample Ltd"}, "the same value"),
        (key("a"), {"note": ""}, "was empty"),
        (key("a"), {"verb": "Add"}, "No step holds"),
    ],
)
def test_it_says_why_it_cannot_stand_in(derived, step, values, doubt):
    made = derived(FILL, (step, {}, {}), values={"name": "Sample Ltd"} | values)
    assert not made.can_stand_in
    assert doubt in made.doubts[0]


def test_a_neighbour_in_a_wide_table_is_no_label(derived):
    table = (action("read"), {}, {"text": "| Item | Cost | Note |\n| Tea | 3 | Fresh |"})
    made = derived(FILL, table, (typed("Cost"), {}, {}))
    assert (made.recipe.steps[1:], made.can_stand_in) == ([typed("Cost")], False)


def test_a_failed_run_makes_no_recipe(derived):
    with pytest.raises(BadInput, match="has not succeeded"):
        derived(FILL, status="failed")
