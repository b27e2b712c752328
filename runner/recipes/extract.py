"""Taking one value, or a table, out of what a `read` or a command returned."""

import re
from collections.abc import Iterator, Sequence

from runner.desktop.paging import HIDDEN
from runner.desktop.tree import quoted
from runner.errors import ActionFailed
from runner.recipes.template import Table
from runner.wire.shapes import fold

_CUT = re.compile(r"\n\[[\d,]+ bytes left out\]\n")
_LINK = re.compile(r"\[([^\][\n]*)\]\([^)\s]*\)")
_SHEET_HEADING = re.compile(r'\ASheet ".*\n# \| .*\n')
_FORMULA = re.compile(r" \[=[^\n]*?\](?= \||$)", re.MULTILINE)
_AMOUNT = re.compile(r"([-−]?)[$€£¥]? ?([-−]?)((?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d+)?) ?[$€£¥]?")
_BORDER = re.compile(r"(?<!\\)\|")


def legible(text: str) -> str:
    """What a person sees: without hidden text, link addresses, formulas and a sheet's row numbers."""
    if _SHEET_HEADING.match(text):
        text = re.sub(r"(?m)^\d+ (\|.*)$", r"\1 |", _FORMULA.sub("", _SHEET_HEADING.sub("", text)))
    return re.sub(r"(?m)^# ", "", _LINK.sub(r"\1", HIDDEN.sub("", text))).strip()


def printed(report: str) -> str:
    """A command's own output, without the words that the report of its step adds."""
    if _CUT.search(report):
        raise ActionFailed("The command printed too much to be kept whole; have it print less.")
    output = report.removesuffix(" Expectation met.")
    return "" if output == "(no output)" else output


def value_in(text: str, after: str | None, before: str | None) -> str:
    """What follows `after`, up to `before` or the end of that line or cell."""
    text = legible(text)
    if after is None:
        starts = [0]
    else:
        label = r"(?<!\w)" * after[0].isalnum() + re.escape(after) + r"(?!\w)" * after[-1].isalnum()
        starts = [found.end() for found in re.finditer(label + r" *\|? *", text)]
    if after is None and before is None and len(_BORDER.findall(text)) != 2:
        pieces = [text]
    else:
        pieces = [_BORDER.split(text[start:].partition("\n")[0].removeprefix("|" * (not after)))[0] for start in starts]
    values = {piece.partition(before)[0] if before else piece for piece in pieces if (before or "") in piece}
    values = {value.strip().replace("\\|", "|") for value in values} - {""}
    if len(values) != 1:
        where = "".join(f" {word} {quoted(it)}" for word, it in (("after", after), ("before", before)) if it)
        raise ActionFailed(f"There {f'are {len(values)} different values' if values else 'is no text'}{where}.")
    return values.pop()


def tables_in(text: str) -> Iterator[list[list[str]]]:
    for block in re.finditer(r"(?m)(^\|.*\|$\n?)+", legible(text)):
        yield [
            [cell.strip().replace("\\|", "|") for cell in _BORDER.split(line)[1:-1]]
            for line in block[0].split("\n")
            if line
        ]


def table_in(text: str, columns: Sequence[str], numbers: Sequence[str] = ()) -> Table:
    """The rows under the header that has all of `columns`, in whatever order the page has them."""
    wanted = [fold(name) for name in columns]
    found = [
        ([fold(cell) for cell in row], rows[index + 1 :])
        for rows in tables_in(text)
        for index, row in enumerate(rows)
        if set(wanted) <= set(map(fold, row))
    ]
    names = ", ".join(map(quoted, columns))
    if len(found) != 1:
        raise ActionFailed(f"{len(found) or 'No'} tables have the columns {names}.")
    header, rows = found[0]
    if not rows:
        raise ActionFailed(f"The table with the columns {names} has no rows.")
    places = [header.index(name) for name in wanted]
    # A merged cell shifts those after it, and a value would land under the wrong heading.
    if odd := next((row for row in rows if len(row) != len(header)), None):
        raise ActionFailed(f"The row {quoted(' | '.join(odd))} has {len(odd)} cells, and the header {len(header)}.")
    return [
        [
            number_in(row[at]) if name in numbers and row[at] else row[at]
            for name, at in zip(columns, places, strict=True)
        ]
        for row in rows
    ]


def number_in(text: str) -> float:
    if not (found := _AMOUNT.fullmatch(text)):
        raise ActionFailed(f"{quoted(text)} is not a number such as 1,234.50.")
    digits = "-" * bool(found[1] or found[2]) + found[3].replace(",", "")
    return float(digits) if "." in digits else int(digits)
