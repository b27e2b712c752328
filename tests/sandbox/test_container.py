"""What holds a desktop in, and that it goes away."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from runner import Desktop, DesktopDied
from runner.errors import EnvironmentFault
from runner.sandbox import container, sandbox
from tests.support.agent import desktop, finish, play, shell
from tests.support.driving import Driver, action, click, containers_of, docker, eventually, key, opened
from tests.support.site import Site
from tests.support.vendor import KEY, Vendor


def kill_inside(container_id, name, how="KILL"):
    script = f'for p in /proc/[0-9]*; do [ "$(cat $p/comm)" = {name} ] && kill -{how} "${{p#/proc/}}"; done; true'
    # Unchecked, since the container may end before the command does.
    subprocess.run(["docker", "exec", container_id, "sh", "-c", script], check=False)


async def test_both_containers_are_locked_down(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    async with Desktop(network="none") as box:
        do = Driver(box)
        report = await do(
            action("shell", command="id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status; ls /sys/class/net")
        )
        assert report.split()[1:] == ["CapEff:", "0" * 16, "NoNewPrivs:", "1", "lo"]
        assert report.split()[0] != "0"
        assert "Read-only" in await do.refused(action("shell", command="touch /usr/x"))
        assert "X11-unix" not in await do(action("shell", command="ls -a /tmp; env"))
        for described in json.loads(docker("inspect", *containers_of(box.id))):
            limits = described["HostConfig"]
            assert (limits["NetworkMode"], limits["CapDrop"], limits["LogConfig"]["Type"]) == ("none", ["ALL"], "none")
            assert all(limits[name] for name in ("ReadonlyRootfs", "Memory", "CpuQuota", "PidsLimit", "AutoRemove"))
            assert [mount["Source"] for mount in described["Mounts"]] == [str(box.files)]
            assert KEY not in json.dumps(described)
        assert len(containers_of(box.id)) == 2
    assert not containers_of(box.id)


async def test_the_browser_reaches_an_exposed_port_and_no_other(site):
    with Site() as other:
        other.routes["/"] = lambda request: other.notes.append("reached")
        async with Desktop(network="none", expose=[site.port]) as box:
            do = Driver(box, site)
            assert "Hello" in await do(opened(site.page("Hello").replace("127.0.0.1", "localhost")), action("read"))
            await do.refused(opened(other.url))
            assert "fixture.invalid:80 was refused" in await do.refused(opened("http://fixture.invalid/"))
        assert other.notes == []
    assert [each.host for each in box.result.refused_hosts] == ["fixture.invalid"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_files_and_no_container(hotdesk, tmp_path, number):
    with Vendor([[shell("echo kept > a.txt")], [["wait", {"duration": 200}]]]) as vendor:
        process = hotdesk("run", "Do it", "--network", "none", "-o", "out", env=vendor.env, wait=False)
        eventually(lambda: len(vendor.requests) == 2)
        process.send_signal(number)
        _, errors = process.communicate()
    result = json.loads(hotdesk("show", "last", "--json").stdout)
    eventually(lambda: not containers_of(result["id"]))
    assert "Traceback" not in errors
    assert [file["path"] for file in result["files"]] == ["a.txt"]
    assert not Path(result["dir"], "control").is_symlink()
    if number == signal.SIGKILL:
        assert result["status"] == "error"
        assert "echo kept" in hotdesk("audit", "last").stdout
    else:
        assert (result["status"], process.returncode) == ("stopped", 130)
        assert (tmp_path / "out/a.txt").read_text() == "kept\n"


@pytest.mark.parametrize(
    ("victim", "reason"), [("soffice.bin", "LibreOffice crashed"), ("Xvfb", "desktop"), ("python3", "desktop")]
)
async def test_a_dead_app_or_guest_ends_the_run_with_a_reason(victim, reason):
    async with Desktop(network="none", open="calc") as box:
        kill_inside(containers_of(box.id)[0], victim)
        with pytest.raises(DesktopDied):
            await box.do(action("wait", duration=3), action("screenshot"))
    assert box.result.status == "error"
    assert reason in box.result.reason


async def test_a_guest_that_stops_answering_is_given_up(monkeypatch):
    async with Desktop(network="none") as box:
        (box.files / "so far.txt").write_text("x")
        kill_inside(containers_of(box.id)[0], "python3", "STOP")
        monkeypatch.setattr(container, "ANSWER_SECONDS", 1)
        with pytest.raises(DesktopDied, match="stopped answering"):
            await box.do(action("screenshot"))
    assert [file.path for file in box.result.files] == ["so far.txt"]
    assert not containers_of(box.id)


async def test_opening_and_closing_an_app_leaves_no_zombie():
    async with Desktop(network="none") as box:
        do = Driver(box)
        for _ in range(4):
            await do(opened("calc"), key("ctrl+q"))
        await do(action("wait", duration=0.5))
        assert "\tZ" not in docker(
            "exec", containers_of(box.id)[0], "sh", "-c", "grep -h ^State /proc/[0-9]*/status; true"
        )


@pytest.mark.parametrize(
    ("command", "setting"),
    [
        ("for n in $(seq 99); do head -c 1M /dev/zero > f$n; done; sleep 30", "max_shared_mb"),
        ("touch $(seq 99); sleep 30", "max_shared_files"),
    ],
)
def test_filling_the_shared_folder_ends_the_run(hotdesk, command, setting):
    result, _ = play(hotdesk, [[shell(command)]], env={f"HOTDESK_{setting.upper()}": "30"})
    assert result["status"] == "failed"
    assert setting in result["reason"]


def test_links_and_special_files_never_come_back(hotdesk, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    plant = f"ln -s {tmp_path}/private.txt link.txt; mkfifo pipe; echo x > run.sh; chmod 4777 run.sh"
    script = [[shell(f"{plant}; head -c 70M /dev/zero > big")], [finish()]]
    result, vendor = play(hotdesk, script, "-o", "out", env={"HOTDESK_MAX_FILE_MB": "64"})
    assert {file["path"]: file["bytes"] for file in result["files"]} == {"run.sh": 2, "big": 64 * 2**20}
    assert sorted(os.listdir(tmp_path / "out")) == ["big", "run.sh"]  # noqa: PTH208
    assert not (tmp_path / "out/run.sh").stat().st_mode & 0o7111
    assert "private" not in vendor.told(1)


def test_a_shell_that_kills_its_container_gets_a_new_one(hotdesk):
    result, vendor = play(hotdesk, [[shell("kill -9 $PPID; sleep 5")], [shell("echo again")], [finish()]])
    assert "gets a new one" in vendor.told(1)
    assert "again" in vendor.told(2)
    assert result["status"] == "succeeded"


async def test_a_mount_that_comes_up_empty_is_caught(monkeypatch, tmp_path):
    start = sandbox.start_container

    def elsewhere(blueprint, *rest):
        return start(type(blueprint)(**vars(blueprint) | {"shared": tmp_path}), *rest)

    monkeypatch.setattr(sandbox, "start_container", elsewhere)
    with pytest.raises(EnvironmentFault, match="HOTDESK_HOME"):
        await Desktop(network="none").__aenter__()


def test_a_container_that_was_made_but_never_started_is_swept(hotdesk, tmp_path, monkeypatch):
    from runner.sandbox.image import image_tag
    from runner.sandbox.labels import labels_for

    monkeypatch.setenv("HOTDESK_HOME", str(tmp_path / "home"))
    docker("create", *(f"--label={name}={value}" for name, value in labels_for("0badf00d").items()), image_tag())
    play(hotdesk, [[desktop(click([9, 9]))], [finish()]])
    assert not containers_of("0badf00d")
