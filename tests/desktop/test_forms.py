import json

from tests.support.driving import action, click

TELL = """<button type=button onclick="note(JSON.stringify([...new FormData(form)].map(([k, v]) => [k, v.name ?? v])))"
    >Tell</button>"""


def fill(**fields):
    return action("fill", fields={name.replace("_", " "): value for name, value in fields.items()})


async def test_every_kind_of_field_is_filled_in_one_action(do, site):
    (do.files / "cv.txt").write_text("me")
    await do.page(f"""<form><label>Name * <input name=name value=old></label>
        <table><tr><td>Age:<td><input name=age type=number></table>
        <div><label>Town</label><input name=town placeholder="e.g. Oslo"></div>
        <label>Notes <textarea name=notes></textarea></label><label>Pin <input name=pin type=password></label>
        <label><input type=checkbox name=agree> I agree</label>
        <label><input type=checkbox name=spam checked> Spam</label>
        <label><input type=checkbox name=styled style="position:absolute;width:1px;height:1px;opacity:0">Styled</label>
        <fieldset><legend>Size</legend><label><input type=radio name=size value=s>Small</label>
        <label><input type=radio name=size value=l>Large</label></fieldset>
        <label>Country <select name=country><option>Chad<option disabled>Cuba<option>Peru
        <option>Peru Alto</select></label>
        <label>Born <input type=date name=born></label><label>CV <input type=file name=cv></label>
        <label>Volume <input type=range name=volume step=5></label>{TELL}</form>""")
    report = await do(
        fill(
            Name="Zoë 李", Age=41, Town="Lima", Notes="a\nb", Pin="s3cret", I_agree=True, Spam=False, Styled=True,
            Size="Large", Country="Peru", Born="1985-03-09", CV="cv.txt", Volume=80,
        ),
        click("Tell"),
    )  # fmt: skip
    assert dict(json.loads(site.notes[0])) == {
        "name": "Zoë 李",
        "age": "41",
        "town": "Lima",
        "notes": "a\nb",
        "pin": "s3cret",
        "agree": "on",
        "styled": "on",
        "size": "l",
        "country": "Peru",
        "born": "1985-03-09",
        "cv": "cv.txt",
        "volume": "80",
    }
    assert 'Country = "Peru"' in report
    assert "s3cret" not in report


async def test_a_field_that_a_later_one_resets_is_reported(do):
    await do.page("<input id=a aria-label=First><input aria-label=Second oninput=\"a.value=''\">")
    assert '"First" did not take the value' in await do.refused(fill(First="x", Second="y"))


async def test_a_line_break_never_sends_a_form(do, site):
    await do.page("<form onsubmit='note(1); return false'><input aria-label=Name></form>")
    assert "line break" in await do.refused(fill(Name="a\nb"))
    assert site.notes == []


async def test_choosing_from_a_long_list_changes_it_once(do, site):
    options = "".join(f"<option>Town {n}" for n in range(300))
    await do.page(f"<select aria-label=Town onchange='note(value)'>{options}</select>")
    assert 'shows "Town 250"' in await do(action("select", target="Town", option="Town 250"))
    assert 'has no option "Town"' in await do.refused(action("select", target="Town", option="Town"))
    assert site.notes == ["Town 250"]


async def test_choosing_from_a_list_box_and_from_a_page_s_own_drop_down(do, site):
    await do.page("""<select size=3 aria-label=Fruit onchange='note(value)'><option>Fig<option>Kiwi<option>Lime
        <option>Pear<option>Plum</select>
        <div id=c role=combobox aria-label=Colour tabindex=0 onclick="l.hidden=false">None</div>
        <div id=l role=listbox hidden onclick="note(c.textContent = event.target.textContent); hidden = true">
        <div role=option>Red</div><div role=option>Teal</div></div>""")
    await do(action("select", target="Fruit", option="Plum"), action("select", target="Colour", option="Teal"))
    assert site.notes == ["Plum", "Teal"]


async def test_a_number_that_the_page_changes_is_not_filled(do):
    await do.page("""<input aria-label=Price oninput="value = value.replace(/\\D/g, '')">
        <input aria-label=Sum type=number>
        <input aria-label=Phone onchange="value = value.replace(/(...)(...)/, '($1) $2-')">""")
    for wrong in (fill(Price="12.50"), fill(Price="-5"), fill(Sum="1,5x")):
        assert "did not take the value" in await do.refused(wrong)
    assert "(555) 123-4567" in await do(fill(Phone="5551234567", Sum="1.5"))


async def test_times_rich_text_and_an_unseen_checkbox(do, site):
    await do.page(f"""<form><label>At <input type=time name=at></label>
        <label>When <input type=datetime-local name=when></label>
        <label>Day <input type=date name=day value=2020-01-02></label>
        <label><input type=checkbox name=box style="opacity:0;width:0;height:0;margin:0">Tick me</label>{TELL}</form>
        <div contenteditable role=textbox aria-multiline=true aria-label=Notes><p>old</p><p>text</p></div>""")
    await do(fill(At="14:30", When="2025-12-01 13:05", Day="", Tick_me=True, Notes="new\nlines"), click("Tell"))
    assert dict(json.loads(site.notes[0])) == {"at": "14:30", "when": "2025-12-01T13:05", "day": "", "box": "on"}


async def test_a_form_that_is_built_anew_on_each_change(do):
    await do.page("""<div id=f></div><script>const v = {};
        function draw() { f.innerHTML = ["First", "Last"].map(n =>
          `<p><input aria-label=${n} value="${v[n] ?? ""}" onchange="v.${n} = value; setTimeout(draw)">`).join("") }
        draw()</script>""")
    assert 'First = "Ann"; Last = "Lima"' in await do(fill(First="Ann", Last="Lima"))


async def test_a_box_that_an_earlier_entry_ticked_is_left_ticked(do):
    await do.page("""<label><input type=checkbox onchange="tea.checked = true">Lunch</label>
        <label><input type=checkbox id=tea>Tea</label><button onclick="note(tea.checked)">Tell</button>""")
    await do(action("fill", fields={"Lunch": True, "Tea": True}), click("Tell"))
    assert do.site.notes == ["true"]
