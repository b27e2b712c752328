import re


def check(run):
    assert run.answer, "there is no answer"
    assert run.answer["fee"] == 145, f"the fee is given as {run.answer['fee']}"
    forms = re.findall(r"([A-Z]+)\W?(\d+)", run.answer["form"].upper())
    assert forms == [("PL", "14")], f"the form is given as {run.answer['form']}"
