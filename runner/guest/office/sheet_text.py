"""A spreadsheet as text: each cell as it is shown, with its formula."""

from collections.abc import Iterator
from typing import Any

from runner.guest.office.cells import Block, active_cell, column_name, find_block, used_block
from runner.wire.channel import Failure

MAX_CELLS = 2_000_000
_FORMULAS = 16
_ROWS_AT_ONCE = 5000


def workbook_text(document: Any, most_rows: int | None = None) -> str:
    """Every sheet. With `most_rows`, a longer one shows its start and its end, where totals are."""
    parts = []
    for name in document.getSheets().getElementNames():
        sheet, block = find_block(document, name)
        shown = [block]
        if most_rows and block.bottom >= most_rows:
            half = most_rows // 2
            shown = [block._replace(bottom=half - 1), block._replace(top=block.bottom - half + 1)]
        parts += [_heading(sheet), "\n…\n".join(block_text(document, sheet, each) for each in shown)]
    return "\n".join(parts)


def range_text(document: Any, reference: str) -> str:
    sheet, block = find_block(document, reference)
    return f"{_heading(sheet)}\n{block_text(document, sheet, block.within(used_block(sheet)))}"


def view_text(document: Any) -> str:
    controller = document.getCurrentController()
    sheet = controller.getActiveSheet()
    visible = Block.at(controller.getVisibleRange()).within(used_block(sheet))
    return f"{_heading(sheet)}; the cursor is in {active_cell(document)}\n{block_text(document, sheet, visible)}"


def values_from(document: Any, reference: str, width: int, height: int) -> list[tuple[str, ...]]:
    sheet, (left, top, _, _) = find_block(document, reference)
    return shown_values(document, sheet, Block(left, top, left + width - 1, top + height - 1))


def shown_values(document: Any, sheet: Any, block: Block) -> list[tuple[str, ...]]:
    """Row by row. A chart's data source is the one interface that formats a whole range in one call."""
    provider = document.createInstance("com.sun.star.chart2.data.DataProvider")
    provider.IncludeHiddenCells = True
    sequence = provider.createDataSequenceByRangeRepresentation(sheet.getCellRangeByPosition(*block).AbsoluteName)
    by_column, height = sequence.getTextualData(), block.bottom - block.top + 1
    return [by_column[row::height] for row in range(height)]


def block_text(document: Any, sheet: Any, block: Block) -> str:
    if block.size > MAX_CELLS:
        raise Failure(f"{block} has more than {MAX_CELLS:,} cells; read it a `range` at a time.")
    if not block.size:
        return "(empty)"
    rows, columns = _visible(sheet, block)
    lines = []
    for top in range(block.top, block.bottom + 1, _ROWS_AT_ONCE):
        piece = block._replace(top=top, bottom=min(block.bottom, top + _ROWS_AT_ONCE - 1))
        for number, cells in enumerate(_rows(document, sheet, piece), top):
            if any(cells):
                lines.append(" | ".join([_marked(str(number + 1), number in rows), *cells]).rstrip(" |"))
    header = [_marked(column_name(index), index in columns) for index in range(block.left, block.right + 1)]
    return "\n".join([" | ".join(["#", *header]), *lines]) if lines else "(empty)"


def _rows(document: Any, sheet: Any, block: Block) -> Iterator[list[str]]:
    cells = sheet.getCellRangeByPosition(*block)
    with_formulas = [Block.at(each) for each in cells.queryContentCells(_FORMULAS).getRangeAddresses()]
    sources = cells.getFormulaArray() if with_formulas else ()
    rows = [
        [text.replace("\n", "\\n").replace("|", "\\|") for text in row] for row in shown_values(document, sheet, block)
    ]
    for formulas in with_formulas:
        for row in range(formulas.top - block.top, formulas.bottom - block.top + 1):
            for column in range(formulas.left - block.left, formulas.right - block.left + 1):
                rows[row][column] += f" [{sources[row][column]}]"
    yield from rows


def _visible(sheet: Any, block: Block) -> tuple[set[int], set[int]]:
    rows: set[int] = set()
    columns: set[int] = set()
    for part in map(Block.at, sheet.getCellRangeByPosition(*block).queryVisibleCells().getRangeAddresses()):
        rows.update(range(part.top, part.bottom + 1))
        columns.update(range(part.left, part.right + 1))
    return rows, columns


def _marked(name: str, is_visible: bool) -> str:
    return name if is_visible else f"{name} (hidden)"


def _heading(sheet: Any) -> str:
    charts = [
        "chart of " + ", ".join(str(Block.at(address)) for address in chart.getRanges()) for chart in sheet.getCharts()
    ]
    return "; ".join([_marked(f'Sheet "{sheet.getName()}"', sheet.IsVisible), f"used {used_block(sheet)}", *charts])
