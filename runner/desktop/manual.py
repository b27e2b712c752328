"""The actions as a model is told of them, made from their definitions."""

from collections.abc import Collection
from typing import Any

from runner.desktop.actions import KINDS, Action, names_of

_INTRODUCTION = """\
Runs actions in order, each once the screen has settled, and stops at the first that fails. \
Answers with what each did, what changed, and one screenshot. Put every step that you can foresee into one call.

AIM is one of: `target`, plain words looked up when the step runs, so it may name what is off-screen or not there yet \
("Save", "Email field", "the Delete button in the row of Ann Lima", "second Edit link", "cell B7", "cells A1:C9", \
"File > Save As"); \
`ref`, a number from `snapshot`; `coordinate` [x, y]. If it is ambiguous, covered or disabled, nothing is pressed.

Any action may carry `expect`, which is waited for and stops the batch if unmet: {"text": appears, "no_text": is gone, \
"window": in the title, "address": in the URL, "value": of the field or cell, "file": is written}.
"""
_OBJECT = {"type": "object", "additionalProperties": True}
_POINT = {"type": "array", "items": {"type": "number"}}
_TEXT, _WHOLE, _NUMBER, _FLAG = ({"type": kind} for kind in ("string", "integer", "number", "boolean"))
_SHAPES: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("coordinate", "start_coordinate", "region"), _POINT),
    **dict.fromkeys(("ref", "start_ref", "scroll_amount", "repeat", "page"), _WHOLE),
    **dict.fromkeys(("duration", "timeout"), _NUMBER),
    **dict.fromkeys(("new_tab", "ocr"), _FLAG),
    **dict.fromkeys(("expect", "fields"), _OBJECT),
    "path": {"type": "array", "items": _POINT},
    "addresses": {"type": "array", "items": _TEXT},
    "rows": {"type": "array", "items": {"type": "array", "items": {"anyOf": [_TEXT, _NUMBER, _FLAG]}}},
}


def offered(gui_only: bool, without: Collection[type[Action]] = ()) -> list[type[Action]]:
    return [kind for kind in KINDS if kind not in without and not (gui_only and kind.bypasses_interface)]


def manual(kinds: list[type[Action]]) -> str:
    entries = (f"- {', '.join(names_of(kind))}: {' '.join((kind.__doc__ or '').split())}" for kind in kinds)
    return "\n".join([_INTRODUCTION, *entries])


def batch_schema(kinds: list[type[Action]]) -> dict[str, Any]:
    """One flat object for all actions: a fifth of the tokens of a union, and every vendor takes it."""
    fields = {name: _SHAPES.get(name, _TEXT) for kind in kinds for name in kind.model_fields}
    fields["action"] = {"type": "string", "enum": [name for kind in kinds for name in names_of(kind)]}
    action = {"type": "object", "properties": fields, "required": ["action"]}
    return {"type": "object", "properties": {"actions": {"type": "array", "items": action}}, "required": ["actions"]}
