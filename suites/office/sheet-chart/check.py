from documents import assert_same, charts, referred, rows, workbook


def check(run):
    book = workbook("tickets.xlsx")
    assert_same(rows(book["Tickets"], "A1:D14"), "b795e2b9", "the figures changed")
    found = charts("tickets.xlsx")
    assert [chart.sheet for chart in found] == ["Tickets"], "there should be one chart, on the Tickets sheet"
    chart = found[0]
    assert chart.kinds in ({"line"}, {"line3D"}), "it is not a line chart"
    assert chart.title == "Tickets sold by channel", f"its title is {chart.title!r}"
    months, *channels = map(list, zip(*rows(book["Tickets"], "A2:C13"), strict=True))
    lines = [referred(book, series["val"]) for series in chart.series]
    assert lines in (channels, channels[::-1]), "its lines are not the two channels' twelve months"
    assert referred(book, chart.series[0]["cat"]) == months, "its axis does not show the months"
