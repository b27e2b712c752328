"""The ways to read a target such as `the second Delete button in the row of Ann Lima`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from runner.desktop.colours import COLOURS
from runner.wire.shapes import INPUTS, fold

TEXT = ("text", "paragraph", "section", "label", "heading", "cell", "item", "columnheader", "rowheader", "page", "form")
_FIELDS = ("field", "password", "combobox", "spinbutton")
_ROLE_WORDS = {
    "button": ("button",),
    "link": ("link",),
    "field|text field|text box|textbox|text area|textarea|entry": _FIELDS,
    "input|box": INPUTS,
    "password|password field": ("password",),
    "checkbox|check box|switch|toggle": ("checkbox", "button"),
    "radio|radio button": ("radio",),
    "dropdown|drop-down|combobox|combo box|select|list|listbox": ("combobox", "listbox", "list", "table"),
    "spinbutton": ("spinbutton",),
    "slider": ("slider",),
    "menu": ("menu", "menuitem", "button", "link"),
    "menuitem|menu item|option|item": ("menuitem", "item", "menu", "radio", "cell"),
    "tab": ("tab",),
    "icon|image|picture": ("image", "button", "link"),
    "heading|header|columnheader|rowheader": ("heading", "columnheader", "rowheader"),
    "cell": ("cell", "columnheader", "rowheader"),
    "table": ("table",),
    "form": ("form",),
    "dialog": ("dialog",),
    "canvas": ("canvas",),
    "text|word|words|label": TEXT,
}
_ROLES = {word: roles for words, roles in _ROLE_WORDS.items() for word in words.split("|")}
_ORDINALS = {
    word: index
    for index, words in enumerate(["first 1st", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th"])
    for word in words.split()
} | {"last": -1}
_LINKS = re.compile(r" (?:in|inside|within|of|for|on|from|under|below|after|next to|beside|near) ", re.IGNORECASE)
_PLACES = "row|line|item|card|entry|section|group|form|table|list|dialog|panel|toolbar|menu|frame"
_PLACE_FIRST = re.compile(rf"({_PLACES}) (?:(?:of|for|with|containing|named|called) )?(.+)", re.IGNORECASE)
_PLACE_LAST = re.compile(rf"(?:(.+?)(?:'s|’s)? )?({_PLACES})", re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"|“([^”]*)”|(?<!\w)\'([^\']+)\'(?!\w)')
_CELL = re.compile(r"(?i:(?:the )?(cell ))?((?:.+[.!])?\$?[A-Za-z]{1,3}\$?[1-9]\d*)")
_PRIVATE = 0xF0000


@dataclass(frozen=True)
class Reading:
    name: str
    roles: tuple[str, ...] = ()
    ordinal: int | None = None
    colour: str | None = None
    landmark: str | None = None
    """Words near the control, or the name of what holds it."""
    place: str | None = None
    """What kind of thing holds it: a row, a dialog."""


def cell_in(target: str) -> str | None:
    found = _CELL.fullmatch(target.strip())
    return found[2] if found and (found[1] or found[2].upper() == found[2] or "." in found[2]) else None


def range_in(target: str) -> str | None:
    found = re.fullmatch(
        r"(?i:(?:the )?(?:cells|range) )?((?:.+[.!])?[A-Za-z]{1,3}\d*:[A-Za-z]{1,3}\d*)", target.strip()
    )
    return found[1] if found else None


def menu_path(target: str) -> list[str]:
    masked, literals = _mask(target)
    return [_unmask(part.strip(), literals, keep_quotes=True) for part in re.split(r" (?:>|->|→|›|») ", masked)]


def readings(target: str) -> list[Reading]:
    """The most literal first. Words in quotes are never taken apart."""
    masked, literals = _mask(" ".join(target.split()))
    found = list(_heads(masked))
    for link in _LINKS.finditer(masked):
        for place, landmark in _scopes(masked[link.end() :]):
            found += [replace(head, place=place, landmark=landmark) for head in _heads(masked[: link.start()])]

    def plain(words: str) -> str:
        return fold(_unmask(words, literals))

    whole = Reading(fold(target))
    spelt = (replace(each, name=plain(each.name), landmark=each.landmark and plain(each.landmark)) for each in found)
    return list(dict.fromkeys([whole, *spelt]))[:200]


def _heads(words: str, known: Reading = Reading("")) -> Iterator[Reading]:
    yield replace(known, name=words)
    first, _, rest = words.partition(" ")
    first = first.lower()
    if rest and first == "the" and known == Reading(""):
        yield from _heads(rest, known)
    elif rest and first in _ORDINALS and known.ordinal is None:
        yield from _heads(rest, replace(known, ordinal=_ORDINALS[first]))
    elif rest and first in COLOURS and known.colour is None:
        yield from _heads(rest, replace(known, colour=COLOURS[first]))
    for word, roles in _ROLES.items():
        if words.lower() == word:
            yield replace(known, roles=roles)
        elif words.lower().endswith(f" {word}"):
            yield replace(known, name=words[: -len(word) - 1], roles=roles)
        elif words.lower().startswith(f"{word} "):
            name = re.sub(r"(?i)^(labell?ed|named|called) ", "", words[len(word) + 1 :])
            yield replace(known, name=name, roles=roles)


def _scopes(words: str) -> Iterator[tuple[str | None, str | None]]:
    yield None, words
    bare = re.sub(r"(?i)^the ", "", words)
    yield None, bare
    if first := _PLACE_FIRST.fullmatch(bare):
        yield first[1].lower(), first[2]
    if last := _PLACE_LAST.fullmatch(bare):
        yield last[2].lower(), last[1]


def _mask(text: str) -> tuple[str, list[re.Match[str]]]:
    """Stands one private character in for each quotation."""
    literals: list[re.Match[str]] = []

    def hide(found: re.Match[str]) -> str:
        literals.append(found)
        return chr(_PRIVATE + len(literals) - 1)

    return _QUOTED.sub(hide, text), literals


def _unmask(text: str, literals: list[re.Match[str]], keep_quotes: bool = False) -> str:
    def shown(found: re.Match[str]) -> str:
        return found[0] if keep_quotes else re.sub(r'\\(["\\])', r"\1", found[1] or found[2] or found[3] or "")

    return text.translate({_PRIVATE + index: shown(found) for index, found in enumerate(literals)})
