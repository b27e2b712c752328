"""What a control is part of, as far as that bears on what working it would do."""

from runner.guest.structure import protocol as spi
from runner.guest.structure.link import Link
from runner.guest.structure.nodes import describe, lineage, paths
from runner.guest.structure.page_text import flat_text
from runner.wire.shapes import Surroundings

_LEVELS_AROUND = 3
_MOST_BUTTONS = 6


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
