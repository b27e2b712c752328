"""The page from end to end. Its browser is the Firefox of another desktop."""

import asyncio
import fcntl
import json
import os
import re
import signal
import struct
import sys

import pytest

from runner import Desktop
from tests.support.agent import desktop, finish, shell
from tests.support.driving import Driver, action, click, key, opened, typed
from tests.support.vendor import Vendor
from tests.web.page import Page, served, soon


async def eventually_do(do, step):
    async def works():
        return (await do.desktop.do(step)).ok

    await soon(works)


async def shown(do, text):
    await eventually_do(do, action("wait_for", text=text))


async def approve(do):
    """The button is off for a moment after it appears."""
    await eventually_do(do, click('button "Approve"'))


async def test_a_person_submits_takes_over_approves_and_downloads(site, tmp_path):
    form = site.page("<input aria-label=Words autofocus><button onclick='note(previousSibling.value)'>Send</button>")
    script = [
        ["<i>Sending</i> it.", ["plan", {"text": "Step one of one"}], desktop(opened(form), click("Send"))],
        [desktop(click("Send"))],
        [shell("echo made > note.txt"), finish("It went out.")],
        [finish("It went out.")],
    ]
    grants = {"HOTDESK_HOME": str(tmp_path), "HOTDESK_EXPOSE": str(site.port), "HOTDESK_NETWORK": "none"}
    with Vendor(script) as vendor:
        async with (
            served(**vendor.env, **grants) as page,
            Desktop(expose=[page.port], network="none", approve=["all"], screen="1440x900") as browser,
        ):
            do = Driver(browser)
            try:
                await do(opened(page.link))
                await shown(do, "No runs yet")
                await do(click('field "Task"'), typed("Send the form"), key("ctrl+Return"))
                await shown(do, "Live · waiting for you")
                for words in ("<i>Sending</i> it.", "Step one of one", 'click button "Send"'):
                    await shown(do, words)

                over_the_screen = [action("mouse_move", coordinate=[x, 400]) for x in (600, 650)]
                await do(*over_the_screen)
                assert "You have control" not in await do(action("read"))
                await do(click("Take over when I move the mouse"), *over_the_screen)
                await shown(do, "You have control")
                await do(typed("By Hand?"), key("shift+Escape"))
                await shown(do, "You handed it back")
                # What was approved was the screen before the takeover, so the agent has to ask again.
                await approve(do)
                await shown(do, "the user has used the desktop")
                await shown(do, "Approval needed")
                assert (site.notes, "handed it back" in vendor.told(1)) == ([], True)
                await approve(do)
                await shown(do, "Download report")
                assert site.notes == ["By Hand?"]
                await do(click('link "note.txt"'))
                await soon(lambda: [file for file in do.files.glob("note.txt") if file.read_text() == "made\n"])
            finally:
                await page.do("stop")


async def test_a_submitted_task_gets_its_files_and_outlives_the_page(tmp_path):
    with Vendor([[["ask_user", {"question": "Which one?"}]], [finish()]]) as vendor:
        environment = vendor.env | {"HOTDESK_HOME": str(tmp_path)}
        async with served(**environment) as page:
            files = [("../../-a.txt", b"one\n"), ("-a.txt", b"two"), ("task.toml", b"")]
            run_id = (await page.do("runs", files, task="--help é", network="none"))["id"]
        async with served(**environment) as page:
            await page.run_once(run_id, lambda row: row["questions"])
            await page.do(f"runs/{run_id}/say", [("more.csv", b"1,2")], text="The second")
            ended = await page.run_once(run_id, lambda row: row["status"] != "running")
    assert (ended["row"]["status"], ended["task"]["text"]) == ("succeeded", "--help é")
    assert "The second\n(Handed in: /shared/more.csv)" in vendor.told(1)
    stored = {file.name: file.read_text() for file in (tmp_path / "runs" / run_id / "files").iterdir()}
    assert stored == {"-a.txt": "one\n", "-a-2.txt": "two", "task.toml": "", "more.csv": "1,2"}


def locker_of(path):
    with path.open("r+") as file:
        layout = "hhqqi"
        return struct.unpack(layout, fcntl.fcntl(file, fcntl.F_GETLK, struct.pack(layout, fcntl.F_WRLCK, 0, 0, 0, 0)))[
            4
        ]


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the page's process by Linux's layout of a lock.")
async def test_watch_opens_the_page_on_an_attended_run_with_a_ticket_that_is_good_once(hotdesk, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/draft && mv {tmp_path}/draft {tmp_path}/opened\n')
    browser.chmod(0o755)
    with Vendor([[["ask_user", {"question": "Which one?"}]]]) as vendor:
        flags = ["--watch", "--json", "--network", "none"]
        owner = hotdesk("run", "Do it", *flags, env=vendor.env | {"BROWSER": str(browser)}, wait=False)
        try:
            await soon((tmp_path / "opened").exists)
            url, ticket, run_id = re.split(r"/#ticket=|&run=", (tmp_path / "opened").read_text().strip())
            page = Page(f"{url}/#token=")
            page.token = (await page.http.post(f"/enter/{ticket}")).json()["token"]
            assert (await page.http.post(f"/enter/{ticket}")).status_code == 401
            await page.run_once(run_id, lambda row: row["questions"])
            await page.do(f"runs/{run_id}/stop")
            assert json.loads((await asyncio.to_thread(owner.communicate))[0])["status"] == "stopped"
            assert (await page.get(f"runs/{run_id}/report")).is_success
        finally:
            owner.kill()
            if server := locker_of(tmp_path / "home/page/address.json"):
                os.kill(server, signal.SIGTERM)
