"""What a person would take for the label of an input on a page, whether or not the page says that it is."""

from runner.guest.structure import protocol as spi
from runner.guest.structure.link import Link
from runner.wire.shapes import CONTROLS

_LEVELS = 3
_LONGEST = 80


async def caption_of(link: Link, path: str, comes_after: bool) -> str:
    """The words just before the input, or just after it, looking outwards through wrappers such as a table's cell."""
    for _ in range(_LEVELS):
        _, parent = await link.one(path, spi.PARENT) or ("", spi.NULL)
        index, text = await link.ask([(path, spi.method("Accessible.GetIndexInParent")), (parent, spi.TEXT)])
        if index is None or index < 0:
            return ""
        between = (text or "").split(spi.EMBEDDED)[index + comes_after : index + comes_after + 1]
        if lines := "".join(between).strip().splitlines():
            return _short(lines[0 if comes_after else -1])
        beside = index + (1 if comes_after else -1)
        found = await link.one(parent, spi.method("Accessible.GetChildAtIndex", "i", beside)) if beside >= 0 else None
        if found and found[1] != spi.NULL:
            role, words = await link.ask([(found[1], spi.ROLE), (found[1], spi.TEXT)])
            if words and words.startswith(spi.EMBEDDED) and words.strip() == spi.EMBEDDED:
                inner = await link.one(found[1], spi.method("Accessible.GetChildAtIndex", "i", 0)) or found
                role, words = await link.ask([(inner[1], spi.ROLE), (inner[1], spi.TEXT)])
            return "" if spi.role_name(role) in CONTROLS or spi.EMBEDDED in (words or "") else _short(words or "")
        path = parent
    return ""


def _short(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= _LONGEST else ""
