"""How to open a CSV file without a dialog, and without losing anything that it holds."""

import csv
import re
from pathlib import Path

_SAMPLE_BYTES = 4 * 2**20
_CODE = re.compile(r"0\d+|\+\d+|\d{16,}")
"""As a number it would lose a leading zero, a plus or its last digits."""
_DECIMAL_COMMA = re.compile(r"-?\d{1,3}(\.?\d{3})*,(\d{1,2}|\d{4,})")
_AS_TEXT, _UTF8, _ENGLISH, _GERMAN = 2, 76, 1033, 1031
# A quote that is never closed makes one field of all the rest.
csv.field_size_limit(_SAMPLE_BYTES)


def import_filter(file: Path) -> str:
    with file.open("rb") as stream:
        sample = stream.read(_SAMPLE_BYTES).replace(b"\0", b"").decode(errors="replace")
    # Only the ASCII marks and digits are looked at here.
    lines = sample.splitlines()
    separator = max("\t;,|", key=lambda mark: _regularity(lines[:50], mark))
    cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in enumerate(row, 1)]
    codes = sorted({column for column, text in cells if _CODE.fullmatch(text.lstrip("\ufeff\ufffd"))})
    has_decimal_commas = any(_DECIMAL_COMMA.fullmatch(text) for _, text in cells)
    options = {
        "separator": ord(separator),
        "quote": ord('"'),
        # LibreOffice judges by the first lines alone, and would take most UTF-8 for Latin-1.
        "encoding": "DETECT" if "\ufffd" in sample[:-1] else _UTF8,
        "first line": 1,
        "column formats": "/".join(f"{column}/{_AS_TEXT}" for column in codes),
        "language": _GERMAN if has_decimal_commas else _ENGLISH,
        "quoted fields are text": "false",
        "detect special numbers": "false",
        "save as shown": "true",
        "save formulas": "false",
        "trim spaces": "false",
        "sheet to save": 0,
        "evaluate formulas": "false",
    }
    return "--infilter=Text - txt - csv (StarCalc):" + ",".join(map(str, options.values()))


def _regularity(lines: list[str], separator: str) -> tuple[int, bool]:
    """How many rows share the commonest width above one. A tie, as in a file of one column, goes to the comma."""
    widths = [len(row) for row in csv.reader(lines, delimiter=separator) if len(row) > 1]
    return max(map(widths.count, widths), default=0), separator == "," and not widths
