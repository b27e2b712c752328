def check(run):
    assert run.answer, "there is no report"
    failures = [(failure["case"].strip().upper(), failure["shown"]) for failure in run.answer["failures"]]
    assert failures == [("T3", 25.55)], f"the report lists {failures}"
