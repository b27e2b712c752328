"""Long text a page at a time, or only the lines that mention something."""

import re

from runner.errors import ActionFailed

PAGE = 12_000
"""Characters: about 3,000 tokens."""
_AROUND = 400
_UNASKED = 4000
_BRACKETED = r"\[(?:\[[^\][]*\]|[^\][])*\]"
"""A link, a button or a field; a link may hold an image."""
HIDDEN = re.compile(rf"\[may be hidden from a reader: (?:(?:{_BRACKETED}|[^\][])*|[^\]]*)\]")
"""How `read` marks what a person would not see, links and all."""


def paged(text: str, page: int, find: str | None = None, size: int = PAGE) -> str:
    if find:
        text = _mentions(text, find.casefold())
    breaks = [0]
    while len(text) - breaks[-1] > size:
        line_end = text.rfind("\n", breaks[-1] + size // 2, breaks[-1] + size)
        breaks.append(line_end + 1 if line_end >= 0 else breaks[-1] + size)
    if page > len(breaks):
        raise ActionFailed(f"There is no page {page}; the last is {len(breaks)}.")
    piece = text[breaks[page - 1] : breaks[page] if page < len(breaks) else None].rstrip("\n") or "(no text)"
    return piece if len(breaks) == 1 else f"{piece}\n[Page {page} of {len(breaks)}; `page` goes on, `find` searches.]"


def opening_of(text: str) -> str:
    """As much as is worth telling unasked."""
    return as_quotation(text[:_UNASKED]) + "… [`read` gives the rest.]" * (len(text) > _UNASKED)


def as_quotation(text: str) -> str:
    """So that no line of a page or a file can pass for the user's, whose words come in the same message."""
    return "\n".join(f"> {line}" for line in text.splitlines())


def _mentions(text: str, words: str) -> str:
    """Each matching line, under the heading or table header that it falls under."""
    found: list[str] = []
    count, heading = 0, None
    for line in text.split("\n"):
        if (at := line.casefold().find(words)) >= 0:
            count += 1
            start = max(0, at - _AROUND)
            found += filter(
                None, [heading, "…" * bool(start) + line[start : at + _AROUND] + "…" * (len(line) > at + _AROUND)]
            )
            heading = None
        elif line.startswith("#"):
            heading = line[:_AROUND]
    return "\n".join([f"{count} line{'s' * (count != 1)} found.", *found])
