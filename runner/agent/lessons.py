"""What a run teaches about each application and site: the interface's own words, and nothing that was entered."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple
from urllib.parse import urlsplit

from runner.desktop.actions import parse_action
from runner.desktop.targets import menu_path
from runner.desktop.tree import quoted
from runner.policy.hosts import canonical, site_of
from runner.recipes.trail import entered_words, taken_steps, words_in
from runner.runs.events import Event, Intent, Outcome

_TITLES = {"Calc": "calc", "Writer": "writer", "Impress": "impress", "Firefox": "firefox", "Mousepad": "editor"}
_INTERFACE = ("button", "menu", "tab", "field", "password", "combobox", "spinbutton", "listbox", "checkbox")
"""Links, cells, options and text are content, and their names may be private."""
_NAMED_BY_ROLE = re.compile(
    r'(?i)"?([^"]+?)"? (button|field|tab|menu|checkbox)|(button|field|tab|menu|checkbox) "([^"]+)"'
)
_FAULTS = {
    "Expectation unmet": "it did not do what was expected",
    " is exactly ": "nothing is called that",
    " things; ": "several things are called that",
    " is disabled": "it was disabled",
    " is covered": "it was covered",
    "did not take": "it did not take the value",
    "takes no text": "it takes no text",
}
_MOST_STEPS = 15


class Place(NamedTuple):
    kind: str
    """`apps` or `sites`."""
    name: str


def site_at(address: str | None) -> Place | None:
    try:
        url = urlsplit(address or "")
        host, port = canonical(url.hostname or "") if url.scheme in ("http", "https") else None, url.port
    except ValueError:
        return None
    return Place("sites", site_of(host) + (f"_{port}" if port else "")) if host else None


def lessons_of(events: Iterable[Event], has_succeeded: bool) -> dict[Place, list[str]]:
    """A step that worked counts only if the whole run did."""
    taken = list(taken_steps(events))
    private = {word for word in entered_words(taken) if len(word) > 2}
    worked: dict[Place, list[str]] = defaultdict(list)
    lessons: dict[Place, list[str]] = defaultdict(list)
    place = None
    for intent, outcome in taken:
        if place and parse_action(intent.action).is_input and intent.action["action"] not in ("open", "shell"):
            step = _described(intent, private, in_app=place.kind == "apps" and place.name != "firefox")
            if outcome.ok:
                worked[place].append(step)
            elif fault := next((why for sign, why in _FAULTS.items() if sign in outcome.text), None):
                lessons[place].append(f"failed: {step}: {fault}")
        place = _place_after(outcome, place)
    for each, steps in worked.items() if has_succeeded else ():
        lessons[each].append("worked: " + "; ".join([step for step, _ in groupby(steps)][:_MOST_STEPS]))
    return lessons


def _place_after(outcome: Outcome, before: Place | None) -> Place | None:
    """A dialog's title names no application, and it belongs to the one before it."""
    app = _TITLES.get(outcome.window.rpartition(" ")[2])
    return site_at(outcome.address) or (Place("apps", app) if app else before)


def _described(intent: Intent, private: set[str], in_app: bool) -> str:
    def is_safe(name: str) -> bool:
        is_short = 0 < len(words_in(name)) <= 5 and len(name) <= 40
        return is_short and not re.search(r"[\d@/$]", name) and not private.intersection(words_in(name))

    action, control = intent.action, intent.control
    verb, target = action["action"], action.get("target", "")
    if verb == "key":
        # Single characters could spell something out.
        return (
            f"key {action['text']}"
            if re.fullmatch(r"((ctrl|alt)\+[\w+]{1,20}|[A-Z]\w{1,11})", action["text"])
            else verb
        )
    if verb == "fill":
        return f"fill {', '.join(map(quoted, filter(is_safe, action['fields'])))}".strip()
    if in_app and len(path := menu_path(target)) > 1 and all(map(is_safe, path)):
        return f"{verb} {quoted(' > '.join(path), 200)}"
    if control and control.role in _INTERFACE and is_safe(control.name):
        return f"{verb} {control.role} {quoted(control.name)}"
    if not control and (named := _NAMED_BY_ROLE.fullmatch(target)) and is_safe(name := named[1] or named[4]):
        return f"{verb} {(named[2] or named[3]).lower()} {quoted(name)}"
    return str(verb)
