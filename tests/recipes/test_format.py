"""What is refused before a desktop starts."""

import copy
import random
import tomllib
from pathlib import Path

import pytest

from runner.errors import BadInput
from runner.policy.network import NetworkPolicy, Refused
from runner.recipes.format import MAX_STEPS, load_recipe, parse_recipe
from runner.recipes.job import prepare
from runner.recipes.writing import to_toml
from runner.settings import MAX_TOML_BYTES
from tests.support.driving import action, click, key, opened, typed

EXAMPLES = Path(__file__).parents[2] / "examples"
ORDERS = EXAMPLES / "orders/recipe.toml"


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (action("left_clik"), "Did you mean `left_click`"),
        (click("Save", expcet={"text": "x"}), "`expcet` is unknown"),
        (typed("{{nmae}}"), "Did you mean `name`"),
        (action("left_click", ref=3), "lasts only for one desktop"),
        (click([5, 5]), "need the screen"),
        (key("{{name}}"), "cannot hold a placeholder"),
        (click("button '{{name}}'"), "double quotes"),
        (click("Save", into="x"), "only `read` and `shell`"),
        (action("read", after="Total"), "say with `into`"),
        (action("read", into="name"), "taken already"),
        (action("read", into="t", columns=["A"], numbers=["B"]), "some of the `columns`"),
        (action("write_cells", rows="{{name}}"), "rows"),
        (action("shell", command="cat <<E\n{{name}}\nE"), "cannot follow `<<`"),
    ],
)
def test_a_bad_step_is_named_with_its_cause(write, step, cause):
    with pytest.raises(BadInput, match="step 2 of") as refusal:
        load_recipe(write(opened("calc"), step, parameters={"name": "x"}))
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "grant",
    [{"expose": [80]}, {"allow_host": ["example.com"]}, {"network": "open"}, {"approve": ["all"]}, {"input": "../x"}],
)
def test_a_recipe_grants_itself_nothing(write, grant):
    with pytest.raises(BadInput, match="only a flag"):
        prepare(load_recipe(write(opened("calc"), **grant)), {}, {}, files_in=None)


async def test_a_site_in_a_recipe_or_a_value_is_not_allowed(write):
    recipe = load_recipe(write(opened("{{site}}"), task="Go to one.example.com, {{site}}", parameters={"site": {}}))
    task = prepare(recipe, {"site": "https://two.example.com"}, {"network": "ask"}, files_in=None).task

    async def resolve(host):
        pytest.fail(f"{host} was looked up")

    for host in ("one.example.com", "two.example.com"):
        with pytest.raises(Refused):
            await NetworkPolicy(task, lambda _: None, resolve=resolve).connect(host, 443)


def test_only_the_user_may_name_a_file_elsewhere(write, tmp_path):
    recipe = load_recipe(write(opened("{{data}}"), parameters={"data": {"file": True, "default": "../a.csv"}}))
    for values in ({}, {"data": "../b.csv"}):
        with pytest.raises(BadInput, match="outside"):
            prepare(recipe, values, {}, files_in=tmp_path)
    job = prepare(recipe, {"data": "../b.csv"}, {}, files_in=None)
    assert (job.values, job.task.inputs, job.task.kind) == ({"data": "b.csv"}, (Path("../b.csv"),), "replay")


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([], "needs `name`"),
        (["nmae=x"], "Did you mean"),
        (["name"], "NAME=VALUE"),
        (["name= "], "Step 1"),
        (["name=\x1b"], "control"),
    ],
)
def test_bad_values_start_no_run(hotdesk, write, tmp_path, pairs, cause):
    done = hotdesk("replay", write(click("{{name}}"), parameters={"name": {}}), *(f"-p{pair}" for pair in pairs))
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "home/runs").exists()


def test_files_as_people_save_them_and_their_limits(write, tmp_path):
    path = tmp_path / "windows.toml"
    path.write_bytes(b"\xef\xbb\xbf" + ORDERS.read_bytes().replace(b"\n", b"\r\n"))
    assert load_recipe(path).plain() == load_recipe(ORDERS).plain()
    for content, cause in [
        (b"#" * (MAX_TOML_BYTES + 1), "2 MB"),
        (b"version = 2", "version 2"),
        (b"a=" + b"[" * 9999, "nested"),
    ]:
        path.write_bytes(content)
        with pytest.raises(BadInput, match=cause):
            load_recipe(path)
    with pytest.raises(BadInput, match=str(MAX_STEPS)):
        load_recipe(write(*[key("a")] * (MAX_STEPS + 1)))


def test_a_damaged_recipe_is_refused_or_else_survives_writing(tmp_path):
    chance = random.Random(1)
    originals = [tomllib.loads(path.read_text()) for path in sorted(EXAMPLES.glob("*/recipe.toml"))]
    junk = [
        "",
        "{{",
        "{{x}}",
        "{{{{month}}",
        "{{orders}}",
        "'\"\\\n",
        "\x7f",
        "é",
        -1,
        1.5,
        True,
        [],
        [[]],
        [1, "a"],
        {},
        {"a": {}},
    ]
    keys = ["action", "expect", "rows", "fields", "into", "seen", "answer", "parameters", "step", "text", "file", "a b"]
    outcomes = []
    for _ in range(1500):
        document = place = copy.deepcopy(chance.choice(originals))
        document["step"] = document["step"][:7]
        while (
            inner := [
                it
                for it in (place.values() if isinstance(place, dict) else place)
                if it and isinstance(it, dict | list)
            ]
        ) and chance.random() < 0.8:
            place = chance.choice(inner)
        spot = chance.choice([*place, chance.choice(keys)] if isinstance(place, dict) else range(len(place)))
        place[spot] = chance.choice(junk)
        try:
            recipe = parse_recipe(document, tmp_path, "it")
        except BadInput:
            outcomes.append(False)
        else:
            outcomes.append(True)
            assert parse_recipe(tomllib.loads(to_toml(recipe)), tmp_path, "it").plain() == recipe.plain()
    assert 100 < sum(outcomes) < 1400
