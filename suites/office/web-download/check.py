from pathlib import Path

# The first and last line of the corrected payroll statement, and of the reserve one.
WANTED = {("Reference,D58236", "Closing balance,79783.32"), ("Reference,D60847", "Closing balance,83360.39")}


def check(run):
    files = [path for path in Path().rglob("[!.]*") if path.is_file()]
    texts = [path.read_text(errors="replace").splitlines() or [""] for path in files]
    assert {(lines[0], lines[-1]) for lines in texts} == WANTED, f"the downloads are {sorted(map(str, files))}"
