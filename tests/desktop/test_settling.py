"""An action returns when its effect is on the screen, and also when the screen never rests."""

from PIL import Image

from tests.support.driving import action, click, key, opened, typed

GREEN = "<body style='background:#0f0'>"


def is_green(seen):
    red, green, _ = Image.open(seen.screenshot).getpixel((640, 600))
    return red < 30 and green > 220


async def test_a_slow_page_is_waited_for(do, site):
    await do.page(f"<a href='{site.page(GREEN)}?delay=2'>Next</a>")
    assert is_green(await do.desktop.do(click("Next")))


async def test_an_address_typed_by_hand_is_waited_for(do, site):
    await do.page("Start")
    assert is_green(await do.desktop.do(key("ctrl+l"), typed(site.page(GREEN) + "\n")))


async def test_a_slow_fetch_is_waited_for(do, site):
    script = f"fetch('{site.page('')}?delay=1').then(() => document.body.style.background = '#0f0')"
    await do.page(f'<button onclick="{script}">Load</button>')
    assert is_green(await do.desktop.do(click("Load")))


async def test_a_long_computation_is_waited_for(do):
    script = "for (const end = Date.now() + 1200; Date.now() < end;); document.body.style.background = '#0f0'"
    await do.page(f'<button onclick="{script}">Work</button>')
    assert is_green(await do.desktop.do(click("Work")))


async def test_a_request_that_never_ends_is_given_up(do, site):
    await do.page(f"<button onclick=\"fetch('{site.page('')}?delay=200'); note('sent')\">Poll</button>")
    await do(click("Poll"), click("Poll"))
    assert site.notes == ["sent", "sent"]


async def test_a_screen_that_never_rests_can_still_be_worked(do):
    await do.page("""<style>@keyframes turn { to { rotate: 1turn } }</style>
        <div style="width:60px;height:60px;margin:40px;background:red;animation:turn 1s linear infinite"></div>
        <button onclick="document.body.style.background = '#0f0'">Go</button>""")
    seen = await do.desktop.do(click("Go"))
    assert is_green(seen)
    assert "still changing" in seen.text
    assert "still changing" not in await do(opened(do.site.page("Calm")))


async def test_a_slow_dialog_is_there_when_the_key_returns(do):
    assert 'Dialog: "Format Cells"' in await do(opened("calc"), key("ctrl+1"))
    assert 'Closed: "Format Cells"' in await do(key("Escape"))


async def test_an_action_without_effect_says_so(do):
    await do.page("Plain")
    await do(click([600, 500]))
    assert "Nothing changed." in await do(click([650, 500]))
    assert "Nothing changed." not in await do(action("screenshot"))
