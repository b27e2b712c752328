"""A batch file, in any of its formats, as named columns of text."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from runner.errors import BadInput
from runner.settings import read_toml, suggestion
from runner.wire.nesting import TooDeep, parse_shallow

TASK = "task"
MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
_MOST_CELLS = 10_000_000
_MOST_TITLE_ROWS = 30
_MOST_PROBLEMS_SHOWN = 10
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_OTHER_SPREADSHEETS = (".xls", ".ods", ".numbers", ".xlsb")
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|totale|合計):?")
_UNIT = re.compile(r"[-–—]+|\(.*\)|\[.*\]")

Line = tuple[int, list[str]]
"""A row's number in its file, and its cells."""


class Unusable(str):
    """Stands for a cell that has no value, and says why. That matters only in a column that is used."""


@dataclass(frozen=True)
class Table:
    columns: list[str]
    lines: list[Line]


def column_key(name: str) -> str:
    """The same for `First name`, `first_name` and `FirstName`."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name)).casefold()


def read_table(path: Path, needed: Collection[str], sheet: str | None = None) -> Table:
    """The header is the row near the top that names every column in `needed`, of which there is at least one."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise BadInput(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path} is over {MAX_BYTES // 10**6} MB; split it into several batches.")
    if suffix in _OTHER_SPREADSHEETS:
        raise BadInput(f"{path} is of a kind that a batch cannot read; save it as .xlsx or .csv.")
    if suffix in (".xlsx", ".xlsm"):
        from runner.queue.workbook import read_sheets

        sheets = {name: _filled(path, lines) for name, lines in read_sheets(path, sheet)}
        fitting = [name for name, lines in sheets.items() if _header_in(lines, needed) is not None]
        if len(fitting) > 1:
            raise BadInput(f"In {path}, the sheets {', '.join(fitting)} all fit; choose one with --sheet.")
        lines = sheets[fitting[0]] if fitting else next(filter(None, sheets.values()), [])
    elif suffix == ".toml":
        lines = _as_lines(path, enumerate(_only_list(path, read_toml(path, MAX_BYTES)), 1))
    elif suffix in (".jsonl", ".ndjson"):
        lines = _as_lines(path, ((n, _json(path, n, line)) for n, line in _numbered(_text(path))))
    elif suffix == ".json":
        lines = _as_lines(path, enumerate(_only_list(path, _json(path, 1, _text(path))), 1))
    elif suffix not in (".csv", ".tsv") and set(needed) == {TASK}:
        lines = _as_lines(path, _numbered(_text(path)))
    else:
        lines = _delimited(path, _text(path), needed)
    return _under_header(path, lines, needed)


def refuse(path: Path, problems: Sequence[tuple[int, str]]) -> None:
    if problems:
        shown = [f"  row {number}: {problem}" for number, problem in problems[:_MOST_PROBLEMS_SHOWN]]
        more = [f"  and {len(problems) - len(shown):,} more"] * (len(problems) > len(shown))
        raise BadInput("\n".join([f"Nothing was started, as {path} needs correcting:", *shown, *more]))


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise BadInput(f'{path} is not UTF-8 text; save it as UTF-8 (in Excel, "CSV UTF-8").') from error


def _numbered(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(io.StringIO(text), 1) if line.strip())


def _json(path: Path, first_line: int, text: str) -> Any:
    try:
        # As written: 1.10 is not 1.1 to someone who has to type it.
        return parse_shallow(text.rstrip(), parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        raise BadInput(f"Line {first_line + error.lineno - 1} of {path} is not valid JSON: {error.msg}.") from error
    except TooDeep as error:
        raise BadInput(f"{path} cannot be used: {error}.") from error


def _only_list(path: Path, document: Any) -> list[Any]:
    if isinstance(document, dict) and len(document) == 1:
        (document,) = document.values()
    if not isinstance(document, list):
        raise BadInput(f"{path} should hold one list of rows and nothing else; options go on the command line.")
    return document


def _as_lines(path: Path, records: Iterable[tuple[int, Any]]) -> list[Line]:
    names: dict[str, str] = {}
    keyed = []
    for number, record in islice(records, MAX_ROWS + 1):
        if not isinstance(record, dict | str):
            refuse(path, [(number, "it is neither a task nor a set of named values")])
        fields = {TASK: record} if isinstance(record, str) else record
        keyed.append((number, {names.setdefault(column_key(name), name): it for name, it in fields.items()}))
    if len(keyed) * len(names) > _MOST_CELLS:
        raise BadInput(f"{path} has {len(names):,} different keys in {len(keyed):,} rows; give every row the same few.")
    absent = Unusable("is missing")
    lines = [(n, [_spelt(fields.get(name, absent)) for name in names.values()]) for n, fields in keyed]
    return _filled(path, [(0, list(names.values())), *lines])


def _spelt(value: Any) -> str:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value if isinstance(value, str) else "" if value is None else str(value)


def _delimited(path: Path, text: str, needed: Collection[str]) -> list[Line]:
    csv.field_size_limit(MAX_BYTES)

    def split(delimiter: str, strict: bool) -> Iterator[Line]:
        number = 0
        try:
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
            for number, cells in enumerate(reader, 1):
                yield number, cells
        except csv.Error as error:
            refuse(path, [(number + 1, f"a quotation mark is not closed, or not doubled inside a cell ({error})")])

    def fit(delimiter: str) -> tuple[bool, int]:
        top = _filled(path, islice(split(delimiter, False), 10 * _MOST_TITLE_ROWS))
        at = _header_in(top, needed)
        return at is not None, len(top[at][1]) if at is not None else max((len(it) for _, it in top), default=0)

    # In a file of one column, a comma is part of the text.
    return _filled(path, split(max(_NO_DELIMITER + _DELIMITERS, key=fit), True))


def _filled(path: Path, lines: Iterable[Line]) -> list[Line]:
    trimmed = ((n, [it if isinstance(it, Unusable) else it.strip() for it in cells]) for n, cells in lines)
    kept = list(islice((line for line in trimmed if any(line[1])), MAX_ROWS + _MOST_TITLE_ROWS + 1))
    if len(kept) > MAX_ROWS + _MOST_TITLE_ROWS:
        raise _too_long(path)
    return kept


def _too_long(path: Path) -> BadInput:
    return BadInput(f"{path} has over {MAX_ROWS:,} rows; split it into several batches.")


def _header_in(lines: list[Line], needed: Collection[str]) -> int | None:
    """The widest of the rows that fit, since a title may happen to be a column's name."""
    keys, top = set(map(column_key, needed)), [cells for _, cells in lines[:_MOST_TITLE_ROWS]]
    fitting = [at for at, cells in enumerate(top) if keys <= set(map(column_key, cells))]
    return max(fitting, key=lambda at: sum(map(bool, top[at])), default=None)


def _under_header(path: Path, lines: list[Line], needed: Collection[str]) -> Table:
    at = _header_in(lines, needed)
    if at is None and lines:
        raise _no_header(path, lines, needed)
    header = lines[at][1] if at is not None else []
    keys = list(map(column_key, header))
    # Files that were joined repeat their header.
    body = [line for line in lines[(at or 0) + 1 :] if line[1] != header]
    if not body:
        raise BadInput(f"{path} has no rows to do.")
    if len(body) > MAX_ROWS:
        raise _too_long(path)
    if twice := next((name for name in needed if keys.count(column_key(name)) > 1), None):
        raise BadInput(f"{path} has two columns named `{twice}`; rename one.")
    overlong = f"it has more cells than the header's {len(header)}; put quotes round a cell that holds the separator"
    refuse(path, [(number, overlong) for number, cells in body if any(cells[len(header) :])])
    refuse(path, _trimmings(body))
    padded = [(number, cells + [Unusable("is missing")] * (len(header) - len(cells))) for number, cells in body]
    kept = [i for i, name in enumerate(header) if name or any(it[i] and type(it[i]) is str for _, it in padded)]
    return Table([header[i] for i in kept], [(number, [cells[i] for i in kept]) for number, cells in padded])


def _trimmings(body: list[Line]) -> list[tuple[int, str]]:
    """Rows that are about the table. Doing one as a task could do harm, and dropping it would be a guess."""
    (first, top), (last, bottom) = body[0], body[-1]
    problems = []
    if len(body) > 1 and len(top) > 1 and all(_UNIT.fullmatch(cell) for cell in top if cell):
        problems.append((first, "it looks like a row of units; delete it, or move it down if it is a task"))
    if len(body) > 1 and len(bottom) > 1 and _TOTAL.fullmatch(next(filter(None, bottom))):
        problems.append((last, "it looks like a row of totals; delete it, or move it up if it is a task"))
    return problems


def _no_header(path: Path, lines: list[Line], needed: Collection[str]) -> BadInput:
    def absent(cells: list[str]) -> list[str]:
        return [name for name in needed if column_key(name) not in map(column_key, cells)]

    likeliest = min((it for _, it in lines[:_MOST_TITLE_ROWS]), key=lambda it: (len(absent(it)), -sum(map(bool, it))))
    name, columns = absent(likeliest)[0], list(filter(None, likeliest))
    if any("\0" in column for column in columns):
        return BadInput(f"{path} is not UTF-8 text; save it as UTF-8.")
    fix = " Add one, or give --task or --recipe." if name == TASK else " A brace that names no column is written twice."
    return BadInput(
        f"{path} has no column `{name}`; it has: {', '.join(columns):.300}.{suggestion(name, columns) or fix}"
    )
