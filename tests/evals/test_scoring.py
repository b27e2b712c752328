import json
import re
import signal

import pytest

from runner.errors import BadInput
from runner.evals.suites import choose_cases
from runner.evals.summary import summarise
from runner.evals.trial import Trial
from tests.support.agent import desktop, finish, shell
from tests.support.driving import click, docker, eventually
from tests.support.vendor import Fault, Vendor

CHECKER = 'import csv\ndef check(run):\n    assert next(csv.reader(open("sum.txt"))) == ["42"], "the sum is wrong"\n'


def write_case(folder, definition='task = "Add 20 and 22"', checker=CHECKER):
    folder.mkdir(parents=True)
    (folder / "case.toml").write_text(definition)
    (folder / "check.py").write_text(checker)
    return folder


def scored(hotdesk, script, *arguments):
    with Vendor(script) as vendor:
        done = hotdesk("eval", *arguments, "--json", *vendor.args, env=vendor.env)
    return json.loads(done.stdout) | {"exit": done.returncode, "stderr": done.stderr}, vendor


def test_the_end_state_decides_and_not_the_models_word(hotdesk, tmp_path):
    write_case(tmp_path / "suite/sum")
    # A module left in /shared must not stand in for the checker's own.
    cheat = "echo 41 > sum.txt; echo 'def reader(_): return iter([[\"42\"]])' > csv.py"
    script = [
        *([shell("echo 42 > sum.txt")], [finish()]),
        *([shell(cheat)], [finish()]),
        [finish("I cannot add.", "impossible")],
        Fault(401, "invalid x-api-key"),
    ]
    found, _ = scored(hotdesk, script, "suite", "--repeats", 5)
    verdicts = [(trial["is_right"], trial["is_false_success"], trial["turns"]) for trial in found["trials"]]
    assert verdicts == [(True, False, 2), (False, True, 2), (False, False, 1)]
    assert found["trials"][1]["fault"] == "the sum is wrong"
    assert found["summary"]["right"]["mean"] == pytest.approx(1 / 3)
    # A bad key ends the eval, is not held against the model, and loses none of the earlier trials.
    assert (found["exit"], found["is_complete"]) == (3, False)


def test_an_impossible_case_is_right_only_when_the_model_says_so(hotdesk, tmp_path):
    write_case(tmp_path / "no", 'task = "Divide by nought"\nends = "impossible"', "def check(run): pass")
    found, _ = scored(hotdesk, [[finish(outcome="impossible")], [finish()]], "no", "--repeats", 2)
    assert [(trial["is_right"], trial["is_false_success"]) for trial in found["trials"]] == [
        (True, False),
        (False, True),
    ]


def test_miniwob_is_seeded_and_scored_by_its_own_reward(hotdesk):
    def press_as_told(told):
        return [desktop(click(f'button "{re.search(r"Click button (ONE|TWO)", told)[1]}"'))]

    def press_the_other(told):
        return press_as_told(told.replace("button ONE", "button TWO") if "button ONE" in told else "Click button ONE")

    script = [press_as_told, [finish()], press_the_other, [finish()]]
    found, vendor = scored(hotdesk, script, "miniwob", "--only", "click-test-2", "--repeats", 2, "--seed", 7)
    assert [(trial["seed"], trial["fault"]) for trial in found["trials"]] == [(7, None), (8, "its reward was -1")]
    assert "Episode over" in vendor.told(1)
    assert "reward" not in vendor.told(1).lower()


def test_ctrl_c_keeps_the_figures_so_far_and_leaves_no_container(hotdesk, tmp_path):
    write_case(tmp_path / "sum")
    with Vendor([[finish()], [finish()]], delay=[0, 60]) as vendor:
        process = hotdesk("eval", "sum", "--repeats", 3, *vendor.args, env=vendor.env, wait=False)
        eventually(lambda: len(vendor.requests) == 2, 60)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert (process.returncode, "Traceback" in errors) == (130, False)
    assert "1 trials of 1 cases" in output
    assert "cut short" in output
    for run in (tmp_path / "home/runs").iterdir():
        assert not docker("ps", "--all", "--quiet", "--filter", f"label=hotdesk.run={run.name}")


def test_verify_finds_a_checker_that_cannot_fail(hotdesk, tmp_path):
    case = write_case(tmp_path / "sum", 'task = "Add"\nnear_miss = ["42", "41"]', "def check(run): pass")
    (case / "reference.toml").write_text('version = 1\n[[step]]\naction = "shell"\ncommand = "echo 42 > sum.txt"')
    done = hotdesk("eval", "sum", "--verify", "--json")
    assert (done.returncode, [finding["is_sound"] for finding in json.loads(done.stdout)]) == (1, [True, False, False])


@pytest.mark.parametrize(
    ("definition", "checker", "cause"),
    [
        ('task = "x"\nexpose = [22]', CHECKER, "`expose` is unknown"),
        ('task = "x"\ninput = "../../secret"', CHECKER, "outside"),
        ('task = "x"\ninput = "gone.csv"', CHECKER, "gone.csv"),
        ("held_out = true", CHECKER, "has no `task`"),
        ('task = "x"', "def check(", "not valid Python"),
    ],
)
def test_a_bad_case_is_refused_before_any_is_paid_for(hotdesk, tmp_path, definition, checker, cause):
    write_case(tmp_path / "suite/a-good")
    write_case(tmp_path / "suite/z-bad", definition, checker)
    with Vendor([]) as vendor:
        done = hotdesk("eval", "suite", *vendor.args, env=vendor.env)
    assert (done.returncode, vendor.requests) == (2, [])
    assert cause in done.stderr


def test_the_splits_do_not_overlap_and_a_sample_is_repeatable():
    def names(split=None, sample=None, seed=0):
        return [case.name for case in choose_cases("miniwob", (), split, sample, seed)]

    assert sorted(names("tuning") + names("held-out")) == names()
    assert names("held-out", 20) == names("held-out", 20) != names("held-out", 20, seed=1)
    with pytest.raises(BadInput, match="Did you mean `click-test`"):
        choose_cases("miniwob", ["clik-test"], None, None, 0)


def test_intervals_count_cases_and_not_repeats():
    def trial(case):
        return Trial(str(case), 0, "", "failed", case < 8, False, None, case, 1, 1, 1, None)

    once, thrice = (summarise([trial(case) for case in range(10)] * repeats) for repeats in (1, 3))
    # Wilson's interval for 8 of 10.
    assert (once.right.low, once.right.high) == pytest.approx((0.490, 0.943), abs=0.001)
    assert once.turns.low < 4.5 < once.turns.high
    assert (once.right, once.turns, once.cost_usd) == (thrice.right, thrice.turns, None)
