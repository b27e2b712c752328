"""The tools that Hotdesk offers a model, beside the vendor's own."""

from typing import Any, Literal

from runner.desktop import actions
from runner.desktop.habits import worded
from runner.desktop.manual import batch_schema, manual
from runner.models import DESKTOP, Tool
from runner.settings import Settings, Strict

SHELL, PLAN, ASK, FINISH = "shell", "plan", "ask_user", "finish"
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}


class Claim(Strict):
    outcome: Literal["done", "impossible", "fault_found"] = "done"
    answer: Any = ""
    files: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()


def tools_for(settings: Settings, is_attended: bool) -> list[Tool]:
    shell = _tool(
        SHELL,
        "Runs a bash command beside the desktop, in /shared, with no display or network. "
        "It has python3 (openpyxl, Pillow and UNO only), pdftotext, zip and `soffice --headless`.",
        command=_TEXT,
        timeout={"type": "number", "description": "Seconds; 60 by default."},
    )
    ask = _tool(ASK, "Asks the user something that you cannot find out and must not guess.", question=_TEXT)
    plan = _tool(
        PLAN,
        "Replaces your plan: a short list of sub-goals, with what is done and what you have found. "
        "Call it beside other tools, never in a turn of its own.",
        text=_TEXT,
    )
    finish = _tool(
        FINISH,
        worded(
            "Ends the task«checks:, once your claim has been checked». It may follow other calls in a turn, and then "
            "runs only if they all work«checks:; but you are first shown what each saved file holds, so finish in the "
            "turn after saving».",
            settings,
        ),
        outcome={
            "type": "string",
            "enum": ["done", "impossible", "fault_found"],
            "description": "`fault_found` is for a task that was to test something, which turned out wrong.",
        },
        answer=_TEXT | {"description": "What the user asked to know, or in brief what you did or why you could not."},
        files=_TEXTS | {"description": "The files that you made or changed for the user."},
        skipped=_TEXTS | {"description": "Documents left unsaved on purpose, and files that were rightly not made."},
    )
    but = (actions.Shell, actions.Locate)
    desktop = Tool(DESKTOP, manual(settings, but), batch_schema(settings, but))
    return [desktop, *[shell] * (not settings.gui_only), plan, *[ask] * is_attended, finish]


def _tool(name: str, description: str, **properties: Any) -> Tool:
    required = [key for key in properties if key not in ("timeout", "files", "skipped")]
    return Tool(name, description, {"type": "object", "properties": properties, "required": required})
