"""What the guest reports. The host validates each one before use."""

import re
import unicodedata
from dataclasses import dataclass, field

MAX_TEXT = 5_000_000
"""Characters in one text, which keeps it within a frame in any script that people write in."""

TITLE_BAR = 21
"""Its height in pixels. A window's box leaves it out."""

Point = tuple[int, int]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in screen pixels."""

INPUTS = ("field", "password", "combobox", "spinbutton", "checkbox", "radio", "slider", "listbox")
CONTROLS = (*INPUTS, "button", "link", "menu", "menuitem", "tab")

_ARROWS = "▾▼▸►▶›»‹«←→↗⌄\ue000-\uf8ff"
"""With the private characters that icon fonts use."""
_ORNAMENTS = re.compile(rf"^[\s*{_ARROWS}]+|(?:\.{{3}}|[\s:*{_ARROWS}]){{1,8}}$")


def fold(text: str) -> str:
    """A label without what people leave out when they name it: case, spacing, and marks such as `…`, `:` or `*`."""
    plain = " ".join(unicodedata.normalize("NFKC", text).replace("\ufffc", " ").replace("’", "'").casefold().split())
    return _ORNAMENTS.sub("", plain) or plain


def centre(box: Box) -> Point:
    return (box[0] + box[2]) // 2, (box[1] + box[3]) // 2


def area(box: Box) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def contains(box: Box, point: Point) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]


def overlap(one: Box, other: Box) -> Box:
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def hull(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


@dataclass
class Window:
    id: int
    title: str
    app: str
    pid: int
    is_dialog: bool
    is_front: bool
    box: Box


@dataclass
class Node:
    """One accessible object. Its id is never used for another."""

    id: str
    role: str
    name: str = ""
    text: str = ""
    """A field's value, or the words that a piece of text shows itself, leaving out its children's."""
    states: list[str] = field(default_factory=list)
    box: Box = (0, 0, 0, 0)
    parent: str | None = None
    caption: str = ""
    """The words beside an input, which a page may not have tied to it."""


@dataclass
class Setting:
    """What tells a control from others like it."""

    twins: int = 0
    """Other controls with its role and name."""
    is_in_row: bool = False
    neighbours: list[str] = field(default_factory=list)
    """The words of its row, or of the nearest container that has any."""


@dataclass
class Surroundings:
    """What a control in the browser is part of."""

    address: str | None = None
    frame_address: str | None = None
    """Of the innermost frame, which is who gets what is typed."""
    is_in_form: bool = False
    dialog_text: str = ""
    buttons: list[Node] = field(default_factory=list)
    """Those that Enter may press."""


@dataclass
class Word:
    """What OCR read."""

    text: str
    box: Box
    line: int


@dataclass
class Situation:
    """Where things stand, and what has happened since the last time this was asked."""

    windows: list[Window] = field(default_factory=list)
    address: str | None = None
    focus: Node | None = None
    prompt: Node | None = None
    """A message box in front: a window of its own, or the browser's on behalf of a page."""
    appeared: list[tuple[str, bool]] = field(default_factory=list)
    """Each new text, and whether it is still there."""
    failed_requests: list[str] = field(default_factory=list)
    crashed: list[str] = field(default_factory=list)

    @property
    def front(self) -> Window | None:
        return next((window for window in self.windows if window.is_front), None)
