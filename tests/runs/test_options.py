"""Task files, made at random from a seed."""

import json
import os
import random
from itertools import product
from pathlib import Path

import pytest
import tomli_w

from runner.errors import BadInput
from runner.runs.options import build_task, read_task_file
from runner.settings import Settings, validate

MAY_SET = {"model", "max_steps", "max_cost", "timeout", "network", "pace", "screen", "gui_only"}
KEYS = ["task", "input", "output", "open", "expect", "schema", "keep", "answer_schema", "", *Settings.model_fields]
PATHS = ["a.csv", "sub", ".", "..", "../x", "sub/../..", "/etc", "~", "way out", "way out/x", "loop", "\0", "x" * 300]
JUNK = [*PATHS, "", "open", "none", "all", "http://[", 0, -1, 80, 1e999, True, [], [80], ["all"], {}, {"a": {}}]


@pytest.fixture
def job(tmp_path, write):
    write("job/a.csv")
    (tmp_path / "job/way out").symlink_to(write("private/x").parent)
    (tmp_path / "job/loop").symlink_to("loop")
    return tmp_path / "job"


def task_of(job, content):
    (job / "task.toml").write_bytes(content if isinstance(content, bytes) else tomli_w.dumps(content).encode())
    return build_task("run", read_task_file(job / "task.toml"))


def test_a_sound_file_means_what_the_same_flags_do(job):
    chance = random.Random(1)
    for _ in range(100):
        choices = {
            "input": chance.choice(["a.csv", ["a.csv"]]),
            "output": "out",
            "expect": chance.choice(["*.pdf", ["a", "b"]]),
            "schema": {"type": chance.choice(["string", "object"])},
            "max_steps": chance.randint(1, 999),
            "timeout": chance.uniform(1, 99),
            "network": chance.choice(["ask", "none"]),
            "gui_only": True,
        }
        flags = dict(chance.sample(list(choices.items()), chance.randint(0, len(choices))))
        flags["task"] = "Do " + "".join(chance.choices("a \"'\\\n{#é語", k=chance.randint(0, 20)))
        written = {key.replace("_", chance.choice("_-")): value for key, value in flags.items()}
        paths = {key: job / name for key, name in (("input", "a.csv"), ("output", "out")) if key in flags}
        assert task_of(job, written) == build_task("run", flags | paths)


def test_no_file_grants_anything_or_leaves_its_folder(job):
    chance, accepted = random.Random(2), 0
    for key, value in product(KEYS, JUNK):
        document = {"task": "x", key.replace("_", chance.choice("_-")): value}
        try:
            task = task_of(job, document)
        except BadInput as refusal:
            assert "\n" not in str(refusal), document  # noqa: PT017 (either outcome is allowed)
            continue
        accepted += 1
        assert task.settings.model_fields_set <= MAY_SET, document
        assert task.settings.network != "open", document
        assert not task.keep, document
        assert all(Path(os.path.realpath(it)).is_relative_to(job) for it in (*task.inputs, task.output or job))
    assert 50 < accepted < 1000


def test_a_misspelt_key_of_a_preset_is_matched_against_a_presets_keys():
    with pytest.raises(BadInput, match="Did you mean `max_tokens`"):
        validate(Settings, {"presets": {"lab": {"model": "ollama/x", "max_token": 9}}}, "hotdesk.toml")


def test_a_link_and_a_step_back_do_not_lead_outside(job):
    (job / "a/b").mkdir(parents=True)
    (job / "down").symlink_to("a/b")
    with pytest.raises(BadInput, match="outside"):
        task_of(job, {"task": "x", "input": "down/../way out/x/.."})


def test_damaged_bytes_give_a_task_or_a_sentence(job):
    chance, outcomes = random.Random(3), set()
    sound = tomli_w.dumps({"task": "Sum é", "input": ["a.csv"], "max_steps": 9, "schema": {"type": "string"}}).encode()
    for _ in range(600):
        at = chance.randrange(len(sound))
        damaged = sound[:at] + chance.randbytes(chance.randint(0, 2)) + sound[at + chance.randint(0, 3) :]
        try:
            outcomes.add(bool(task_of(job, damaged).text))
        except BadInput:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize(("depth", "words"), [(65, "64 levels"), (5000, "64 levels"), (200_000, "200 kB")])
def test_a_schema_has_bounds(write, depth, words):
    with pytest.raises(BadInput, match=words):
        build_task("run", {"task": "x", "schema": write("s.json", "[" * depth + "]" * depth)})


def test_the_deepest_schema_allowed_can_be_stored(start, write):
    text = '{"items":' * 63 + "{}" + "}" * 63
    task = build_task("run", {"task": "x", "schema": write("s.json", text)})
    run = start(answer_schema=task.answer_schema)
    assert json.loads(Path(run.dir, "task.json").read_text())["answer_schema"] == json.loads(text)
