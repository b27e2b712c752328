"""What an action is about to do, and whether a person should agree to it first. This is a heuristic."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from runner.policy import lexicon
from runner.wire.shapes import Node, Window

_DESTRUCTIVE_KEYS = {("Alt_L", "f4"), ("Control_L", "w"), ("Control_L", "f4"), ("Control_L", "q"), ("delete",)}
_CLOSING_KEYS = _DESTRUCTIVE_KEYS - {("delete",)}
_CLOSING_LABEL = re.compile(r"(?i)(close( document| window| tab)?|quit|exit( libreoffice)?)")
_DESTRUCTIVE_COMMAND = re.compile(
    r"(?<![\w.-])(rm|rmdir|mv|shred|truncate|dd|unlink|rmtree)\b|\bos\.(remove|unlink|replace|rename)|\.unlink\("
    r"|\s-delete\b|\bsed\s+(-\w*i|--in-place)|(?<![>&\d=-])>(?![>&=]|\s*/(dev|tmp)/)"
)
_CARD_NUMBER = re.compile(r"(?<!\d)[2-6](?:[ -]?\d){12,18}(?!\d)")


@dataclass(frozen=True)
class Deed:
    summary: str
    window: Window | None = None
    address: str | None = None
    """Of the page that it acts on, if that is on a site and so beyond the sandbox."""
    operates: Sequence[Node] = ()
    """The controls that it would set off, by a click or by a key."""
    dialog_text: str = ""
    """What the dialog says in which it acts."""
    field: Node | None = None
    text: str = ""
    """What it enters into the field."""
    keys: Sequence[str] = ()
    command: str = ""
    is_strange_window: bool = False
    """The agent did not open the window that it acts on."""


def outside_stake(deed: Deed) -> str | None:
    """The kind of thing, if any, that it does on a site and that cannot be undone."""
    if not deed.address:
        return None
    if deed.field and deed.text:
        if deed.field.role == "password":
            return "password"
        if lexicon.asks_for_a_card(f"{deed.field.name} {deed.field.caption}") or _has_card_number(deed.text):
            return "card"
    for control in deed.operates:
        label, is_button = control.name or control.text, control.role in ("button", "menuitem")
        if control.role == "field":
            kind = "send" if lexicon.asks_for_a_message(f"{control.name} {control.caption}") else None
        elif lexicon.is_agreement(label) and deed.dialog_text:
            kind = lexicon.kind_of_label(label, is_button) or lexicon.kind_of_question(deed.dialog_text)
        else:
            kind = lexicon.kind_of_label(label, is_button)
        if kind:
            return kind
    return None


def inside_stake(deed: Deed) -> str | None:
    """What it may destroy within the sandbox."""
    keys = tuple(key if key.endswith("_L") else key.lower() for key in deed.keys if not key.startswith("Shift"))
    closes = keys in _CLOSING_KEYS or any(_CLOSING_LABEL.fullmatch(each.name) for each in deed.operates)
    if closes and deed.is_strange_window:
        return "close"
    if keys in _DESTRUCTIVE_KEYS:
        return "shortcut"
    return "shell" if _DESTRUCTIVE_COMMAND.search(deed.command) else None


def _has_card_number(text: str) -> bool:
    def passes_luhn(number: str) -> bool:
        digits = [int(digit) for digit in reversed(re.sub(r"\D", "", number))]
        return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0

    return any(map(passes_luhn, _CARD_NUMBER.findall(text)))
