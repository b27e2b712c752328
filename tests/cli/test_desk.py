"""The desktop for other programs: the command line, MCP and Python."""

import json
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

import runner
from tests.support.agent import finish, shell
from tests.support.driving import action, click, containers_of, eventually, opened, typed
from tests.support.vendor import Vendor


def test_a_desk_from_start_to_stop(hotdesk, site, tmp_path):
    page = site.page("<button onclick='note(1)'>Go</button>")
    site.notes.clear()
    desk = hotdesk(
        "desk", "start", "--network", "none", "--expose", site.port, "--open", page, "-o", "out"
    ).stdout.strip()

    point = json.loads(hotdesk("desk", "locate", desk, "the Go button").stdout)
    seen = json.loads(hotdesk("desk", "do", desk, json.dumps(click(point))).stdout)
    assert (seen["ok"], seen["error"], site.notes) == (True, None, ["1"])
    assert Path(seen["screenshot"]).read_bytes().startswith(b"\xff\xd8")

    failed = hotdesk(
        "desk", "do", desk[:5], "-", input=json.dumps([action("shell", command="echo x > a"), click("Gone")])
    )
    assert failed.returncode == 1
    assert "Gone" in json.loads(failed.stdout)["error"]
    assert hotdesk("desk", "do", desk, "{oops").returncode == 2

    result = json.loads(hotdesk("desk", "stop", desk, "--json").stdout)
    assert (result["status"], result["actions"]) == ("succeeded", 5)
    assert (tmp_path / "out/a").read_text() == "x\n"
    assert not containers_of(desk)
    assert "has ended" in hotdesk("desk", "do", desk, '{"action": "screenshot"}').stderr


def test_an_idle_desk_expires_and_a_bad_one_never_starts(hotdesk):
    desk = hotdesk("desk", "start", "--network", "none", "--idle-timeout", 0.5).stdout.strip()
    eventually(lambda: json.loads(hotdesk("show", desk, "--json").stdout)["status"] == "stopped")
    assert not containers_of(desk)
    refused = hotdesk("desk", "start", "-i", "absent.csv")
    assert (refused.returncode, refused.stdout) == (2, "")


async def test_mcp_drives_a_desktop_and_delegates_within_what_was_granted(site, tmp_path):
    (tmp_path / "share").mkdir()
    (tmp_path / "share/in.txt").write_text("handed in")
    (tmp_path / "private.txt").write_text("private")
    page = site.page("<button onclick='note(1)'>Go</button> <button onclick='note(2)'>Buy now</button>")
    site.notes.clear()
    with Vendor([[shell("cp in.txt copy.txt")], [finish("Copied.")]]) as vendor:
        server = StdioServerParameters(
            command=str(Path(sys.executable).with_name("hotdesk")),
            args=["mcp", "--network", "none", "--expose", str(site.port), "--share", str(tmp_path / "share")],
            env=dict(os.environ) | vendor.env,
        )
        async with Client(server) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {"desktop", "start_desktop", "close_desktop", "run_task"}
            assert (await client.call_tool("start_desktop", {"input": ["../private.txt"]})).is_error

            seen = await client.call_tool("desktop", {"actions": [opened(page), click("Go")]})
            assert [part.type for part in seen.content] == ["text", "image"]
            refused = await client.call_tool("desktop", {"actions": [click("Buy now")]})
            assert refused.is_error
            assert "--approve buy" in refused.content[0].text
            assert site.notes == ["1"]

            delegated = await client.call_tool(
                "run_task", {"task": "Copy it", "input": ["in.txt"], "expect": ["copy.txt"]}
            )
            told = json.loads(delegated.content[0].text)
            assert (told["status"], told["answer"]) == ("succeeded", "Copied.")
            assert Path(told["files"][0]).read_text() == "handed in"
    runs = Path(os.environ["HOTDESK_HOME"], "runs")
    eventually(lambda: not any(containers_of(folder.name) for folder in runs.iterdir()))


async def test_the_python_interface(tmp_path, monkeypatch):
    with Vendor([[shell("echo 4 > n.txt")], [finish('{"n": 4}')]]) as vendor:
        for name, value in vendor.env.items():
            monkeypatch.setenv(name, value)
        events = []
        result = await runner.run(
            "Count", schema={"type": "object"}, network="none", output=tmp_path, on_event=events.append
        )
    assert (result.status, result.answer) == ("succeeded", {"n": 4})
    assert (tmp_path / "n.txt").read_text() == "4\n"
    assert [events[0].kind, events[-1].kind] == ["started", "ended"]

    with pytest.raises(runner.BadInput, match="Did you mean `timeout`"):
        runner.Desktop(timout=3)
    async with runner.Desktop(network="none", gui_only=True, open="calc") as desktop:
        for withheld in (action("shell", command="true"), action("save_as", file="a.ods"), action("read", file="a")):
            with pytest.raises(runner.ActionFailed, match="only the interface"):
                await desktop.do(withheld, check=True)
        await desktop.do(typed("draft\n"), check=True)
    assert "Untitled 1 unsaved" in desktop.result.reason
