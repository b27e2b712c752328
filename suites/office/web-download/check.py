from pathlib import Path


def check(run):
    files = [path for path in Path().rglob("[!.]*") if path.is_file()]
    assert files, "nothing was downloaded"
    for path in files:
        text = path.read_text(errors="replace")
        assert text.startswith("Reference,D58236\n"), f"{path} is not the corrected payroll statement as CSV"
        assert "Closing balance,79783.32" in text, f"{path} is incomplete"
