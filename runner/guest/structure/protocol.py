"""The parts of AT-SPI's D-Bus interface that are used here, with its roles and states under short names."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Question(NamedTuple):
    interface: str
    member: str
    signature: str = ""
    body: tuple[Any, ...] = ()


def method(name: str, signature: str = "", *body: Any) -> Question:
    interface, member = name.split(".")
    return Question(f"org.a11y.atspi.{interface}", member, signature, body)


def attribute(name: str) -> Question:
    interface, member = name.split(".")
    return Question("org.freedesktop.DBus.Properties", "Get", "ss", (f"org.a11y.atspi.{interface}", member))


ROOT = "/org/a11y/atspi/accessible/root"
NULL = "/org/a11y/atspi/null"
EMBEDDED = "\ufffc"
"""Stands in a text for a child object."""
ON_SCREEN = 0
LABELLED_BY, EMBEDS = 2, 13

ROLE = method("Accessible.GetRole")
STATE = method("Accessible.GetState")
NAME = attribute("Accessible.Name")
DESCRIPTION = attribute("Accessible.Description")
PARENT = attribute("Accessible.Parent")
CHILD_COUNT = attribute("Accessible.ChildCount")
CHILDREN = method("Accessible.GetChildren")
RELATIONS = method("Accessible.GetRelationSet")
EXTENTS = method("Component.GetExtents", "u", ON_SCREEN)
TEXT = method("Text.GetText", "ii", 0, -1)
NUMBER = attribute("Value.CurrentValue")
LINK_ADDRESS = method("Hyperlink.GetURI", "i", 0)
PAGE_ADDRESS = method("Document.GetAttributeValue", "s", "DocURL")

_NUMBERS = {
    "alert": (2, 101, 102),
    "app": (75,),
    "button": (43, 62, 129),
    "canvas": (6, 18),
    "cell": (56,),
    "checkbox": (7, 130),
    "columnheader": (10, 57),
    "combobox": (11,),
    "dialog": (9, 16, 19, 22),
    "document": (82, 93, 94),
    "field": (12, 61, 79),
    "form": (87,),
    "frame": (28,),
    "group": (20, 30, 36, 39, 46, 49, 53, 68, 99),
    "heading": (83,),
    "image": (26, 27, 80),
    "label": (29,),
    "link": (88,),
    "list": (31, 121),
    "listbox": (98,),
    "item": (32, 91),
    "menu": (33, 41),
    "menubar": (34,),
    "menuitem": (8, 35, 45),
    "page": (95,),
    "paragraph": (73, 81, 105, 122, 123),
    "password": (40,),
    "progress": (42, 103),
    "radio": (44,),
    "region": (71, 72, 109, 110),
    "row": (90,),
    "rowheader": (47, 58),
    "scrollbar": (48,),
    "section": (85,),
    "separator": (50,),
    "sheet": (92,),
    "slider": (51,),
    "spinbutton": (52,),
    "status": (54,),
    "tab": (37,),
    "table": (55, 65, 66),
    "tabs": (38,),
    "toolbar": (63,),
    "tooltip": (64,),
    "window": (23, 69),
}
_ROLES = {number: role for role, numbers in _NUMBERS.items() for number in numbers}

ACTIVE, BUSY, DEFUNCT, ENABLED, OPAQUE, SELECTED, SHOWING, MANAGES_DESCENDANTS = 1, 3, 6, 8, 19, 23, 25, 31
IS_DEFAULT = 39
EXPANDABLE = 9
_STATES = {
    2: "armed",
    4: "checked",
    7: "editable",
    10: "expanded",
    11: "focusable",
    12: "focused",
    16: "modal",
    17: "multiline",
    20: "pressed",
    SELECTED: "selected",
    SHOWING: "showing",
    33: "required",
    36: "invalid",
}


def role_name(number: int | None) -> str:
    return _ROLES.get(number or 0, "text")


def has(state: list[int] | None, bit: int) -> bool:
    return bool(state and state[bit // 32] >> bit % 32 & 1)


def state_names(state: list[int]) -> list[str]:
    names = [name for bit, name in _STATES.items() if has(state, bit)]
    return names if has(state, ENABLED) else [*names, "disabled"]


def matches(states: Iterable[int] = (), roles: Iterable[str] = (), most: int = 0) -> Question:
    """Descendants, in document order, that have all of `states` and any of `roles`. The application does the walk."""
    every, some, canonical_order = 1, 2, 1
    role_bits = _bits((number for role in roles for number in _NUMBERS[role]), words=5)
    rule = [_bits(states, words=2), every, {}, every, role_bits, some if roles else every, [], every, False]
    return method("Collection.GetMatches", "(aiia{ss}iaiiasib)uib", rule, canonical_order, most, True)


def _bits(numbers: Iterable[int], words: int) -> list[int]:
    packed = sum({1 << number for number in numbers}).to_bytes(4 * words, "little")
    return [int.from_bytes(packed[at : at + 4], "little", signed=True) for at in range(0, len(packed), 4)]
