"""A batch's rows at a glance: as `results.csv`, and as a report."""

import csv
import io
import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, Template

from runner.queue.database import TO_DO, Record
from runner.queue.progress import Summary
from runner.queue.table import column_key
from runner.runs import wording

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*")


@dataclass(frozen=True)
class Outcome:
    """A row, and what the output folder holds of it."""

    row: Record
    files: list[str]
    report: str | None
    trouble: str | None

    @property
    def status(self) -> str:
        return "queued" if self.row.status in TO_DO else str(self.row.status)

    @property
    def cost(self) -> float | None:
        row = self.row
        return row.earlier_cost or None if row.cost is None else float(row.cost + row.earlier_cost)

    @property
    def reason(self) -> str:
        return self.trouble or ("" if self.status == "succeeded" else self.row.reason)


def as_csv(batch: Record, outcomes: list[Outcome]) -> str:
    fields = list((batch.plan["shape"]["answer_schema"] or {}).get("properties", ()))
    results = [_results(outcome, fields) for outcome in outcomes]
    header = _distinct([*batch.plan["columns"], *(name for name, _ in results[0])])
    lines = (
        [*each.row.cells, *(_text(it) for _, it in result)] for each, result in zip(outcomes, results, strict=True)
    )
    table = io.StringIO()
    csv.writer(table).writerows(map(_inert, line) for line in (header, *lines))
    # The mark makes Excel read it as UTF-8.
    return "\ufeff" + table.getvalue()


def as_report(batch: Record, outcomes: list[Outcome], summary: Summary) -> str:
    return _template().render(summary=summary, columns=batch.plan["columns"], outcomes=outcomes)


@cache
def _template() -> Template:
    loader = ChoiceLoader([PackageLoader("runner.queue"), PackageLoader("runner.runs")])
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True)
    templates.filters.update(answer=wording.answer, cost=wording.cost, duration=wording.duration)
    return templates.get_template("batch.html")


def _results(outcome: Outcome, fields: list[str]) -> list[tuple[str, Any]]:
    row = outcome.row
    answer = row.answer if isinstance(row.answer, dict) else {}
    return [
        ("status", outcome.status),
        *([(name, answer.get(name)) for name in fields] or [("answer", row.answer)]),
        ("files", "; ".join(outcome.files)),
        ("cost_usd", None if outcome.cost is None else f"{outcome.cost:.6f}"),
        ("seconds", row.seconds),
        ("done_by", row.done_by),
        ("reason", outcome.reason),
        ("run", row.run),
    ]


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
