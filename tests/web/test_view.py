"""Watching a desktop and taking it over."""

import asyncio
import struct

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from runner import Desktop
from runner.desktop.account import RESTLESS
from tests.support.driving import Driver, action, click, containers_of, docker, key, typed
from tests.web.page import CONTROL, ENTER, SHIFT, served, soon

FORM = """<input aria-label=Words autofocus style="font-size:40px" onkeydown="event.key == 'Enter' && note(value)">
<script>onkeyup = e => e.key == 'Control' && note('ctrl up'); onmouseup = () => note('button up')</script>"""
CYRILLIC_ZHE, CAPS_LOCK = 0x6D6, 0xFFE5


@pytest.fixture(scope="module")
async def page():
    async with served() as page:
        yield page


@pytest.fixture(scope="module")
async def do(site):
    async with Desktop(expose=[site.port], network="none", approve=["all"]) as desktop:
        yield Driver(desktop, site)


def inside(do, command):
    return docker("exec", containers_of(do.desktop.id)[0], "sh", "-c", command)


async def test_the_server_runs_only_while_watched_and_listens_nowhere(page, do):
    listeners = 'awk \'$4 == "0A" || $4 == "00010000" {print $2, $8}\' /proc/net/tcp* /proc/net/unix | wc -l'
    servers = "cat /proc/[0-9]*/comm | grep -c x11vnc || true"
    before = inside(do, listeners)
    assert inside(do, servers) == "0"
    async with page.viewer(do.desktop.id) as viewer:
        assert await viewer.frame() == 1280 * 800
        assert (inside(do, servers), inside(do, listeners)) == ("1", before)
    await soon(lambda: inside(do, servers) == "0")


async def test_a_watcher_sees_changes_and_changes_nothing(page, do, site):
    await do.page(FORM)
    async with page.viewer(do.desktop.id) as viewer:
        await viewer.frame()
        await viewer.type("intruder", ENTER)
        await viewer.point(600, 400, 1, 0)
        await viewer.socket.send(struct.pack(">B3xI", 6, 4) + b"clip")
        await viewer.flush()
        change = asyncio.create_task(viewer.frame())
        told = await do(key("ctrl+v"), typed("agent\n"))
        assert await change > 0
    assert site.notes == ["ctrl up", "agent"]
    assert RESTLESS not in told


async def test_a_takeover_types_exactly_is_not_recorded_and_leaves_the_agent_typing_exactly(page, do, site):
    await do.page(FORM + "<p id=out></p><script>oninput = e => out.textContent = 'echo ' + e.target.value</script>")
    await do(typed("É季"))
    async with page.viewer(do.desktop.id) as viewer:
        await viewer.take()
        await viewer.type(CAPS_LOCK, "hunter2 ñ", CYRILLIC_ZHE)
        # On a German keyboard this is Shift and 7.
        await viewer.key(SHIFT)
        await viewer.type("/")
        await viewer.key(SHIFT, False)
        await viewer.type(ENTER)
        await viewer.key(CONTROL)
        await viewer.type("a")
        await viewer.key(CONTROL, False)
        await viewer.type("x")
        await viewer.give()
        await viewer.type("late")
        await viewer.flush()
    told = await do.refused(typed("aimed at the old screen"))
    assert "handed it back" in told
    told += await do(typed("É季\n"))
    assert site.notes == ["É季hunter2 ñж/", "ctrl up", "xÉ季"]
    assert "hunter2" not in told + (do.files.parent / "events.jsonl").read_text()


async def test_a_lost_view_lets_go_of_keys_and_buttons_and_leaves_the_run_paused(page, do, site):
    await do.page(FORM)
    async with page.viewer(do.desktop.id) as viewer, page.viewer(do.desktop.id) as other:
        await viewer.take()
        assert "Another view" in (await other.command("take_control")).text
        assert "hand it back" in (await page.post(f"runs/{do.desktop.id}/resume")).text
        await other.type("other")
        await other.flush()
        await viewer.key(CONTROL)
        await viewer.point(600, 400, 1)
        await viewer.flush()
    await page.run_once(do.desktop.id, lambda row: row["hold"] == "paused")
    await soon(lambda: sorted(site.notes) == ["button up", "ctrl up"])
    await page.do(f"runs/{do.desktop.id}/resume")
    await do.refused(action("screenshot"))
    await do(click("Words"), typed("a\n"))
    assert site.notes[-1] == "a"


async def test_control_comes_only_after_the_action_under_way(page, do, site):
    released = asyncio.Event()
    loop = asyncio.get_running_loop()

    def answer_when_released(handler):
        site.notes.append("loading")
        asyncio.run_coroutine_threadsafe(released.wait(), loop).result()
        handler.answer(b"<title>Loaded</title>")

    site.routes["/slow"] = answer_when_released
    await do.page("<a href=/slow>Onward</a>")
    async with page.viewer(do.desktop.id) as viewer:
        batch = asyncio.create_task(do.desktop.do(click("Onward"), typed("never")))
        await soon(lambda: site.notes)
        taking = asyncio.create_task(viewer.take())
        await page.run_once(do.desktop.id, lambda row: row["hold"] == "taken_over")
        await viewer.flush()
        assert not taking.done()
        released.set()
        await taking
        assert not batch.done()
        await viewer.give()
    assert [step.ok for step in (await batch).steps] == [True, False]


async def test_the_view_refuses_other_origins_and_unknown_messages(page, do):
    with pytest.raises(InvalidStatus):
        async with page.viewer(do.desktop.id, origin=f"http://127.0.0.1:{page.port + 1}"):
            pass
    async with page.viewer(do.desktop.id) as viewer:
        await viewer.socket.send(b"\xfb" + bytes(23))
        with pytest.raises(ConnectionClosed):
            await viewer.frame()


async def test_a_live_runs_links_are_not_followed(page, do, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (do.files / "link.txt").symlink_to(tmp_path / "private.txt")
    (do.files / "folder").symlink_to(tmp_path)
    (do.files / "page.html").write_text("<script>1</script>")
    files = f"runs/{do.desktop.id}/files"
    for path in ("link.txt", "folder/private.txt", "..%2Ftask.json", "%2Fetc%2Fpasswd", "a%00b"):
        assert (await page.get(f"{files}/{path}")).status_code == 400
    response = await page.get(f"{files}/page.html")
    assert response.text == "<script>1</script>"
    assert response.headers["content-type"] == "application/octet-stream"
    assert response.headers["content-disposition"].startswith("attachment")
    assert "sandbox" in response.headers["content-security-policy"]
