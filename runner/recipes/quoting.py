"""Putting values into a step so that they stay data: never a keystroke, a formula, a command or part of a target."""

import glob
import re
import shlex
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from runner.errors import ActionFailed
from runner.recipes.template import Kind, Value, map_leaves, map_texts, names_in, sole_name, substitute, texts_of

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_IS_ADDRESS = re.compile(r"(?i)(https?|file)://|(localhost|[\w-]+(\.[\w-]+)+)(:[^/]+)?[/?]")
_TAKES_LINES = ("writer", "editor")


def fault_in(text: str, kind: Kind) -> str | None:
    """Why no value could safely go where this text has a placeholder."""
    if kind == "fixed" and names_in(text):
        return f"{text!r:.60} cannot hold a placeholder"
    if kind == "shell" and names_in(text.partition("<<")[2]):
        return "a placeholder cannot follow `<<`; pass it to the command as an argument"
    if kind == "target" and re.search(r"((?<!\w)'|“)[^'”]*\{\{", re.sub(r'"(\\.|[^"\\])*"', "", text)):
        return 'a placeholder in a target goes in plain double quotes, as in button "{{name}}"'
    return None


class Quoter:
    def __init__(self, values: Mapping[str, Value], app: str | None = None) -> None:
        """`app` is the application that would get what is typed."""
        self._values, self._app = values, app

    def step(self, step: Mapping[str, Any]) -> dict[str, Any]:
        filled = map_texts({key: value for key, value in step.items() if key != "rows"}, self.text)
        if "rows" in step:
            filled["rows"] = self._rows(step["rows"])
        return filled

    def answer(self, template: Any) -> Any:
        return map_leaves(
            template, lambda text: self._values[name] if (name := sole_name(text)) else self.as_plain(text)
        )

    def entries_with_values(self, step: Mapping[str, Any]) -> list[str]:
        """What the step would enter, between one Tab or Enter and the next, wherever a value is part of it."""
        texts = [text for text, kind in texts_of(step) if kind in ("typed", "field")]
        pieces = [piece for text in texts for piece in re.split(r"[\t\n]", text) if names_in(piece)]
        return [entry for piece in pieces for entry in re.split(r"[\t\n]", self.as_plain(piece))]

    def text(self, template: str, kind: Kind) -> str:
        spell = {
            "target": self.as_target,
            "address": self.as_address,
            "typed": self.as_typed,
            "field": self.as_field,
            "shell": self.as_shell,
            "glob": self.as_glob,
        }.get(kind, self.as_plain)
        return spell(template) if names_in(template) else self.as_plain(template)

    def as_plain(self, template: str) -> str:
        return substitute(template, lambda name, _: self._value(name))

    def as_glob(self, template: str) -> str:
        return substitute(template, lambda name, _: glob.escape(self._value(name)))

    def as_target(self, template: str) -> str:
        def spell(name: str, before: str) -> str:
            # An empty name would fit every control of its role.
            if not (value := self._value(name)).strip():
                raise ActionFailed(f"`{name}` is empty, so it names no control.")
            inner = value.replace("\\", "\\\\").replace('"', '\\"')
            is_row_number = value.isdecimal() and re.search(r"(?i)\bcells? \S+$", before)
            return inner if is_row_number or re.sub(r"\\.", "", before).count('"') % 2 else f'"{inner}"'

        return substitute(template, spell)

    def as_address(self, template: str) -> str:
        def spell(name: str, before: str) -> str:
            value = self._value(name)
            if not (_IS_ADDRESS.match(self.as_plain(before)) or before.startswith("/")) or before.startswith("/shared"):
                return value
            if value in (".", "..") and "?" not in before:
                raise ActionFailed(f"`{name}` is {value!r}, which would lead to another address.")
            return quote(value, safe="")

        return substitute(template, spell)

    def as_typed(self, template: str) -> str:
        for name in names_in(template):
            if self._app not in _TAKES_LINES and re.search(r"[\t\r\n]", self._value(name)):
                raise ActionFailed(f"`{name}` holds a tab or a line break, which `type` would press; use `fill`.")
        if self._app == "firefox" and re.match(r"(?i)https?://", template):
            return self.as_address(template)
        return "".join(map(self.as_field, re.split(r"([\t\n])", template)))

    def as_field(self, template: str) -> str:
        return self._cell(template, r"[=+\-@']|0\d+$") if self._app == "calc" else self.as_plain(template)

    def as_shell(self, template: str) -> str:
        """Values go in as variables, which bash does not read again, so a misjudged quote cannot run anything."""

        def spell(name: str, before: str) -> str:
            if before.count("((") > before.count("))") and not _NUMBER.fullmatch(self._value(name)):
                raise ActionFailed(f"`{name}` is used in arithmetic, and is not a number.")
            variable = f"${{{variables[name]}}}"
            still_open = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(['"]).*""", r"\1", before, flags=re.DOTALL)[-1:]
            return {"'": f"'\"{variable}\"'", '"': variable}.get(still_open, f'"{variable}"')

        variables = {name: f"value{number}" for number, name in enumerate(dict.fromkeys(names_in(template)), 1)}
        settings = "".join(f"{variable}={shlex.quote(self._value(name))}; " for name, variable in variables.items())
        return settings + substitute(template, spell)

    def _rows(self, rows: Any) -> Any:
        filled: list[Any] = []
        for row in [rows] if isinstance(rows, str) else rows:
            table = self._values.get(sole_name(row) or "") if isinstance(row, str) else None
            if isinstance(table, list):
                filled += map_leaves(table, lambda cell: _as_text(cell, "[=']"))
            else:
                filled.append(map_leaves(row, lambda cell: self._cell(cell, "[=']")))
        return filled

    def _cell(self, template: str, special: str) -> str:
        def in_formula(name: str, before: str) -> str:
            value = self._value(name)
            inner = value.replace('"', '""')
            return inner if before.count('"') % 2 or _NUMBER.fullmatch(value) else f'"{inner}"'

        if template.startswith("="):
            return substitute(template, in_formula)
        text = self.as_plain(template)
        return _as_text(text, special) if names_in(template) and not template.startswith("'") else text

    def _value(self, name: str) -> str:
        if isinstance(value := self._values[name], list):
            return "\n".join("\t".join(map(str, row)) for row in value)
        return str(value)


def _as_text(cell: str, special: str) -> str:
    return f"'{cell}" if re.match(special, cell) and not _NUMBER.fullmatch(cell) else cell
