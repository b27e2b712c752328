"""The soak's checks can fail: each is shown a real run whose evidence has been spoilt."""

import json
import subprocess
from dataclasses import replace

from runner.sandbox.image import image_tag
from scripts.benchmarks.soak_checks import judge
from scripts.benchmarks.soak_plan import ENDINGS, plan
from scripts.benchmarks.soak_trial import Trial
from tests.support.driving import docker


def test_a_seed_gives_the_same_faults_and_all_of_them():
    plans = [plan(7, number) for number in range(25)]
    assert plans == [plan(7, number) for number in range(25)]
    assert plans != [plan(8, number) for number in range(25)]
    assert {each.fault for each in plans} == set(ENDINGS)


def test_every_check_fails_on_spoilt_evidence(tmp_path):
    trial = Trial(replace(plan(1, 0), fault="SIGTERM", job="shell", wire="anthropic", turn=1, spoilt=()), tmp_path)
    trial.run()
    assert judge(trial) == ("stopped", [])
    assert "early.txt" in trial.saved

    [folder] = trial.run_folders()
    lie = json.loads((folder / "result.json").read_text()) | {"status": "succeeded", "files": [{"path": "early.txt"}]}
    (folder / "result.json").write_text(json.dumps(lie))
    (tmp_path / "out/early.txt").write_text("half")
    (trial.temporary / "scrap").touch()
    (folder / "control").symlink_to("gone")
    trial.stderr, trial.exit_code, trial.has_hung, trial.violations = "Traceback", 1, True, ["no result"]
    container = docker("create", f"--label=hotdesk.run={folder.name}", image_tag())
    with subprocess.Popen(["cat"], cwd=tmp_path, stdin=subprocess.PIPE) as straggler:
        try:
            _, problems = judge(trial, seconds=0)
        finally:
            docker("rm", container)
    assert problems == [
        "it ended as succeeded, not stopped",
        "it was still going after 120 s",
        "it left a traceback",
        "the vendor would refuse it: no result",
        "its exit code was 1",
        "it printed something other than its result.json",
        "early.txt did not come back",
        "result.txt did not come back",
        f"it left the container {container[:12]} (created)",
        f"it left the process {straggler.pid}",
        "it left tmp/scrap",
        f"it left home/runs/{folder.name}/control",
    ]
    (folder / "result.json").unlink()
    assert judge(trial)[1][0] == "it ended as running, not stopped"
