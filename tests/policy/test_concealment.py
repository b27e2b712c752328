"""Secrets and protected applications stay out of all that the model and the trail get."""

import json
from pathlib import Path

import pytest
from PIL import Image, ImageChops

from runner import Desktop
from runner.policy.secrets import Secrets
from runner.settings import Settings
from tests.support.agent import desktop, finish, play
from tests.support.driving import Driver, action, click, key, opened, typed
from tests.support.site import Site

SECRET = "Xy7 &é/qwertz"
ECHO = """<input type=password aria-label=Password id=p><input aria-label=Comment oninput="note('leak')">
    <button onclick="note(p.value); e.textContent = document.title = 'You typed ' + p.value + '!';
    fetch('/nope?p=' + encodeURIComponent(p.value));
    history.replaceState(0, '', '?' + new URLSearchParams({p: p.value}))"
    >Sign in</button><p id=e style="font-size:30px"></p>"""


def test_a_secret_reaches_its_field_and_nothing_else(hotdesk, site):
    with Site() as other:
        frame = other.page("<input type=password aria-label=Framed oninput=\"note('leak')\">")
        page = site.page(f"{ECHO}<iframe src={frame}></iframe>")
        site.notes.clear()
        script = [
            [desktop(typed("$PW", target="Comment"))],
            [desktop(typed("$PW", target="Framed"))],
            [desktop(typed("x$PW", target="Password"))],
            [desktop(action("fill", fields={"Password": "$PW"}), click("Sign in"), action("read"), action("snapshot"))],
            [desktop(action("read", find=SECRET[:3]), action("read", ocr=True), action("windows"))],
            [finish()],
        ]
        flags = ["--expose", site.port, "--expose", other.port, "--open", page, "--secret", f"PW@127.0.0.1:{site.port}"]
        result, vendor = play(hotdesk, script, *flags, env={"PW": SECRET})
    assert (site.notes, other.notes) == ([SECRET], [])
    assert "the focus is not in one" in vendor.told(1)
    assert f"this one is on {frame}" in vendor.told(2)
    assert "You typed $PW!" in vendor.told(4)
    assert "0 lines found" in vendor.told(5)
    assert "You typed" in vendor.told(5)
    stored = [path.read_text() for path in Path(result["dir"]).glob("*.json*")]
    texts = [vendor.told(index) for index in range(len(vendor.requests))] + stored + [json.dumps(result["stderr"])]
    assert not [text for text in texts if "qwertz" in text]


async def test_pictures_are_the_same_whatever_the_secret(site, monkeypatch):
    page, pictures = site.page(ECHO.replace('<p id=e style="', '<p id=e style="font-family:monospace;')), []
    for value in ("aaé@1111", "WXü@8642"):
        monkeypatch.setenv("PW", value)
        async with Desktop(network="none", expose=[site.port], open=page, secret=[f"PW@127.0.0.1:{site.port}"]) as box:
            seen = await box.do(typed("$PW", target="Password"), click("Sign in"), click([900, 600]), check=True)
            pictures.append(Image.open(seen.screenshot).convert("L"))
    assert ImageChops.difference(*pictures).getextrema()[1] < 40


@pytest.mark.parametrize(
    "echo", [SECRET, "Xy7%20%26%C3%A9%2Fqwertz", "Xy7+%26é%2Fqwertz", "Xy7 &amp;é/qwertz", "XY7 &É/QWERTZ", SECRET[:9]]
)
def test_a_secret_is_known_in_its_usual_spellings_and_when_cut_short(echo):
    secrets = Secrets(Settings(secret=["PW@shop.example"]), {"PW": SECRET})
    assert secrets.redact({"said": [f"is {echo}"]}) == {"said": ["is $PW"]}


async def test_a_protected_window_is_in_no_picture_structure_or_text(tmp_path):
    (tmp_path / "payroll.txt").write_text("Salary of the chief\n" * 40)
    options = {"protected_apps": ["editor"], "blocked_apps": ["writer"], "ask_apps": ["impress"]}
    async with Desktop(network="none", input=tmp_path / "payroll.txt", **options) as box:
        do = Driver(box)
        seen = await box.do(
            opened("payroll.txt"), action("windows"), action("zoom", region=[0, 0, 1280, 770]), check=True
        )
        low, high = Image.open(seen.screenshot).convert("L").getextrema()
        assert high - low < 5
        for doing in (
            action("snapshot"),
            action("read"),
            action("read", ocr=True),
            typed("x"),
            key("ctrl+a"),
            click([99, 99]),
        ):
            assert "does not let you use editor" in await do.refused(doing)
        assert (await box.do(action("wait_for", text="Salary", timeout=0))).steps[0].expectation != "met"
        assert "does not let you use writer" in await do.refused(opened("writer"))
        assert "--approve app" in await do.refused(opened("impress"))
        assert "Sheet1" in await do(opened("calc"), action("snapshot"))
    trail = (box.result.dir / "events.jsonl").read_text()
    assert "Mousepad" not in trail
    assert "chief" not in trail
