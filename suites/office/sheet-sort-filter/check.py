from documents import assert_same, rows, workbook


def check(run):
    sheet = workbook("invoices.xlsx")["Invoices"]
    assert_same(sorted(rows(sheet), key=str), "0c2441eb", "invoices were lost, changed or mixed up")
    listed = enumerate(rows(sheet, "A1:E61"), 1)
    shown = [row for number, row in listed if not sheet.row_dimensions[number].hidden]
    assert shown[0][0] == "Invoice", "the header is not on top"
    overdue = [row for row in rows(sheet) if row[4] == "Overdue"]
    assert shown[1:] == overdue, "the rows that show are not just the overdue ones"
    assert overdue == sorted(overdue, key=lambda row: -row[3]), "the largest amounts do not come first"
