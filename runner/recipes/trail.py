"""From a run's events to the steps that are worth taking again, aimed by name and with their post-conditions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from runner.desktop import actions
from runner.desktop.actions import names_of, parse_action
from runner.desktop.targets import menu_path
from runner.desktop.tree import quoted
from runner.recipes.format import POINTS
from runner.recipes.template import escaped, map_texts, texts_of
from runner.runs.events import Event, Intent, Outcome

_BEGIN_WITH_THE_POINTER = {
    name
    for kind in (actions.Click, actions.Hover, actions.MouseButton, actions.Drag, actions.Fill, actions.Select)
    for name in names_of(kind)
}
_STEADY_FOCUS = ("field", "password", "combobox", "spinbutton", "button")


@dataclass(frozen=True)
class Reading:
    """A `read` that the recipe can do without, unless something turns out to have come from it."""

    step: dict[str, Any]
    text: str
    place: int
    """How many steps come before it."""


@dataclass
class Trail:
    steps: list[dict[str, Any]] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)


def pressed_nothing(intent: Intent) -> bool:
    """Of a step that failed: a press records its point first, so without one there was none."""
    action = intent.action
    is_aimed_typing = action["action"] == "type" and action.keys() & {"target", "ref", "coordinate"}
    return intent.point is None and bool(action["action"] in _BEGIN_WITH_THE_POINTER or is_aimed_typing)


def taken_steps(events: Iterable[Event]) -> Iterator[tuple[Intent, Outcome]]:
    intent = None
    for event in events:
        if isinstance(event, Intent):
            intent = event
        elif isinstance(event, Outcome) and intent and intent.action["action"] != "invalid":
            yield intent, event


def entered_words(taken: Iterable[tuple[Intent, Outcome]]) -> set[str]:
    texts = (
        text for intent, _ in taken for text, kind in texts_of(intent.action) if kind in ("typed", "field", "cell")
    )
    return {word for text in texts for word in words_in(text)}


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def follow(events: Iterable[Event], screen: str, volatile: set[str]) -> Trail:
    """`volatile` are words that may differ in another run, and so have no place in a post-condition."""
    taken = list(taken_steps(events))
    volatile = volatile | entered_words(taken)
    trail = Trail()
    before_last: Outcome | None = None
    latest: Outcome | None = None
    waited = 0.0

    def close_last_step() -> bool:
        """Where the last step had led by the time that the next began."""
        if not before_last or not latest:
            return False
        last = trail.steps[-1]
        if last["action"] in ("open", "save_as", "focus_window") or last.get("may_fail"):
            return False
        holder = last if last["action"] == "wait_for" else last.get("expect", {})
        derived = {key: it for key, it in _arrival(before_last, latest, volatile).items() if key not in holder}
        if derived:
            last |= derived if holder is last else {"expect": holder | derived}
        return bool(derived)

    for intent, outcome in taken:
        name = intent.action["action"]
        if name == "wait":
            waited += intent.action.get("duration", 1)
        elif name == "read" and outcome.ok and not intent.action.keys() & {"addresses", "ocr"}:
            source = {key: it for key, it in intent.action.items() if key in ("action", "target", "range", "file")}
            trail.readings.append(Reading(_literal(source), outcome.text, len(trail.steps)))
        elif _is_needed(intent, outcome):
            step = _step(intent, outcome, screen)
            is_blind = not step.keys() & {"target", "fields", "focus"} and name != "wait_for"
            if not close_last_step() and waited and is_blind:
                trail.steps.append({"action": "wait", "duration": min(waited, 300)})
            trail.steps.append(step)
            before_last, waited = latest, 0
        latest = outcome
    close_last_step()
    _free_scrolls(trail.steps)
    return trail


def _is_needed(intent: Intent, outcome: Outcome) -> bool:
    name = intent.action["action"]
    if name == "wait_for":
        return outcome.expectation == "met"
    if not parse_action(intent.action).is_input:
        return False
    if outcome.ok or outcome.expectation or name == "shell":
        return True
    return outcome.changed and not pressed_nothing(intent)


def _step(intent: Intent, outcome: Outcome, screen: str) -> dict[str, Any]:
    step, control = dict(intent.action), intent.control
    if outcome.expectation != "met":
        step.pop("expect", None)
    _name_aim(step, intent, outcome)
    step = _literal(step)
    if step.keys() & POINTS:
        there = (
            control.model_dump(mode="json", include={"role", "name", "box"}, exclude_defaults=True) if control else {}
        )
        step["seen"] = {"screen": screen} | {key: it for key, it in there.items() if it}
    elif control and not intent.point and control.role in _STEADY_FOCUS and control.name and "target" not in step:
        step["focus"] = escaped(control.name)
    if step["action"] == "focus_window":
        step["target"] = _steady_title(outcome.window) if step["target"].isdecimal() else step["target"]
    names = list(intent.action.get("fields", ()))
    if stop := next((at for at, name in enumerate(names) if outcome.text.startswith(f"At {quoted(name)}: ")), 0):
        step["fields"] = dict(islice(step["fields"].items(), stop))
    elif not outcome.ok and not outcome.expectation:
        step["may_fail"] = True
    # A limit that suited the recording would defeat the recipe's patience with a slow page.
    (step if step["action"] == "wait_for" else step.get("expect", {})).pop("timeout", None)
    return step


def _name_aim(step: dict[str, Any], intent: Intent, outcome: Outcome) -> None:
    control, name = intent.control, step["action"]
    prefix = "start_" if name == "left_click_drag" else ""
    aims = [prefix + key for key in ("target", "ref", "coordinate")]
    given = step.get(aims[0])
    if not intent.point or not step.keys() & aims or (given and (name == "scroll" or len(menu_path(given)) > 1)):
        return
    # On these it matters where, and not only what, is pressed.
    is_positional = control and (control.role == "slider" or (control.role == "paragraph" and not outcome.address))
    for key in aims:
        step.pop(key, None)
    if control and control.target and (given or not (is_positional or "coordinate" in step)):
        step[aims[0]] = control.target
    else:
        step[aims[2]] = list(intent.point)
    if prefix and step.pop("ref", None) is not None:
        # Only the report says where such a drag ended.
        step["target"] = outcome.text.rpartition(" to ")[2].partition(". Expectation")[0].removesuffix(".")


def _free_scrolls(steps: list[dict[str, Any]]) -> None:
    """Where the wheel was turned matters only to coordinates that come after it."""
    for step in reversed(steps):
        if step["action"] == "scroll" and "coordinate" in step:
            del step["coordinate"], step["seen"]
        elif "seen" in step:
            return


def _literal(step: dict[str, Any]) -> dict[str, Any]:
    return map_texts(step, lambda text, _: escaped(text))


def _arrival(before: Outcome, after: Outcome, volatile: set[str]) -> dict[str, str]:
    def is_steady(text: str) -> bool:
        return not re.search(r"[\d%{@/]", text) and not volatile.intersection(words_in(text))

    conditions = {}
    title = _steady_title(after.window)
    if title and is_steady(title) and title != _steady_title(before.window):
        conditions["window"] = title
    # Only the first part of a path: what follows it tends to name one record.
    first = urlsplit(after.address or "").path.removeprefix("/shared").strip("/").partition("/")[0]
    if first and is_steady(first) and f"/{first}" not in (before.address or ""):
        conditions["address"] = f"/{first}"
    return conditions


def _steady_title(title: str) -> str:
    """The application's name or the dialog's, without the document's."""
    return re.split(" [—-] ", title)[-1]
