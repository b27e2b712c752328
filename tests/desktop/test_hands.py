"""Pointer and keyboard, judged by the events that a real page gets."""

import asyncio
import io
import json

import pytest
from PIL import Image

from runner import Desktop
from tests.support.driving import Driver, action, click, key, opened, typed

AREA = "<textarea id=t aria-label=Text rows=20 cols=90></textarea><button onclick='note(t.value)'>Tell</button>"
PAD = """<div style="position:fixed;inset:0" id=pad></div><script>
for (const kind of %s) addEventListener(kind, e => {
  e.preventDefault();
  note([kind, e.button ?? e.key, e.ctrlKey && "ctrl", e.shiftKey && "shift"].filter(x => x !== false).join(" "));
});</script>"""
HARD = 'ÉCOLE Ñandú 季度销售报告 👍🏽 -42 --help "it\'s" <a> مرحبا Ωμέγα Привет ß€'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HARD, HARD),
        ("a\nb\r\nc", "a\nb\nc"),
        ("".join(map(chr, range(32, 127))), None),
        ("".join(map(chr, range(0x4E00, 0x4E00 + 150))), None),
    ],
    ids=["scripts", "newlines", "ascii", "more characters than spare keys"],
)
async def test_typing_is_exact(do, site, text, expected):
    await do.page(AREA)
    await do(typed(text, target="Text"), click("Tell"))
    assert site.notes == [expected or text]


async def test_caps_lock_does_not_change_what_is_typed(do, site):
    await do.page(AREA)
    await do(click("Text"), key("CapsLock"), typed("aB é"), click("Tell"))
    assert site.notes == ["aB é"]


async def test_typing_is_exact_on_four_busy_desktops(site):
    async def one():
        async with Desktop(expose=[site.port], network="none", open=site.page(AREA)) as desktop:
            await desktop.do(typed(HARD * 3, target="Text"), click("Tell"), check=True)

    site.notes.clear()
    await asyncio.gather(*(one() for _ in range(4)))
    assert site.notes == [HARD * 3] * 4


async def test_keys_go_by_their_common_names(do, site):
    await do.page(PAD % ["keydown"])
    names = ["Return", "enter", "ArrowDown", "PAGE_DOWN", "esc", "F2", "A", "+", "é", "BackSpace"]
    await do(click([600, 400]), *map(key, names), key("ctrl++"), key("Ctrl-E"), key("CMD+shift+Y"), key("x", repeat=2))
    pressed = [note.removeprefix("keydown ") for note in site.notes if note.split()[1] not in ("Control", "Shift")]
    assert pressed == [
        *("Enter", "Enter", "ArrowDown", "PageDown", "Escape", "F2", "A shift", "+ shift", "é", "Backspace"),
        *("+ ctrl shift", "e ctrl", "Y ctrl shift", "x", "x"),
    ]


async def test_an_unknown_key_presses_nothing(do, site):
    await do.page(PAD % ["keydown"])
    await do(click([600, 400]))
    assert "'bogus' is not a key" in await do.refused(key("ctrl+bogus"))
    await do(key("a"))
    assert site.notes == ["keydown a"]


async def test_buttons_and_modifiers_reach_the_page_and_are_let_go(do, site):
    await do.page(PAD % ["click", "auxclick", "contextmenu", "dblclick"])
    await do(
        click([300, 300], text="ctrl+shift"),
        click([400, 300]),
        click([400, 300]),
        action("middle_click", coordinate=[500, 300]),
        action("double_click", coordinate=[700, 300]),
        action("right_click", coordinate=[600, 300]),
    )
    assert [note for note in site.notes if note != "auxclick 2"] == [
        *("click 0 ctrl shift", "click 0", "click 0", "auxclick 1"),
        *("click 0", "click 0", "dblclick 0", "contextmenu 2"),
    ]


async def test_a_held_key_comes_up_again(do, site):
    await do.page(PAD % ["keydown", "keyup"])
    await do(click([600, 400]), action("hold_key", text="shift", duration=0.1), key("b"))
    assert site.notes == ["keydown Shift shift", "keyup Shift", "keydown b", "keyup b"]


async def test_html_drag_and_drop(do, site):
    await do.page("""<p draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
        <div style="margin:200px;padding:60px;border:1px solid" ondragover="event.preventDefault()"
        ondrop="event.preventDefault(); note(event.dataTransfer.getData('text'))">Done pile</div>""")
    await do(action("left_click_drag", start_target="Card", target="Done pile"))
    start, end = await do.point("Card"), await do.point("Done pile")
    await do(action("left_click_drag", start_coordinate=start, coordinate=end))
    assert site.notes == ["card", "card"]


async def test_only_a_modifier_can_be_held_for_a_click(do, site):
    await do.page("<input autofocus onkeydown='note(event.key)'>")
    for name in ("left_click", "scroll", "left_click_drag", "mouse_move"):
        assert "only keys to hold" in await do.refused(action(name, coordinate=[400, 400], text="Return"))
    assert site.notes == []


async def test_a_drag_passes_every_point_of_its_path(do, site):
    await do.page("""<body style="margin:0;height:100vh;user-select:none" onmousedown="seen = new Set()"
        onmousemove="window.seen?.add(event.screenX + ':' + event.screenY)" onmouseup="note([...seen])">""")
    path = [[200 + 20 * n, 300 + 40 * (n % 2)] for n in range(30)]
    await do(action("left_click_drag", path=path))
    assert {f"{x}:{y}" for x, y in path[1:]} <= set(site.notes[0].split(","))


async def test_scrolling_moves_the_box_under_the_pointer(do, site):
    await do.page("""<div id=box style="height:200px;overflow:auto"><p style="height:3000px">Inner</div>
        <button onclick="note([box.scrollTop > 0, scrollY])">Tell</button><p style="height:3000px">""")
    await do(action("scroll", coordinate=[300, 200], scroll_direction="down", scroll_amount=3), click("Tell"))
    assert site.notes == ["true,0"]


@pytest.mark.parametrize("point", [[-1, 5], [9999, 9999]])
async def test_a_point_off_the_screen_is_not_clicked(do, site, point):
    await do.page(PAD % ["mousedown"])
    assert "off the screen" in await do.refused(click(point))
    assert site.notes == []


async def test_small_targets_in_the_corners_of_a_large_screen(site):
    corners = ["left:0;top:0", "right:0;top:0", "left:0;bottom:0", "right:0;bottom:0"]
    body = "".join(
        f'<i style="position:fixed;{at};width:12px;height:12px;background:red" onmousedown="note({n})"></i>'
        for n, at in enumerate(corners)
    )
    body += "<button style='margin:200px' onclick='document.documentElement.requestFullscreen()'>Fill</button>"
    async with Desktop(expose=[site.port], network="none", screen="1920x1080", open=site.page(body)) as desktop:
        do = Driver(desktop, site)
        site.notes.clear()
        await do(click("Fill"), action("wait", duration=1.5))
        seen = await desktop.do(*(click(point) for point in ([0, 6], [1914, 6], [6, 1074], [1919, 1079])))
        assert site.notes == ["0", "1", "2", "3"]
        assert Image.open(seen.screenshot).size == (1920, 1080)


async def test_zoom_enlarges_a_region(do):
    await do.page("<div style='position:fixed;inset:0 50% 0 0;background:#00f'></div>")
    seen = await do.desktop.do(action("zoom", region=[540, 300, 740, 400]))
    picture = Image.open(io.BytesIO(seen.screenshot.read_bytes()))
    assert picture.size == (1280, 640)
    assert picture.getpixel((100, 300))[0] < 20
    assert picture.getpixel((1100, 300))[0] > 235


async def test_the_pointer_says_where_it_is(do):
    assert await do.last(click([321, 432]), action("cursor_position")) == "X=321, Y=432"


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"action": "left_clik"}, "Did you mean `left_click`"),
        ({"action": "left_click", "cordinate": [1, 2]}, "Did you mean `coordinate`"),
        ({"action": "left_click", "coordinate": [1]}, "coordinate"),
        ({"action": "type"}, "`text` is missing"),
        ({"action": "type", "text": "a\x1bb"}, "control character"),
        ({"action": "type", "text": "x" * 20_001}, "20000"),
        ({"action": "wait_for"}, "needs one of"),
        (["left_click"], "An action is an object"),
        (opened("/etc/passwd"), "not in /shared"),
        (opened("absent.xlsx"), "no file in /shared"),
    ],
)
async def test_a_malformed_action_is_explained(do, given, complaint):
    assert complaint in await do.refused(given)
    assert json.loads((do.files.parent / "events.jsonl").read_text().splitlines()[-1])["ok"] is False


async def test_human_pace_moves_along_a_path_and_says_what_it_will_do_first(site):
    page = site.page("""<button style="margin:400px 900px" onclick="note(`[${moves}, ${Date.now()}]`)">Go</button>
        <script>let moves = 0; onmousemove = () => moves++</script>""")
    site.notes.clear()
    async with Desktop(expose=[site.port], network="none", pace="human", open=page) as desktop:
        await desktop.do(click([50, 200]), click("Go"), check=True)
    moves, pressed_at = json.loads(site.notes[0])
    events = map(json.loads, (desktop.result.dir / "events.jsonl").read_text().splitlines())
    announced = next(event for event in events if event.get("summary") == 'click button "Go"')
    assert moves > 5
    assert pressed_at / 1000 - announced["time"] > 0.5
