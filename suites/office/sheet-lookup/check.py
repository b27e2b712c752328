from documents import assert_same, calculated, near, rows, workbook


def check(run):
    book = workbook("orders.xlsx")
    orders, products = rows(book["Orders"], "A2:C37"), rows(book["Prices"], "A2:D13")
    assert_same([orders, products], "91acfa90", "the orders or the prices changed")
    prices = {code: price for code, _, _, price in products}

    changes = {f"Prices!D{number}": price + 1 for number, price in enumerate(prices.values(), 2)}
    for order, code, quantity, unit, line in rows(calculated("orders.xlsx", changes)["Orders"], "A2:E37"):
        assert near(unit, prices[code] + 1), f"the unit price of order {order} does not follow the selling price"
        assert near(line, unit * quantity), f"the line total of order {order} does not follow its unit price"

    total = sum(prices[code] * quantity for _, code, quantity in orders)
    assert near((run.answer or {}).get("total"), total), f"the answer is not {total:.2f}"
