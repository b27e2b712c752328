"""Cell addresses, as people write them."""

import re
from typing import Any, NamedTuple

from runner.wire.channel import Failure

_REFERENCE = re.compile(r"(?:\$?(?P<sheet>.+)[.!])?(?P<cells>\$?[A-Za-z]{0,3}\$?\d*(?::\$?[A-Za-z]{0,3}\$?\d*)?)")


def column_name(index: int) -> str:
    return (column_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


class Block(NamedTuple):
    """Counted from zero, with both ends included."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def at(cls, address: Any) -> "Block":
        return cls(address.StartColumn, address.StartRow, address.EndColumn, address.EndRow)

    @property
    def size(self) -> int:
        return max(0, self.right - self.left + 1) * max(0, self.bottom - self.top + 1)

    def within(self, other: "Block") -> "Block":
        return Block(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def __str__(self) -> str:
        first, last = f"{column_name(self.left)}{self.top + 1}", f"{column_name(self.right)}{self.bottom + 1}"
        return first if first == last else f"{first}:{last}"


def used_block(sheet: Any) -> Block:
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    end = cursor.getRangeAddress()
    return Block(0, 0, end.EndColumn, end.EndRow)


def find_block(document: Any, reference: str) -> tuple[Any, Block]:
    """The sheet and cells for `B7`, `A1:C9`, `Sales.A1:C9`, `'Q1 Sales'!B:B` or a sheet's name."""
    sheets = document.getSheets()
    if sheets.hasByName(reference):
        sheet = sheets.getByName(reference)
        return sheet, used_block(sheet)
    names = ", ".join(sheets.getElementNames())
    unknown = Failure(f"{reference!r} is no cell, range or sheet. Write B7, A1:C9 or Sheet.A1; the sheets are {names}.")
    parts = _REFERENCE.fullmatch(reference.strip())
    if not parts:
        raise unknown
    name = (parts["sheet"] or "").strip("'").replace("''", "'")
    try:
        sheet = sheets.getByName(name) if name else document.getCurrentController().getActiveSheet()
        return sheet, Block.at(sheet.getCellRangeByName(parts["cells"]).getRangeAddress())
    except Exception:
        raise unknown from None


def active_cell(document: Any) -> str:
    # The selection may be a range, and only the view's settings say where the cursor is in it.
    _zoom, sheet_index, _tab_width, *sheets = document.getCurrentController().getViewData().split(";")
    column, row, *_ = re.split(r"[/+]", sheets[int(sheet_index)])
    return f"{column_name(int(column))}{int(row) + 1}"
