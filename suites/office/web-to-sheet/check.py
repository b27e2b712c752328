from documents import calculated, near, squeeze, workbook

OVERDUE = [
    ("INV-3103", "Gorse Hotels", 1240.5),
    ("INV-3106", "Birch Dental", 386),
    ("INV-3110", "Gorse Hotels", 2075.25),
    ("INV-3114", "Elm Studios", 912.4),
    ("INV-3117", "Gorse Hotels", 158.75),
]
HEADINGS = ("invoice", "customer", "amount")


def check(run):
    sheet = workbook("overdue.xlsx").worksheets[0]
    cells = {squeeze(cell.value).lower(): cell for row in sheet for cell in row}
    assert all(heading in cells for heading in HEADINGS), "a column heading is missing"
    columns, top = [cells[heading].column for heading in HEADINGS], cells["invoice"].row + 1
    lines = [[sheet.cell(row, column) for column in columns] for row in range(top, sheet.max_row + 1)]
    listed = [line for line in lines if squeeze(line[0].value).startswith("INV-")]
    found = sorted((squeeze(number.value), squeeze(name.value), amount.value) for number, name, amount in listed)
    assert found == OVERDUE, f"the rows are {found}"

    raised = {f"{sheet.title}!{amount.coordinate}": amount.value + 100 for *_, amount in listed}
    values = calculated("overdue.xlsx", raised).worksheets[0]
    below = [values[amount.coordinate].value for *_, amount in lines if amount.row > listed[-1][2].row]
    assert any(near(value, sum(raised.values())) for value in below), "no total under the amounts follows them all"
