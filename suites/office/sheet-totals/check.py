from documents import assert_same, calculated, near, rows, squeeze, workbook


def check(run):
    sheet = workbook("expenses.xlsx")["Expenses"]
    assert_same(rows(sheet, "A1:E9"), "43977df1", "the departments' figures changed")
    assert squeeze(sheet["F1"].value).lower() == "total", "there is no Total column after March"
    label = sheet["A10"] if sheet["A10"].value else sheet["B10"]
    assert squeeze(label.value).lower() == "total", "there is no Total row under the last department"
    assert all(cell.font.b for cell in (label, *sheet["C10:F10"][0])), "the total row is not bold"
    assert not any(cell.font.b for row in sheet["A2:E9"] for cell in row), "a department's row became bold"

    changes = {f"Expenses!{cell.coordinate}": cell.value + 100 for row in sheet["C2:E9"] for cell in row}
    *departments, totals = rows(calculated("expenses.xlsx", changes)["Expenses"], "B2:F10")
    assert not isinstance(totals[0], int | float), "the cost centres are added up"
    for number, (_, *months, total) in enumerate(departments, 2):
        assert near(total, sum(months)), f"F{number} is not a formula for its row's three months"
    for index, column in enumerate("CDEF", 1):
        wanted = sum(row[index] for row in departments)
        assert near(totals[index], wanted), f"{column}10 is not a formula for its whole column"
