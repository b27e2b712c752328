def check(run):
    assert run.answer, "there is no report"
    failures = [(failure["step"], failure["shown"]) for failure in run.answer["failures"]]
    assert failures == [(4, 34.2)], f"the report lists {failures}"
