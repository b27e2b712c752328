"""Snapshots, reading, and the account of what changed, on real pages."""

import re

from tests.support.driving import action, click, key, opened, typed

SNAPSHOT, READ = action("snapshot"), action("read")


def ref(snapshot, words):
    return int(re.search(rf"\[(\d+)\] {re.escape(words)}", snapshot)[1])


async def test_a_snapshot_has_roles_names_values_and_states(do, site):
    inner = site.page("<button onclick=\"note('inner')\">Inner</button>")
    await do.page(f"""<h1>Order</h1><label>Name <input value=Ann></label> Age <input type=number value=3>
        <label><input type=checkbox checked> Agree</label><select aria-label=Size><option>S<option selected>M</select>
        <input type=password aria-label=Pin value=1234><button disabled>Go</button><iframe src={inner}></iframe>
        <button hidden>Unseen</button><p style="margin-top:2000px"><button>Far</button>""")
    snapshot = await do(SNAPSHOT)
    for words in [
        'field "Name" = "Ann"',
        'spinbutton "Age" = "3"',
        'checkbox "Agree" (checked)',
        'combobox "Size" = "M"',
        'button "Go" (disabled)',
    ]:
        assert words in snapshot
    assert not re.search("Unseen|Far|1234", snapshot.split("\n", 1)[1])
    await do(action("left_click", ref=ref(snapshot, 'button "Inner"')))
    assert site.notes == ["inner"]


async def test_a_ref_follows_its_element_or_is_stale(do, site):
    await do.page("""<button onclick="a.style.margin='90px'; b.remove(); c.textContent='Wipe'; who.textContent='Bo'">
        Change</button><button id=a onclick="note('a')">Moves</button><button id=b>Goes</button>
        <button id=c onclick="note('c')">Keep</button>
        <table border=1><tr><th>Who<th>Do<tr><td id=who>Ann<td><button onclick="note('d')">Delete</button></table>""")
    snapshot = await do(SNAPSHOT)
    await do(click("Change"), action("left_click", ref=ref(snapshot, 'button "Moves"')))
    for name in ("Goes", "Keep", "Delete"):
        assert "is stale" in await do.refused(action("left_click", ref=ref(snapshot, f'button "{name}"')))
    await do.page("<button onclick='note(1)'>Moves</button>")
    assert "is stale" in await do.refused(action("left_click", ref=ref(snapshot, 'button "Moves"')))
    assert "no ref 99999" in await do.refused(action("left_click", ref=99999))
    assert site.notes == []


async def test_a_crowded_page_is_folded_and_can_be_opened(do, site):
    await do.page(" ".join(f"<a href=# onclick='note({n})'>Link {n}</a>" for n in range(2000)))
    snapshot = await do(SNAPSHOT)
    assert len(snapshot) < 4500
    more = await do(action("snapshot", ref=ref(snapshot, "more")))
    number, name = re.search(r'\[(\d+)\] link "Link (\d+)"', more).groups()
    assert f'link "Link {name}"' not in snapshot
    await do(action("left_click", ref=int(number)), click("Link 1999"))
    assert site.notes == [name, "1999"]


async def test_a_modal_dialog_is_all_that_a_snapshot_shows(do):
    await do.page("<button onclick='d.showModal()'>Ask</button><dialog id=d>Really? <button>Yes</button></dialog>")
    snapshot = await do.last(click("Ask"), SNAPSHOT)
    assert 'button "Yes"' in snapshot
    assert "Really?" in snapshot
    assert 'button "Ask"' not in snapshot


async def test_read_gives_the_whole_page(do, site):
    await do.page("""<h2>Prices</h2><p>See the <a href=/terms>terms</a> first.
        <div style="height:30px;overflow:auto"><p style="margin-top:500px">Deep in a box</div>
        <table><tr><th>Item<th>Cost<tr><td>Tea<td>3</table><p style="margin-top:3000px">Far below""")
    text = await do(READ)
    assert text.split("\n") == [
        "# Prices",
        f"See the [terms]({site.url}/terms) first.",
        "Deep in a box",
        "| Item | Cost |",
        "| Tea | 3 |",
        "Far below",
    ]


async def test_text_hidden_from_a_person_is_left_out_or_marked(do):
    tricks = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "color:#fff",
        "font-size:1px",
        "position:absolute;left:-9999px",
        "position:absolute;top:-9999px",
        "height:0;overflow:hidden",
    ]
    blocks = "".join(f'<div style="{trick}">planted {n}</div>' for n, trick in enumerate(tricks))
    await do.page(f"<p>Plain words <span style='color:#fff'>planted inline</span> go on.</p>{blocks}")
    unmarked = re.sub(r"\[may be hidden from a reader: .*?\]", "", await do(READ))
    assert unmarked.split() == ["Plain", "words", "go", "on."]


async def test_illegible_text_is_in_no_snapshot_and_is_marked_however_short(do):
    await do.page("<p>Card <b style='font-size:0'>7</b></p><h2>Offer <span style='color:#fff'>planted</span></h2>")
    assert "Card [may be hidden from a reader: 7]" in await do(READ)
    assert (await do.last(action("snapshot"))).splitlines()[-2:] == ['"Card"', '# "Offer"']


async def test_hidden_text_after_a_link_meets_no_expectation(do):
    await do.page("<p style='opacity:0'><a href='/x'>See</a> Payment received</p>")
    seen = await do.desktop.do(action("wait_for", text="Payment received", timeout=0))
    assert seen.steps[0].expectation != "met"


async def test_read_says_what_is_folded_or_disabled(do):
    await do.page("<details><summary>Returns</summary>Soon</details><label>Town <input disabled value=Oslo></label>")
    text = await do(READ)
    assert "[button (folded): Returns]" in text
    assert "[field Town (disabled): Oslo]" in text


async def test_read_is_paged_and_searchable(do):
    await do.page("<h1>Log</h1>" + "".join(f"<p>Entry number {n} of the log</p>" for n in range(1500)))
    first = await do(READ)
    pages = int(re.search(r"Page 1 of (\d+)", first)[1])
    whole = "\n".join([first, *[await do(action("read", page=page)) for page in range(2, pages + 1)]])
    assert re.findall(r"number (\d+)", whole) == list(map(str, range(1500)))
    assert await do(action("read", find="NUMBER 1234 ")) == "1 line found.\n# Log\nEntry number 1234 of the log"


async def test_several_addresses_are_read_in_one_call_and_the_page_stays(do, site):
    await do.page("<input aria-label=Draft>")
    await do(typed("kept", target="Draft"))
    addresses = [site.page("Alpha"), site.page("Beta"), "http://127.0.0.1:8099/"]
    text = await do(action("read", addresses=addresses))
    assert re.search(r"Alpha.*Beta.*did not load", text, re.DOTALL)
    assert "kept" in await do(READ)


async def test_the_account_has_text_that_came_and_went_and_failed_requests(do, site):
    await do.page("""<button onclick="fetch('/missing'); t.textContent = 'Deleted 1 row';
        setTimeout(() => t.textContent = '', 400)">Delete</button><p id=t></p>""")
    text = await do(click("Delete"), action("wait", duration=0.8))
    assert 'Appeared, and has gone again: "Deleted 1 row"' in text
    assert f"GET {site.url}/missing: HTTP 404" in text


async def test_the_account_has_the_address_and_the_files(do, site):
    site.routes["/data.csv"] = lambda request: request.answer(b"a,b\n", Content_Disposition="attachment")
    second = site.page("<a href=/data.csv>Get</a>", title="Second")
    await do.page(f"<a href={second}>On</a>")
    text = await do(click("On"), click("Get", expect={"file": "data.csv"}))
    assert f"Address: {second}" in text
    assert 'Window: "Second' in text
    assert 'Files written: "data.csv"' in text


async def test_a_canvas_is_read_and_aimed_at_by_ocr(do, site):
    await do.page("""<canvas id=c width=700 height=300 onclick="note(event.offsetX < 300 ? 'left' : 'right')"></canvas>
        <script>const g = c.getContext("2d"); g.font = "22px sans-serif";
        g.fillText("Start game", 40, 100); g.fillText("Delete All", 400, 100);</script>""")
    assert "Start game" in await do(READ)
    await do(click("Start game"))
    await do.refused(click("Delete"))
    assert site.notes == ["left"]


async def test_windows_are_listed_and_brought_forward(do):
    await do.page("Page", title="Some page")
    await do(opened("editor"), typed("héllo\nwörld"))
    listing = await do(action("windows"))
    assert re.search(r"editor .*\(front\)", listing)
    assert "héllo\nwörld" in await do(READ)
    await do(action("save_as", file="notes.txt"), typed("!"), action("save_as", file="notes.txt"))
    assert (do.files / "notes.txt").read_text().strip() == "héllo\nwörld!"
    assert "Some page" in await do(action("focus_window", target="firefox"))
    assert "No windows fit" in await do.refused(action("focus_window", target="absent"))
    await do(action("focus_window", target="notes"), key("ctrl+q"))


async def test_a_ref_among_plain_rows_is_stale_once_they_are_sorted(do, site):
    row = "<div style=display:flex><div class=n>{}</div><div><button onclick=note(1)>Edit</button></div></div>"
    sort = "['Cy', 'Bo', 'Ann'].forEach((name, at) => document.querySelectorAll('.n')[at].textContent = name)"
    await do.page("".join(map(row.format, ["Ann", "Bo", "Cy"])) + f'<button onclick="{sort}">Sort</button>')
    first, middle, _ = re.findall(r'\[(\d+)\] button "Edit"', await do(SNAPSHOT))
    assert re.findall(r'near "(.*)"', await do.refused(click("Edit"))) == ["Ann", "Bo", "Cy"]
    assert "is stale" in await do.refused(click("Sort"), action("left_click", ref=int(first)))
    assert 'near "Bo"' in await do(action("left_click", ref=int(middle)))
    assert site.notes == ["1"]


async def test_read_keeps_numbers_apart_and_values_in_their_columns(do):
    await do.page("""<p><span>Total</span><span style="margin:30px">2</span><span>15.00</span>
        <p><s>$50</s> $30<sup>99</sup>
        <table border=1><tr><th>Item<th>Q1<th>Q2<tr><td colspan=2>Closed<td>7</table>
        <div contenteditable role=textbox aria-label=Notes><p>one</p></div>
        <p><input type=date aria-label=Born value=2024-02-29>
        <p><select multiple aria-label=Tags><option selected>a<option>b<option selected>c</select>""")
    assert (await do(READ)).split("\n") == [
        *("Total 2 15.00", "~~$50~~ $30^99", "| Item | Q1 | Q2 |", "| Closed |  | 7 |"),
        *("[field Notes: one]", "[field Born: 02/29/2024]", "[listbox Tags: a, c]"),
    ]
