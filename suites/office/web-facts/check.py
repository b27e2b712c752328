import re


def check(run):
    assert run.answer, "there is no answer"
    name, extension, address = (run.answer[key].lower() for key in ("name", "extension", "address"))
    assert "noor haldane" in name, f"the person is given as {name}"
    assert re.findall(r"\d+", extension) == ["4486"], f"the extension is given as {extension}"
    assert "27 tanner yard" in address, f"the address is given as {address}"
