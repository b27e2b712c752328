import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl

from runner.sandbox.image import image_tag
from tests.support.agent import desktop, finish
from tests.support.driving import action, opened
from tests.support.vendor import Vendor


def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    root = Path(__file__).parent.parent
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, root], check=True, capture_output=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    (tmp_path / "sales.csv").write_text("n\n20\n22\n")
    total = action("write_cells", start="A4", rows=[["=SUM(A2:A3)"]])
    with Vendor([[desktop(opened("sales.csv"), total, action("save_as", file="report.xlsx"))], [finish()]]) as vendor:

        def python(*arguments):
            env = os.environ | vendor.env | {"PYTHONPATH": str(tmp_path / "site")}
            return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=env, text=True, input="")

        found = python("-c", "import runner.sandbox.image as image; print(image.__file__, image.image_tag())").split()
        assert Path(found[0]).is_relative_to(tmp_path)
        assert found[1] == image_tag()
        flags = ["-i", "sales.csv", "-o", "out", "--expect", "report.xlsx", "--network", "none", "--json"]
        assert json.loads(python("-m", "runner.cli", "run", "Add a total", *flags))["status"] == "succeeded"
    assert openpyxl.load_workbook(tmp_path / "out/report.xlsx", data_only=True).active["A4"].value == 42
