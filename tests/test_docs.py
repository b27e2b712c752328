import re
import subprocess
import sys
from pathlib import Path

import openpyxl

from runner.desktop.actions import KINDS, names_of
from runner.settings import Settings
from tests.support.reference import reference

ROOT = Path(__file__).parent.parent


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_command_reference_is_current():
    assert read("docs/cli.md") == reference(), "run scripts/reference"


def test_every_action_and_setting_is_in_the_manual():
    assert [name for kind in KINDS for name in names_of(kind) if f"`{name}`" not in read("docs/driving.md")] == []
    manual = read("docs/tasks.md") + read("docs/security.md")
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual] == []


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", ROOT / "examples/README.md", *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_python_example_runs(tmp_path):
    example = re.search(r"```python\n(.*?)```", read("docs/driving.md"), re.DOTALL)[1]
    subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=True, capture_output=True)
    assert openpyxl.load_workbook(tmp_path / "out/sum.xlsx", data_only=True).active["C1"].value == 42
