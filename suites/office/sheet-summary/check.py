from collections import Counter

from documents import assert_same, calculated, charts, near, referred, rows, workbook


def assert_totals(pairs, totals, fault):
    assert sorted(str(name) for name, _ in pairs) == sorted(totals), f"{fault} does not have each category once"
    for name, value in pairs:
        assert near(value, totals[name]), f"{fault} does not follow all the amounts for {name}"


def check(run):
    book = workbook("spending.xlsx")
    spending = rows(book["Spending"], "A1:D49")
    assert_same(spending, "43b38c83", "the spending changed")
    assert "Summary" in book, "there is no Summary sheet"

    changes, totals = {}, Counter()
    for number, (_, _, category, amount) in enumerate(spending[1:], 2):
        changes[f"Spending!D{number}"] = amount + 10
        totals[category] += amount + 10
    values = calculated("spending.xlsx", changes)
    assert_totals([row for row in rows(values["Summary"], "A1:B50") if row[0] in totals], totals, "the summary")

    found = charts("spending.xlsx")
    assert [chart.sheet for chart in found] == ["Summary"], "there should be one chart, on the Summary sheet"
    assert found[0].kinds in ({"pie"}, {"pie3D"}), "it is not a pie chart"
    assert len(found[0].series) == 1, "the chart should have one series"
    series = found[0].series[0]
    slices = zip(referred(values, series["cat"]), referred(values, series["val"]), strict=False)
    assert_totals([pair for pair in slices if any(pair)], totals, "the chart")
