import re

from documents import assert_same, rows, workbook

PEOPLE = 32


def check(run):
    sheet = workbook("signups.xlsx")["Signups"]
    found = len(rows(sheet)) - 1
    assert found == PEOPLE, f"there are {found} signups, not {PEOPLE}"
    kept = rows(sheet, f"A1:D{PEOPLE + 1}")
    assert_same(kept, "0568d11e", "the rows are not each address's earliest, in order and unchanged")
    for (fee,) in sheet[f"D2:D{PEOPLE + 1}"]:
        assert re.search(r"\.00(?![0#%])", fee.number_format), f"{fee.coordinate} does not show two decimal places"
        assert not sheet.row_dimensions[fee.row].hidden, f"row {fee.row} is hidden"
