"""A recipe as TOML that is pleasant to edit: one table a step, and one line a key."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import tomli_w

from runner.recipes.format import Recipe

_WIDTH = 110


def to_toml(recipe: Recipe, remarks: Sequence[str] = ()) -> str:
    document = recipe.plain()
    steps, parameters = document.pop("step"), document.pop("parameters", {})
    short = {name: it["default"] if it.keys() == {"default"} else it for name, it in parameters.items()}
    comments = ["# " + "".join(each if each.isprintable() else " " for each in remark) for remark in remarks]
    blocks = [[*comments, *_lines(document)], *([["[parameters]", *_lines(short)]] if short else [])]
    blocks += [["[[step]]", *_lines(_in_reading_order(step))] for step in steps]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _in_reading_order(step: Mapping[str, Any]) -> dict[str, Any]:
    ranks = {"action": -2, "target": -1, "expect": 1}
    return dict(sorted(step.items(), key=lambda entry: ranks.get(entry[0], 0)))


def _lines(table: Mapping[str, Any]) -> list[str]:
    lines = []
    for key, value in table.items():
        line = f"{_key(key)} = {_inline(value)}"
        if len(line) > _WIDTH and isinstance(value, Mapping):
            lines += [f"{_key(key)}.{_key(name)} = {_inline(each)}" for name, each in value.items()]
        elif len(line) > _WIDTH and isinstance(value, list):
            lines += [f"{_key(key)} = [", *(f"  {_inline(each)}," for each in value), "]"]
        else:
            lines.append(line)
    return lines


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key)


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return (
            "{ " + ", ".join(f"{_key(key)} = {_inline(each)}" for key, each in value.items()) + " }" if value else "{}"
        )
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, str) and '"' in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    # TOML has no null, and an empty text empties a cell just as well.
    return tomli_w.dumps({"v": "" if value is None else value}).removeprefix("v = ").rstrip("\n")
