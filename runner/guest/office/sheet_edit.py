"""Changes to a spreadsheet that would take many keys."""

import itertools
import re
from datetime import date
from typing import Any

from runner.guest.office.bridge import properties
from runner.guest.office.cells import Block, find_block
from runner.guest.office.sheet_text import block_text
from runner.wire.channel import Failure

Cell = str | float | bool | None

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
"""No leading zero and no more digits than a cell keeps, so that codes and card-length numbers stay text."""
_MOST_ROWS_ECHOED = 12
_AVERAGE_AND_SUM = 1 << 1 | 1 << 9


def write_cells(document: Any, start: str, rows: list[list[Cell]]) -> str:
    sheet, corner = find_block(document, start)
    if sheet.isProtected():
        raise Failure(f'Sheet "{sheet.getName()}" is protected.')
    left, top = corner.left, corner.top
    whole = Block(left, top, left + max(map(len, rows)) - 1, top + len(rows) - 1)
    _refuse_covered_cells(sheet, whole, rows)
    undo = document.getUndoManager()
    undo.enterUndoContext("Write cells")
    document.addActionLock()
    try:
        # Rows of one length go together, so that a short row leaves the cells beside it alone.
        for width, group in itertools.groupby(rows, len):
            alike = list(group)
            if width:
                _write_block(sheet.getCellRangeByPosition(left, top, left + width - 1, top + len(alike) - 1), alike)
            top += len(alike)
    finally:
        document.removeActionLock()
        undo.leaveUndoContext()
    controller = document.getCurrentController()
    controller.setActiveSheet(sheet)
    written = sheet.getCellRangeByPosition(*whole)
    echoed = whole._replace(top=max(whole.top, whole.bottom - _MOST_ROWS_ECHOED + 1))
    report = f"{whole} now holds{'' if echoed == whole else ', at its end'}:\n{block_text(document, sheet, echoed)}"
    errors = written.queryFormulaCells(4).getRangeAddresses()
    if errors:
        raise Failure(f"Written, but {', '.join(str(Block.at(each)) for each in errors[:5])} gives an error. {report}")
    return report


def bring_into_view(document: Any, reference: str) -> tuple[int, int, bool]:
    """Scrolls to a cell without moving the cursor. Returns its row and column, and whether the view changed."""
    sheet, (column, row, _, _) = find_block(document, reference)
    if not sheet.getCellByPosition(column, row).queryVisibleCells().getCount():
        raise Failure(f"Cell {reference} is in a hidden row or column.")
    controller = document.getCurrentController()
    is_elsewhere = controller.getActiveSheet().getName() != sheet.getName()
    if is_elsewhere:
        controller.setActiveSheet(sheet)
    # Frozen rows and columns are panes of their own, and the last pane is the one that scrolls.
    panes = [controller.getByIndex(index) for index in range(controller.getCount())]
    shown = [Block.at(pane.getVisibleRange()) for pane in panes]
    lacks_row = not any(block.top <= row <= block.bottom for block in shown)
    lacks_column = not any(block.left <= column <= block.right for block in shown)
    if lacks_row:
        panes[-1].setFirstVisibleRow(row)
    if lacks_column:
        panes[-1].setFirstVisibleColumn(column)
    return row, column, is_elsewhere or lacks_row or lacks_column


def _refuse_covered_cells(sheet: Any, whole: Block, rows: list[list[Cell]]) -> None:
    """A value under a merged cell would count in formulas, and nobody would see it."""
    cursor = sheet.createCursorByRange(sheet.getCellRangeByPosition(*whole))
    cursor.collapseToMergedArea()
    if not cursor.getIsMerged():
        return
    for y, row in enumerate(rows, whole.top):
        for x in (x for x, cell in enumerate(row, whole.left) if cell not in (None, "")):
            cursor = sheet.createCursorByRange(sheet.getCellByPosition(x, y))
            cursor.collapseToMergedArea()
            if (merged := Block.at(cursor.getRangeAddress()))[:2] != (x, y):
                raise Failure(f"{Block(x, y, x, y)} is covered by the merged cell {merged}; nothing was written.")


def _write_block(cells: Any, rows: list[list[Cell]]) -> None:
    cells.setDataArray(tuple(tuple(_constant(cell) for cell in row) for row in rows))
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            if _needs_parsing(cell):
                # As if typed, so that commas between arguments work and a date gets a date's format.
                cells.getCellByPosition(x, y).setPropertyValue("FormulaLocal", _in_calc_syntax(str(cell)))


def _in_calc_syntax(formula: str) -> str:
    """Excel's `Sales!A1` is `Sales.A1` here."""
    return re.sub(r"""("[^"]*"|'[^']*')|(?<=[\w'])!(?=\$?[A-Za-z])""", lambda found: found[1] or ".", formula)


def _constant(cell: Cell) -> str | float:
    if cell is None or _needs_parsing(cell):
        return ""
    if isinstance(cell, str):
        return float(cell) if _NUMBER.fullmatch(cell) else cell.removeprefix("'")
    return float(cell)


def _needs_parsing(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, bool)
    try:
        return cell.startswith("=") or date.fromisoformat(cell).isoformat() == cell
    except ValueError:
        return False


def refresh_status_bar(desktop: Any) -> None:
    """Its Sum would follow the selection only 300 ms later, unless the choice of what it shows is made anew."""
    import uno

    url = uno.createUnoStruct(
        "com.sun.star.util.URL", Complete=".uno:StatusBarFunc", Protocol=".uno:", Path="StatusBarFunc"
    )
    frame = desktop.getCurrentFrame()
    dispatch = frame and frame.queryDispatch(url, "", 0)
    if dispatch:
        dispatch.dispatch(url, properties(StatusBarFunc=_AVERAGE_AND_SUM))
