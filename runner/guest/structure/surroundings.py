"""What a control is part of: what tells it from others like it, and what bears on what working it would do."""

from runner.guest.structure import protocol as spi
from runner.guest.structure.link import Link
from runner.guest.structure.nodes import describe, lineage, own_words, path_of, paths
from runner.guest.structure.page_text import flat_text
from runner.wire.shapes import CONTROLS, Node, Setting, Surroundings

_LEVELS_AROUND = 3
_MOST_BUTTONS = 6
_MOST_TWINS_CHECKED = 400
_MOST_NEIGHBOURS = 8


async def setting_of(link: Link, path: str) -> Setting:
    line = await describe(link, await lineage(link, [path]))
    page = next((node for node in reversed(line) if node.role == "page"), None)
    if not page or page is line[0]:
        return Setting()
    control, holders = line[0], line[1 : line.index(page) + 1]
    alike = [] if control.role == "text" else paths(await link.one(path_of(page), spi.matches(roles=[control.role])))
    names = await link.each(alike, spi.NAME) if len(alike) <= _MOST_TWINS_CHECKED else []
    twins = max(0, sum(own_words(name) == control.name for name in names) - 1)
    if row := next((node for node in holders if node.role in ("row", "item")), None):
        cells = paths(await link.one(path_of(row), spi.CHILDREN))[:12]
        return Setting(twins, True, _besides(control, [row.text, *await flat_text(link, cells, most_objects=12)]))
    for branch, holder in zip(line, holders[:5] if twins else [], strict=False):
        if words := await _words_before(link, control, branch, holder):
            return Setting(twins, False, words)
    return Setting(twins)


async def _words_before(link: Link, control: Node, branch: Node, holder: Node) -> list[str]:
    """Back to the last control like it, since the holder may be a flat run of many cards."""
    children = paths(await link.one(path_of(holder), spi.CHILDREN))
    place = children.index(path_of(branch)) if path_of(branch) in children else 0
    earlier = children[max(0, place - _MOST_NEIGHBOURS) : place]
    roles, texts = await link.each(earlier, spi.ROLE), await flat_text(link, earlier, most_objects=12)
    start = max((index + 1 for index, text in enumerate(texts) if control.name and control.name in text), default=0)
    words = [
        text for role, text in zip(roles[start:], texts[start:], strict=True) if spi.role_name(role) not in CONTROLS
    ]
    return _besides(control, words or [holder.text * (holder.role != "page")])


def _besides(control: Node, texts: list[str]) -> list[str]:
    return [text[:80] for text in texts if text and text != control.name]


async def surroundings_of(link: Link, path: str, with_buttons: bool) -> Surroundings:
    line = await lineage(link, [path])
    roles = [spi.role_name(role) for role in await link.each(line, spi.ROLE)]
    around = Surroundings(is_in_form="form" in roles)
    pages = [each for each, role in zip(line, roles, strict=True) if role == "page"]
    if addresses := await link.each(pages, spi.PAGE_ADDRESS):
        around.frame_address = addresses[0]
        # A frame may be `about:srcdoc` or a blob, and still act for the site that holds it.
        around.address = next((each for each in addresses if (each or "").startswith("http")), addresses[-1])
    dialog = next((each for each, role in zip(line, roles, strict=True) if role in ("dialog", "alert")), None)
    if dialog := dialog or (line[roles.index("frame") - 1] if not pages and "frame" in roles[1:] else None):
        around.dialog_text = (await flat_text(link, [dialog]))[0][:1000]
    if with_buttons and pages:
        around.buttons = await describe(link, await _buttons_for_enter(link, line, roles))
    return around


async def _buttons_for_enter(link: Link, line: list[str], roles: list[str]) -> list[str]:
    """A form's default button; where there is none, the few buttons closest by, which a script may press."""
    holders = [line[roles.index("form")]] if "form" in roles else line[1 : 1 + _LEVELS_AROUND]
    for states in ([spi.IS_DEFAULT], []):
        for holder in holders:
            if found := paths(await link.one(holder, spi.matches(states, ["button"], most=_MOST_BUTTONS + 1))):
                return found if len(found) <= _MOST_BUTTONS else []
    return []
