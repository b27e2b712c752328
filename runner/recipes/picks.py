"""The reverse of `extract`: how a `read` step would find a known value or table, and its successor on another day."""

import re
from contextlib import suppress
from typing import Any

from runner.errors import ActionFailed
from runner.recipes.extract import legible, table_in, value_in
from runner.recipes.lifting import Lifter, whole
from runner.recipes.template import PLACEHOLDER, escaped

_LONGEST_LABEL = 60


def picks_for_value(read: str, value: str, lifter: Lifter) -> dict[str, Any] | None:
    """The `after` and `before`, if the value has a label that does not look like data itself."""
    text = legible(read)
    for found in re.finditer(whole(value), text):
        lead, tail = text[: found.start()], text[found.end() :].partition("\n")[0]
        # In a wide table the cell before is another value or heading, and no label.
        if (lead.rpartition("\n")[2] + tail).count("|") > 3:
            continue
        lead = lead.rstrip(" |")
        after = lead.removesuffix("\n").rpartition("\n")[2].rpartition("|")[2].strip()
        # A label on the line above keeps its line break.
        after += "\n" * bool(after and lead.endswith("\n"))
        before = next(iter(tail.partition("|")[0].split()), None)
        picks: dict[str, Any] = lifter.leaves({"after": after} | ({"before": before} if before else {}))
        is_steady = not any(re.search(r"\d", PLACEHOLDER.sub("", each)) for each in picks.values())
        with suppress(ActionFailed):
            if is_steady and 0 < len(after) <= _LONGEST_LABEL and value_in(read, after, before) == value:
                return picks
    return None


def picks_for_table(text: str, header: list[str], written: list[list[Any]]) -> dict[str, Any] | None:
    """The `columns` and `numbers` that make these rows out of the table with this header."""
    if len({len(row) for row in written}) != 1:
        return None
    columns, numbers = [], []
    for cells in zip(*written, strict=True):
        for name, is_number in ((name, is_number) for name in header if name for is_number in (False, True)):
            with suppress(ActionFailed):
                if tuple(row[0] for row in table_in(text, [name], [name] * is_number)) == cells:
                    columns.append(escaped(name))
                    numbers += [escaped(name)] * is_number
                    break
        else:
            return None
    return {"columns": columns} | ({"numbers": numbers} if numbers else {}) if columns else None
