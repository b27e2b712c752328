"""A batch's output folder: a folder for each row, `results.csv`, and a report over them all."""

import csv
import fcntl
import io
import json
import re
import secrets
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from jinja2 import ChoiceLoader, Environment, PackageLoader, Template

from runner.errors import BadInput, HotdeskError
from runner.queue import relay
from runner.queue.database import TO_DO, UNFINISHED, Record, batches, reading, rows
from runner.queue.ledger import batch_of, rows_of
from runner.queue.progress import batch_summaries
from runner.queue.table import column_key
from runner.runs import wording
from runner.runs.deliver import check_output, deliver
from runner.runs.reader import read_result
from runner.runs.store import REPORT, read_json, write_json

RESULTS = "results.csv"
_MARK = ".hotdesk-batch"
_RECEIPT = ".delivered.json"
_REPORTS = "reports"
_RECIPE = "recipe.toml"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*")


class Output:
    """The folder names its batch, which is how running a command again goes on where it was."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[tuple[int, str], list[str]] = {}
        self._troubles: dict[int, str] = {}
        check_output(folder.absolute())
        taken = next((name for name in (RESULTS, REPORT, _RECIPE, _REPORTS) if (folder / name).exists()), None)
        if taken and not self._holds_a_known_batch():
            raise BadInput(f"{folder / taken} is not from a batch of this queue; name another folder with -o.")
        folder.mkdir(parents=True, exist_ok=True)
        self._mark = (folder / _MARK).open("a+")
        try:
            fcntl.flock(self._mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise BadInput(f"A batch is running into {folder} already.") from error
        if not self._marked_id():
            print(secrets.token_hex(4), file=self._mark, flush=True)
        self.batch_id = self._marked_id()

    def _marked_id(self) -> str:
        return (self.folder / _MARK).read_text().strip() if (self.folder / _MARK).exists() else ""

    def _holds_a_known_batch(self) -> bool:
        with reading() as db:
            return bool(db.scalar(sa.select(sa.exists().where(batches.c.id == self._marked_id()))))

    def collect(self) -> list[Record]:
        """Copies out the files of the rows that have ended since the last call, and returns those rows."""
        brief = sa.select(*rows.c["batch", "number", "run", "status", "reason", "is_stored"])
        with reading() as db:
            ended = db.execute(brief.where(rows.c.batch == self.batch_id, rows.c.status.not_in(UNFINISHED))).all()
        new = [row for row in ended if (row.number, row.run) not in self._files]
        for row in new:
            self._files[row.number, row.run] = []
            try:
                self._files[row.number, row.run] = self._deliver(row) if row.run else []
            except (HotdeskError, OSError) as error:
                if row.is_stored or row.status == "succeeded":
                    self._troubles[row.number] = f"Its files are not here: {error}"
        return new

    @property
    def troubles(self) -> list[str]:
        return [f"Row {number}: {trouble}" for number, trouble in self._troubles.items()]

    def _deliver(self, row: Record) -> list[str]:
        target = self.folder / _folder_name(row)
        with suppress(FileNotFoundError):
            if (receipt := read_json(target / _RECEIPT))["run"] == row.run:
                return list(receipt["files"])
        run = relay.folder_of(row)
        assert run
        target.mkdir(exist_ok=True)
        delivery = deliver(run / "files", read_result(run).files, target)
        if delivery.failure:
            raise HotdeskError(delivery.failure)
        (self.folder / _REPORTS).mkdir(exist_ok=True)
        with suppress(FileNotFoundError):
            shutil.copyfile(run / REPORT, self.folder / _REPORTS / f"{target.name}.html")
        files = [str(path.relative_to(self.folder)) for path in delivery.paths.values()]
        write_json(target / _RECEIPT, {"version": 1, "run": row.run, "files": files})
        return files

    def write(self) -> None:
        with reading() as db:
            batch = batch_of(db, self.batch_id)
        schema = batch.plan["shape"]["answer_schema"] or {}
        fields = list(schema.get("properties", ()))
        lines = [(row, self._outcome(row, fields)) for row in rows_of(rows.c.batch == self.batch_id)]
        columns = batch.plan["columns"]
        table = io.StringIO()
        header = _distinct([*columns, *(name for name, _ in lines[0][1])])
        cells = ([*row.cells, *(text for _, text in outcome)] for row, outcome in lines)
        csv.writer(table).writerows(map(_inert, line) for line in (header, *cells))
        # The mark makes Excel read it as UTF-8.
        self._replace(RESULTS, "\ufeff" + table.getvalue())
        report = _report_template()
        entries = [
            {"row": row, "files": self._files.get((row.number, row.run), []), "report": self._report_of(row)}
            | {"status": _status(row), "cost": _cost(row)}
            for row, _ in lines
        ]
        self._replace(
            REPORT, report.render(summary=batch_summaries(self.batch_id)[0], columns=columns, entries=entries)
        )
        if batch.learnt:
            from runner.recipes.format import parse_recipe
            from runner.recipes.writing import to_toml

            self._replace(_RECIPE, to_toml(parse_recipe(batch.learnt, self.folder, _RECIPE)))

    def _report_of(self, row: Record) -> str | None:
        report = f"{_REPORTS}/{_folder_name(row)}.html"
        return report if row.run and row.status not in UNFINISHED and (self.folder / report).exists() else None

    def _outcome(self, row: Record, fields: list[str]) -> list[tuple[str, str]]:
        answer = row.answer if isinstance(row.answer, dict) else {}
        answers = [(name, answer.get(name)) for name in fields] or [("answer", row.answer)]
        outcome = [
            ("status", _status(row)),
            *answers,
            ("files", "; ".join(self._files.get((row.number, row.run), []))),
            ("cost_usd", None if (cost := _cost(row)) is None else f"{cost:.6f}"),
            ("seconds", row.seconds),
            ("done_by", row.done_by),
            ("reason", self._troubles.get(row.number) or ("" if row.status == "succeeded" else row.reason)),
            ("run", row.run),
        ]
        return [(name, _text(value)) for name, value in outcome]

    def _replace(self, name: str, text: str) -> None:
        draft = self.folder / f".{name}.draft"
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
        draft.replace(self.folder / name)


@cache
def _report_template() -> Template:
    loader = ChoiceLoader([PackageLoader("runner.queue"), PackageLoader("runner.runs")])
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True)
    templates.filters.update(answer=wording.answer, cost=wording.cost, duration=wording.duration)
    return templates.get_template("batch.html")


def _folder_name(row: Record) -> str:
    return f"{row.number:04}"


def _status(row: Record) -> str:
    return "queued" if row.status in TO_DO else str(row.status)


def _cost(row: Record) -> float | None:
    return row.earlier_cost or None if row.cost is None else float(row.cost + row.earlier_cost)


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _distinct(names: list[str]) -> list[str]:
    """The input's columns come first, and so keep their names."""
    header: list[str] = []
    for name in names:
        while name and column_key(name) in map(column_key, header):
            name = f"result_{name}"
        header.append(name)
    return header
