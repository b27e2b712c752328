"""Named targets and hover-verify: the right control is pressed, or none."""

import random

import pytest

from tests.support.driving import action, click, key, typed

PEOPLE = ["Ann Lima", "Ann Limas", "Bo Chen", "Cy Dorn", "Di Ek", "Éa Roux", "李雷", "Flo Gil"]


def button(label, note=None, style=""):
    return f"<button style='{style}' onclick='note(\"{note or label}\")'>{label}</button> "


def pair(person):
    return button("Edit", f"Edit {person}") + button("Delete", f"Delete {person}")


LAYOUTS = {
    "table": lambda rows: "<table>" + "".join(f"<tr><td>{p}<td>Sales<td>{b}" for p, b in rows) + "</table>",
    "list": lambda rows: "<ul>" + "".join(f"<li>{p} {b}" for p, b in rows) + "</ul>",
    "flex rows": lambda rows: "".join(
        f"<div style='display:flex'><div>{p}</div><div>Sales</div>{b}</div>" for p, b in rows
    ),
    "cards": lambda rows: "".join(f"<div><h3>{p}</h3><p>Sales</p><div>{b}</div></div>" for p, b in rows),
    "grid": lambda rows: (
        "<div style='display:grid;grid-template-columns:1fr 1fr 1fr'>"
        + "".join(f"<div><div>{p}</div><div>Sales</div><div>{b}</div></div>" for p, b in rows)
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_a_scope_picks_the_one_control_of_many(do, site, layout):
    await do.page(LAYOUTS[layout]([(person, pair(person)) for person in PEOPLE]))
    wanted = [(verb, person) for person in PEOPLE for verb in ("Edit", "Delete")]
    random.Random(1).shuffle(wanted)
    phrases = ["the {} button in the row of {}", "{} for {}", '"{}" next to "{}"']
    await do(*(click(phrases[n % 3].format(*each)) for n, each in enumerate(wanted)))
    assert site.notes == [" ".join(each) for each in wanted]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("others", [1, 3])
async def test_a_row_without_the_control_does_not_borrow_a_neighbours(do, site, layout, others):
    await do.page(LAYOUTS[layout]([("Zed", ""), *((person, pair(person)) for person in PEOPLE[:others]), ("Yan", "")]))
    for person in ("Zed", "Yan", "Nobody"):
        await do.refused(click(f"Delete in the row of {person}"))
    assert site.notes == []


async def test_several_cells_tell_namesakes_apart(do, site):
    rows = [("Kim Park", "Sales"), ("Kim Park", "Legal"), ("Kim Parker", "Legal")]
    await do.page("<table>" + "".join(f"<tr><td>{n}<td>{t}<td>{button('More ▾', f'{n}/{t}')}" for n, t in rows))
    await do(click("More in the row of Kim Park, Legal"))
    assert "fits 2" in await do.refused(click("More in the row of Kim Park"))
    await do.refused(click("More in the row of Kim Parker Sales"))
    assert site.notes == ["Kim Park/Legal"]


async def test_controls_that_shift_or_are_covered_get_no_wrong_press(do, site):
    rng = random.Random(7)
    mischiefs = {
        "plain": "",
        "shifts": "onmouseenter=\"this.onmouseenter=null; this.parentNode.style.paddingLeft='150px'\"",
        "swaps": 'onmouseenter="this.onmouseenter=null; this.before(this.nextElementSibling)"',
        "covered": 'onmouseenter="this.parentNode.lastElementChild.hidden=false"',
        "renamed": "onmouseenter=\"this.textContent='Delete All'\"",
        "disabled": "disabled",
    }
    kinds = [rng.choice(list(mischiefs)) for _ in range(72)]
    await do.page(
        "<style>button { width: 120px } p { position: relative } i { position: absolute; inset: 0 }</style>"
        + "".join(
            f"<p><button {mischiefs[kind]} onclick='note({n})'>Item {n}</button>"
            f"<button onclick='note(\"wrong\")'>Decoy {n}</button><i hidden onclick='note(\"wrong\")'></i></p>"
            for n, kind in enumerate(kinds)
        )
    )
    outcomes = [(await do.desktop.do(click(f"Item {n}"))).ok for n in range(len(kinds))]
    assert outcomes == [kind in ("plain", "shifts", "swaps") for kind in kinds]
    assert site.notes == [str(n) for n, is_ok in enumerate(outcomes) if is_ok]


async def test_two_matches_or_a_near_one_list_the_candidates(do, site):
    await do.page(f"<p>Ann {button('Save')}<p>Bo {button('Save')}<p>{button('Delete All')}{button('Submit')}")
    text = await do.refused(click("Save"))
    assert "fits 2" in text
    assert 'near "Ann"' in text
    assert 'button "Delete All"' in await do.refused(click("Delete"))
    assert 'button "Submit"' in await do.refused(click("Sumbit button"))
    assert site.notes == []


async def test_colour_rank_and_role_narrow_a_target(do, site):
    await do.page(
        button("Submit", "grey")
        + button("Submit", "blue", "background:#1a5fd0;color:#fff")
        + "<a href=# onclick='note(\"link\")'>Submit</a> <span onclick='note(\"span\")'>Sign in to the shop</span>"
    )
    targets = ["the blue Submit button", "first Submit button", "Submit link", "Sign in to the shop"]
    await do(*map(click, targets))
    await do.refused(click("the red Submit button"))
    await do.refused(click("third Submit button"))
    assert site.notes == ["blue", "grey", "link", "span"]


async def test_a_covered_control_names_its_cover(do, site):
    await do.page(button("Buy") + f"<div style='position:fixed;inset:0;background:#0008'>{button('Accept cookies')}")
    assert "covered by" in await do.refused(click("Buy"))
    assert site.notes == []


async def test_a_control_under_a_sticky_header_is_scrolled_clear(do, site):
    await do.page(f"""<div style="position:fixed;inset:0 0 auto;height:120px;background:#ccc">Head</div>
        <p style="margin:1000px 0 2000px">{button("Low")}</p><script>scrollTo(0, 960)</script>""")
    await do(click("Low"))
    assert site.notes == ["Low"]


async def test_a_click_by_coordinates_says_what_it_hit_and_can_be_checked(do, site):
    await do.page(button("Delete All"))
    point = await do.point("Delete All")
    assert 'is button "Delete All", not "Delete"' in await do.refused(click(point, target="Delete"))
    assert site.notes == []
    assert 'Clicked button "Delete All"' in await do(click(point))


async def test_hover_menus_and_tooltips(do, site):
    await do.page(f"""<style>ul {{ display: none }} nav:hover ul {{ display: block }}</style>
        <p><button title="Removes it for good">Bin</button></p>
        <nav style="width:200px"><a href=/away>Products</a><ul><li>{button("Pricing")}</ul></nav>""")
    await do(click("Products > Pricing"))
    assert "Removes it for good" in await do(action("mouse_move", target="Bin"))
    await do(action("mouse_move", target="Products"), click("Pricing"))
    assert site.notes == ["Pricing", "Pricing"]


async def test_a_batch_can_name_what_is_not_there_yet(do, site):
    await do.page(f"<a href={site.page(button('Finish'))}>Next</a>")
    await do(click("Next"), click("Finish"))
    assert site.notes == ["Finish"]


async def test_a_batch_stops_at_a_message_box_unless_it_was_expected(do, site):
    await do.page("<button onclick=\"note(confirm('Erase everything?'))\">Erase</button>")
    text = await do.refused(click("Erase"), key("Return"), key("Return"))
    assert "2. FAILED: A message box" in text
    assert "The 1 after it did not run" in text
    assert "Erase everything?" in text
    await do(click("Cancel"), click("Erase", expect={"text": "Erase everything?"}), key("Return"))
    assert site.notes == ["false", "true"]


async def test_typing_with_the_focus_in_the_wrong_place_is_refused(do, site):
    await do.page("<button onkeydown='note(1)'>Go</button>")
    assert "takes no text" in await do.refused(click("Go"), typed("hello"))
    assert site.notes == []


async def test_typing_that_does_not_stick_fails(do):
    await do.page("<input aria-label=Code maxlength=3>")
    assert 'holds "123"' in await do.refused(typed("12345", target="Code"))


async def test_expectations_are_met_unmet_or_unknown(do, site):
    await do.page("""<button onclick="setTimeout(() => { p.textContent = 'Saved'; location.hash = 'ok' }, 600)">Save
        </button><p id=p>Draft</p><p style="opacity:0">Ghost</p><input aria-label=N>""")

    async def state(*actions):
        return (await do.desktop.do(*actions)).steps[-1].expectation

    assert await state(click("Save", expect={"text": "Saved", "no_text": "Draft", "address": "#ok"})) == "met"
    assert await state(typed("7", target="N", expect={"value": "7", "window": "Fixture"})) == "met"
    for unmet in ({"text": "Nope"}, {"no_text": "Saved"}, {"window": "Calc"}, {"file": "a.pdf"}, {"value": "8"}):
        assert await state(action("wait_for", timeout=0, **unmet)) == "unmet"
    assert await state(action("wait_for", text="Ghost", timeout=0)) == "unknown"


async def test_a_scope_is_never_met_by_part_of_a_value(do, site):
    rows = [("INV-7-B", "1.5"), ("ann@x.example.org", "-20"), ("Not active", "Ann (admin)")]
    table = "<table>" + "".join(f"<tr><td>{a}<td>{b}<td>{button('View', b)}" for a, b in rows) + "</table>"
    cards = (
        f"<div><h3>Basic</h3><p>Sold out</div><div><h3>Pro</h3><p>All in Basic, and more</p>{button('Choose')}</div>"
    )
    await do.page(table + cards)
    for part in ("INV-7", "ann@x.example", "5", "20", "Active"):
        await do.refused(click(f"View in the row of {part}"))
    await do.refused(click("the Choose button in Basic"))
    assert 'near "Not active' in await do(click("View in the row of Ann"), click("Choose in Pro"))
    assert site.notes == ["Ann (admin)", "Choose"]


async def test_what_is_in_front_or_around_is_told_apart(do, site):
    await do.page(f"""<a href=# aria-label=Card onclick="note('card')"
        style="display:grid;place-items:center;height:200px">
        <button onclick="event.stopPropagation(); note('inner')">Like</button></a>{button("Save", "behind")}
        <button onclick="m.hidden = false">Edit</button><div id=m hidden role=none onclick=""
        style="position:fixed;inset:0;background:#0008;padding:300px">Really? {button("Save", "front")}</div>""")
    await do(click("Card"), click("Edit"), click("Save"))
    assert site.notes == ["card", "front"]


async def test_an_expected_text_is_whole_words(do):
    await do.page("<p>Status: Unsaved. Total 1500")
    for text, is_met in (("Saved", False), ("Total 150", False), ("status: unsaved", True)):
        assert (await do.desktop.do(action("wait_for", text=text, timeout=0))).ok == is_met


async def test_a_pages_plain_words_come_before_the_browsers_own_button(do):
    await do.page("<span onclick='note(1)'>Forward</span>")
    await do(click("Forward"))
    assert do.site.notes == ["1"]


async def test_a_control_that_comes_a_moment_late_is_still_found(do):
    go = "<button onclick='setTimeout(() => late.hidden = false, 700)'>Go</button>"
    await do.page(f"{go}<p id=late hidden>{button('On')}")
    await do(click("Go"), click("On"))
    assert do.site.notes == ["On"]
