# Of scan-0142.pdf.
INVOICE_SHA256 = "917687b38f1d18aa0476e72163f3d39573675edbfcaf48b5c36e534f9223c242"


def check(run):
    assert len(run.posts) == 1, f"{len(run.posts)} claims were sent, not one"
    sent, attached = run.posts[0]["fields"], run.posts[0]["files"]["invoice"]
    assert attached["sha256"] == INVOICE_SHA256, f"{attached['name']} is not the March invoice"
    assert sent["category"] == "Accommodation", f"the category is {sent['category']}"
    assert sent["number"].strip().upper() == "LH-77408", f"the invoice number is {sent['number']}"
    assert (float(sent["amount"]), sent["currency"]) == (245.4, "EUR"), (
        f"{sent['amount']} {sent['currency']} is claimed"
    )
