"""`{{name}}` in a recipe's texts, and what kind of text each field of a step holds."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal

NAME = r"[^\W\d]\w{0,63}"
PLACEHOLDER = re.compile(rf"\{{\{{\{{\{{|\{{\{{ *({NAME}) *\}}\}}")
"""Four braces stand for two."""

Table = list[list[str | float]]
Value = str | float | Table
Kind = Literal["plain", "target", "address", "typed", "field", "cell", "shell", "glob", "file", "fixed"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("target", "start_target"), "target"),
    **dict.fromkeys(("text", "no_text", "window", "value", "after", "before", "find", "focus"), "plain"),
    **dict.fromkeys(("address", "addresses"), "address"),
    **dict.fromkeys(("start", "range", "columns", "numbers"), "plain"),
    "option": "field",
    "command": "shell",
    "rows": "cell",
    "file": "glob",
}
_OWN_KINDS: dict[tuple[str, str], Kind] = {
    ("type", "text"): "typed",
    ("wait_for", "text"): "plain",
    ("open", "target"): "address",
    ("focus_window", "target"): "plain",
    ("save_as", "file"): "file",
    ("read", "file"): "file",
}


def names_in(text: str) -> list[str]:
    return [name for name in PLACEHOLDER.findall(text) if name]


def sole_name(text: str) -> str | None:
    """The name, if the text is one placeholder and nothing else."""
    found = PLACEHOLDER.fullmatch(text)
    return found[1] if found else None


def placeholder(name: str) -> str:
    return "{{" + name + "}}"


def escaped(text: str) -> str:
    return text.replace("{{", "{{{{")


def substitute(text: str, spell: Callable[[str, str], str]) -> str:
    """`spell` gets each name, and the template up to it. What it returns is never looked at again."""
    return PLACEHOLDER.sub(lambda found: spell(found[1], text[: found.start()]) if found[1] else "{{", text)


def map_leaves(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: map_leaves(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [map_leaves(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def map_texts(step: Mapping[str, Any], change: Callable[[str, Kind], Any]) -> dict[str, Any]:
    """The step with `change` applied to each of its texts."""
    action = str(step.get("action"))

    def changed(key: str, value: Any) -> Any:
        if key == "expect" and isinstance(value, Mapping):
            return map_texts({**value, "action": "wait_for"}, change)
        if key == "fields" and isinstance(value, Mapping):
            return {change(name, "target"): map_leaves(v, lambda t: change(t, "field")) for name, v in value.items()}
        # Except where it is typed or looked for, `text` names keys.
        kind = _OWN_KINDS.get((action, key)) or ("fixed" if key == "text" else _KINDS.get(key, "fixed"))
        return map_leaves(value, lambda text: change(text, kind))

    result = {key: changed(key, value) for key, value in step.items()}
    if isinstance(step.get("expect"), Mapping):
        del result["expect"]["action"]
    return result


def texts_of(step: Mapping[str, Any]) -> list[tuple[str, Kind]]:
    found: list[tuple[str, Kind]] = []
    map_texts(step, lambda text, kind: found.append((text, kind)))
    return found
