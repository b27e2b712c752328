"""Finding given values in recorded text, and putting their placeholders there."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus

from runner.recipes.quoting import fault_in
from runner.recipes.template import Kind, escaped, map_leaves, map_texts, placeholder


def whole(text: str) -> str:
    """A pattern for `text` where it is not part of a longer word or number."""
    start = r"(?<![^\W_])" * text[0].isalnum() + r"(?<!\d[.,])" * text[0].isdigit()
    return start + re.escape(text) + r"(?![^\W_])" * text[-1].isalnum() + r"(?![.,]\d)" * text[-1].isdigit()


class Lifter:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = {name: value for name, value in values.items() if value.strip()}

    def step(self, step: Mapping[str, Any]) -> dict[str, Any]:
        if "rows" in step:
            step = {**step, "rows": [[self._number(cell) for cell in row] for row in step["rows"]]}
        return map_texts(step, self.text)

    def leaves(self, value: Any, kind: Kind = "plain") -> Any:
        """Of text that has not been escaped yet."""
        return map_leaves(value, lambda text: self.text(escaped(text), kind))

    def text(self, text: str, kind: Kind = "plain") -> str:
        names = {
            escaped(spelling): name for name, value in self._values.items() for spelling in _spellings(value, kind)
        }
        if not names:
            return text
        pattern = "|".join(map(whole, sorted(names, key=len, reverse=True)))
        lifted = re.sub(pattern, lambda found: placeholder(names[found[0]]), text)
        return text if fault_in(lifted, kind) else lifted

    def _number(self, cell: Any) -> Any:
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            for value in self._values.values():
                if re.fullmatch(r"-?\d+(\.\d+)?", value) and float(value) == cell:
                    return value
        return cell


def _spellings(value: str, kind: Kind) -> list[str]:
    if kind == "address":
        return [value, quote(value), quote(value, safe=""), quote_plus(value)]
    return [value.replace("\\", "\\\\").replace('"', '\\"')] if kind == "target" else [value]
