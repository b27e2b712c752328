"""The cells of an xlsx file, as the text that a person would read in them."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from runner.errors import BadInput
from runner.queue.table import MAX_BYTES, Line, Unusable

_MOST_UNPACKED_BYTES = 4 * MAX_BYTES
_PADDED = re.compile(r"0[0 ()./-]*0")
"""A format for codes, such as 00000 or 000-0000."""


def read_sheets(path: Path, wanted: str | None) -> list[tuple[str, list[Line]]]:
    """The visible sheets, or the one that is wanted."""
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise BadInput(f"{path} unpacks to over {_MOST_UNPACKED_BYTES // 10**6} MB; split it.")
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(path, read_only=True, data_only=True)) as values,
            closing(load_workbook(path, read_only=True)) as formulas,
        ):
            if wanted and wanted not in values.sheetnames:
                raise BadInput(f"{path} has no sheet {wanted!r}; it has: {', '.join(values.sheetnames)}.")
            names = [wanted] if wanted else [it.title for it in values.worksheets if it.sheet_state == "visible"]
            return [(name, list(_lines(values[name], formulas[name]))) for name in names]
    except BadInput:
        raise
    except Exception as error:
        # openpyxl lets through whatever its zip and XML readers raise.
        raise BadInput(f"{path} is damaged, locked with a password or no xlsx file ({error}).") from error


def _lines(values: Any, formulas: Any) -> Iterator[Line]:
    # Some programs state a wrong size, which would cut rows off.
    values.reset_dimensions()
    formulas.reset_dimensions()
    rows = [[_shown(cell) for cell in cells] for cells in values.iter_rows()]
    if any(None in cells for cells in rows):
        for cells, written in zip(rows, formulas.iter_rows(), strict=True):
            for at, cell in enumerate(written):
                if cells[at] is None and cell.data_type == "f":
                    cells[at] = Unusable("is a formula that was never worked out; open the file and save it")
    width = max(map(len, rows), default=0)
    for number, cells in enumerate(rows, 1):
        yield number, [cell or "" for cell in cells] + [""] * (width - len(cells))


def _shown(cell: Any) -> str | None:
    value = cell.value
    if value is None:
        return "" if cell.data_type == "str" else None
    if cell.data_type == "e":
        return Unusable(f"holds the error {value}")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return _number(value, cell.number_format.replace("\\", "")) if isinstance(value, int | float) else str(value)


def _number(value: float, pattern: str) -> str:
    # A spreadsheet keeps 15 digits; the rest is the noise of binary fractions.
    exact = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    if pattern.endswith("%"):
        return f"{(exact * 100).normalize():f}%"
    if decimals := re.fullmatch(r"[#,]*0\.(0+)", pattern):
        return f"{exact:.{len(decimals[1])}f}" if exact == round(exact, len(decimals[1])) else f"{exact:f}"
    if _PADDED.fullmatch(pattern) and exact == int(exact) and 0 <= exact < 10 ** pattern.count("0"):
        digits = iter(str(int(exact)).zfill(pattern.count("0")))
        return "".join(next(digits) if mark == "0" else mark for mark in pattern)
    return f"{exact:f}"
