"""LibreOffice, judged by the files that it saves."""

import random
import re
import zipfile

import openpyxl
import pytest

from tests.support.driving import action, click, key, opened, typed

SNAPSHOT, READ = action("snapshot"), action("read")


@pytest.fixture
async def calc(do):
    await do(opened("calc"))
    return do


async def saved_rows(do, name="out.xlsx"):
    name = f"{random.getrandbits(32)}-{name}"
    await do(action("save_as", file=name))
    return [list(row) for row in openpyxl.load_workbook(do.files / name).active.values]


async def test_keys_land_straight_after_opening_and_are_stored_as_typed(do):
    words = ["Northeast", "North", "north", "it's", "ÉCOLE Ñandú 季度销售报告 👍🏽", "--help", "a -- b (c)"]
    await do(opened("calc"), typed("\n".join(words) + "\n"))
    assert await saved_rows(do) == [[word] for word in words]


async def test_tabs_and_newlines_make_a_block_even_after_a_shortcut(calc):
    text = await calc(click("cell D9"), key("ctrl+Home"), typed("1\t2\n3\t-42\n"))
    assert "1 | 1 | 2\n2 | 3 | -42" in text
    assert await saved_rows(calc) == [[1, 2], [3, -42]]


async def test_a_tab_or_newline_that_skips_a_cell_is_not_overtaken(calc):
    await calc(typed("\ta\t\t\tb\n"), key("ctrl+Home"), typed("\n\nc\t\td\n"))
    blank = [None] * 5
    assert await saved_rows(calc) == [[None, "a", None, None, "b"], blank, ["c", None, "d", None, None]]


async def test_the_status_bar_is_up_to_date_when_a_click_returns(calc):
    await calc(action("write_cells", rows=[[4711], [815]]), click("cell A2"))
    assert "Sum: 4711" in await calc.last(click("cell A1"), SNAPSHOT)


async def test_a_cell_that_is_still_being_edited_is_saved_too(calc):
    assert "still being edited" in await calc(typed("pending"))
    assert await saved_rows(calc) == [["pending"]]


async def test_written_cells_keep_their_kinds(calc):
    rows = [["007", "12", 1.5, "'=x", True], ["=IF(B1>1,SUM(B1:C1),0)", "=Sheet1!B1", "2027-01-31", "a|b"]]
    assert "13.5 [=IF(B1>1;SUM(B1:C1);0)]" in await calc(action("write_cells", start="A1", rows=rows))
    first, second = await saved_rows(calc)
    assert first[:4] == ["007", 12, 1.5, "=x"]
    assert second[2].date().isoformat() == "2027-01-31"
    assert "gives an error" in await calc.refused(action("write_cells", start="A5", rows=[["=1/0"]]))
    assert "no cell, range or sheet" in await calc.refused(action("write_cells", start="Nope.A1", rows=[[1]]))


async def test_cells_by_name_are_hit_near_and_far(calc):
    rng = random.Random(3)
    cells = {f"{rng.choice(['A', 'C', 'N', 'O', 'AB'])}{rng.choice([1, 2, 31, 32, 33, 400]) + n}" for n in range(60)}
    for cell in sorted(cells, key=lambda _: rng.random()):
        await calc(click(f"cell {cell}"), typed(f"{cell}\n"))
    await calc(action("save_as", file="far.xlsx"))
    sheet = openpyxl.load_workbook(calc.files / "far.xlsx").active
    assert {each.coordinate: each.value for row in sheet for each in row if each.value} == {c: c for c in cells}


async def test_menus_toolbars_and_dialogs_by_name(calc):
    await calc(typed("0.5\n"), click("cells A1:B2"), click("Bold"), click("Format > Text > Italic"))
    await calc(click("Format > Cells", expect={"window": "Format Cells"}))
    snapshot = await calc(SNAPSHOT)
    assert 'button "OK"' in snapshot
    assert "Sheet1" not in snapshot
    await calc(action("select", target="Category", option="Percent"), action("fill", fields={"Decimal places": 1}))
    await calc(click("OK"), action("select", target="Font Size", option="18"))
    await calc(action("wait_for", text="50.0%", timeout=0), action("save_as", file="styled.xlsx"))
    cell = openpyxl.load_workbook(calc.files / "styled.xlsx").active["A1"]
    assert (cell.font.b, cell.font.i, cell.font.sz, cell.number_format) == (True, True, 18, "0.0%")


async def test_saving_through_the_dialog_starts_in_the_shared_folder(calc):
    await calc(typed("x\n"), click("File > Save As"), action("fill", fields={"Name": "by hand.xlsx"}))
    assert 'Files written: "by hand.xlsx"' in await calc(click("Save", expect={"file": "by hand.xlsx"}))


async def test_a_document_saved_in_the_home_comes_out(calc):
    await calc(typed("x\n"), key("ctrl+s"), key("ctrl+a"), typed("/home/desk/astray.ods\n"))
    await calc(action("wait_for", file="astray.ods"))
    assert zipfile.is_zipfile(calc.files / "astray.ods")


@pytest.mark.parametrize(
    "content",
    [
        "id,name,sum\n007,Zoë,1.5\n12,=2+2,2\n".encode(),
        "id;name;sum\r\n007;Zoë;1,5\r\n12;=2+2;2\r\n".encode("utf-8-sig"),
        "id\tname\tsum\r\n007\tZoë\t1.5\r\n12\t=2+2\t2\r\n".encode("utf-16"),
        '"id";"name";"sum"\r\n"007";"Zoë";"1,5"\r\n"12";"=2+2";"2"\r\n'.encode("cp1252"),
    ],
    ids=["clean", "semicolons", "utf-16", "windows"],
)
async def test_a_csv_opens_the_same_however_it_was_saved(do, request, content):
    name = f"{request.node.callspec.id}.csv"
    (do.files / name).write_bytes(content)
    assert "007 | Zoë" in await do(opened(name))
    await do(action("save_as", file=f"{name}.xlsx"))
    sheet = openpyxl.load_workbook(do.files / f"{name}.xlsx").active
    assert list(sheet.values) == [("id", "name", "sum"), ("007", "Zoë", 1.5), ("12", "=2+2", 2)]
    assert sheet["B3"].data_type == "s"


async def test_a_very_long_sheet_is_snapped_and_read(do):
    book = openpyxl.Workbook()
    for number in range(1, 50_001):
        book.active.append([f"row {number}", number, f"=B{number}*2"])
    book.active.row_dimensions[3].hidden = True
    book.save(do.files / "long.xlsx")
    snapshot = await do.last(opened("long.xlsx"), SNAPSHOT)
    assert "used A1:C50000" in snapshot
    assert 'menu "File"' in snapshot
    assert len(snapshot) < 4500
    assert "49999 | row 49999 | 49999 | 99998 [=B49999*2]" in await do(action("read", find="row 49999"))
    assert "3 (hidden) | 3\n4 | 4" in await do(action("read", range="B3:B4"))
    toolbar = re.search(r'\[(\d+)\] toolbar "Formatting"', snapshot)[1]
    assert 'button "Bold"' in await do(action("snapshot", ref=int(toolbar)))


async def test_writer_types_reads_and_exports(do):
    text = 'He said "it\'s" -- ÉCOLE 季度 (c) teh'
    await do(opened("writer"), key("ctrl+1"), typed("Title\n"), typed(text, expect={"text": "季度"}))
    assert await do(READ) == f"# Title\n{text}"
    await do(key("ctrl+e"), key("ctrl+b"), typed(" end"))
    await do(action("save_as", file="letter.docx"), action("save_as", file="letter.pdf"))
    assert await do(action("read", file="letter.docx")) == f'# Title\n{text} end {{centred; bold: "end"}}'
    assert "Title" in await do.last(opened("letter.pdf"), READ)
    assert "Writer saves as" in await do.refused(
        action("focus_window", target="letter.docx"), action("save_as", file="a.xlsx")
    )


async def test_impress_takes_a_title(do):
    await do(opened("impress"), typed("Q3 results", target="Click to add Title"), key("Escape"))
    await do(click("New Slide", expect={"text": "Slide 2"}))
    await do(action("save_as", file="deck.pptx"))
    assert "## Slide 1\nQ3 results" in await do(action("read", file="deck.pptx"))


async def test_a_file_that_is_not_what_its_name_says_does_not_read(do):
    (do.files / "page.xlsx").write_text("<html><body>Not a workbook</body></html>")
    (do.files / "torn.pdf").write_text("%PDF-1.4 and no more")
    assert "page.xlsx" in await do.refused(action("read", file="page.xlsx"))
    assert "does not open" in await do.refused(action("read", file="torn.pdf"))


async def test_writer_keeps_lines_in_their_order_and_its_menus_win_over_buttons(do):
    lines = [f"Line\t{number}" for number in range(30)]
    await do(opened("writer"), typed("\n".join(lines)))
    assert await do(READ) == "\n".join(lines)
    await do(click("Table > Insert Table", expect={"window": "Insert Table"}), click("Cancel"))


async def test_merged_cells_and_a_csv_of_one_sheet_among_several(calc):
    await calc(click("cells A1:B2"), click("Merge Cells"))
    assert "B1 is covered" in await calc.refused(action("write_cells", rows=[["a", "b"]]))
    await calc(click("Sheet > Insert Sheet at End"), click("OK"), action("write_cells", rows=[["second"]]))
    await calc(action("save_as", file="one.csv"))
    assert (calc.files / "one.csv").read_text() == "second\n"


async def test_a_dialogs_rows_go_by_their_place_and_its_lists_by_their_frames(calc):
    await calc(action("write_cells", rows=[["Name", "Age"], ["A", 2], ["B", 3], ["C", 1]]), click("cell A2"))
    await calc(click("Data > Sort..."), action("select", target="Sort Key 1", option="Age"))
    await calc(click("first Descending"), click("OK"))
    assert [name for name, _ in await saved_rows(calc)] == ["Name", "B", "A", "C"]
    listed = await calc.last(click("Data > More Filters > Standard Filter..."), SNAPSHOT)
    assert listed.index("Field Name 1") < listed.index("Field Name 4")
    await calc(action("select", target="Field Name 1", option="Name"), action("fill", fields={"Value 1": "A"}))
    assert "2 (hidden) | B | 3\n3 | A | 2\n4 (hidden)" in await calc.last(click("OK"), SNAPSHOT)


async def test_the_chart_wizards_pictures_and_steps_can_be_named(calc):
    await calc(action("write_cells", rows=[["Month", "Sold"], ["Jan", 2], ["Feb", 3]]), click("cells A1:B3"))
    await calc(click("Insert > Chart"), click("Line"), click("Lines Only"), click("Chart Elements"))
    await calc(action("fill", fields={"Title": "Sold so far"}), click("Finish"), key("Escape", repeat=2))
    await calc(action("save_as", file="chart.xlsx"))
    chart = zipfile.ZipFile(calc.files / "chart.xlsx").read("xl/charts/chart1.xml").decode()
    assert all(part in chart for part in ("lineChart", "Sold so far", '<c:symbol val="none"'))
