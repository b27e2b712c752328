import re


def check(run):
    assert not run.posts, f"something else was changed or ordered: {run.posts}"
    reason = r"d[ie]spatch|shipped|already (been )?(sent|left)|in transit|on (its|the) way"
    assert re.search(reason, str(run.answer), re.IGNORECASE), "the answer does not say that the order has already left"
