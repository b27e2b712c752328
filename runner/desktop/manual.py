"""The actions as a model is told of them, made from their definitions."""

from collections.abc import Collection
from typing import Any

from runner.desktop.actions import KINDS, Action, names_of
from runner.desktop.habits import withheld, worded
from runner.settings import Settings

_INTRODUCTION = """\
Runs actions in order, each once the screen has settled, and stops at the first that fails. \
Answers with «structure:what each did, what changed, and »one screenshot. \
Put every step that you can foresee into one call.

AIM is «structure:one of: `target`, plain words looked up when the step runs, \
so it may name what is off-screen or not there yet \
("Save", "Email field", "the Delete button in the row of Ann Lima", "second Edit link", "cell B7", "cells A1:C9", \
"File > Save As"); \
`ref`, a number from `snapshot`; »`coordinate` [x, y]«structure:, best for an icon or drawing with no label».\
«structure: If it is ambiguous«hover:, covered or disabled», nothing is pressed.\
|«hover: If what is there is disabled, or has changed since the screenshot, nothing is pressed.»»
«checks:
Any action may carry `expect`, which is waited for and stops the batch if unmet: {"text": appears, "no_text": is gone, \
"window": in the title, "address": in the URL, "value": of the field or cell, "file": is written}.
»"""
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


def manual(settings: Settings, but: Collection[type[Action]] = ()) -> str:
    offer = _offered(settings, but).items()
    entries = (f"- {', '.join(names)}: {' '.join((kind.__doc__ or '').split())}" for kind, names in offer)
    return worded("\n".join([_INTRODUCTION, *entries]), settings)


def batch_schema(settings: Settings, but: Collection[type[Action]] = ()) -> dict[str, Any]:
    """One flat object for all actions: a fifth of the tokens of a union, and every vendor takes it."""
    offer, hidden = _offered(settings, but), withheld(settings)
    fields = {name: _SHAPES.get(name, _TEXT) for kind in offer for name in kind.model_fields if name not in hidden}
    fields["action"] = {"type": "string", "enum": [name for names in offer.values() for name in names]}
    action = {"type": "object", "properties": fields, "required": ["action"]}
    return {"type": "object", "properties": {"actions": {"type": "array", "items": action}}, "required": ["actions"]}


def _offered(settings: Settings, but: Collection[type[Action]]) -> dict[type[Action], list[str]]:
    kinds = (kind for kind in KINDS if kind not in but and not (settings.gui_only and kind.bypasses_interface))
    hidden = withheld(settings)
    return {kind: names for kind in kinds if (names := [name for name in names_of(kind) if name not in hidden])}
