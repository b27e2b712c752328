"""The one definition of the actions. The agent's tool, MCP, `desk do`, recipes and the Python API all use it.

An action's docstring is its entry in the manual; `habits.worded` explains the passages in «».
"""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, Field, StrictBool, ValidationError, field_validator, model_validator

from runner.desktop.keys import only_modifiers
from runner.errors import ActionFailed
from runner.settings import Strict, explain, suggestion

Number = Annotated[float, Field(allow_inf_nan=False)]
Coordinate = tuple[Number, Number]
Words = Annotated[str, Field(min_length=1, max_length=2000)]
Modifiers = Annotated[str, AfterValidator(only_modifiers)]
Duration = Annotated[float, Field(ge=0, le=300)]
MAX_TYPED = 20_000
MAX_CELLS = 200_000


class Expect(Strict):
    text: Words | None = None
    no_text: Words | None = None
    window: Words | None = None
    address: Words | None = None
    value: str | None = Field(None, coerce_numbers_to_str=True)
    file: Words | None = None
    timeout: Duration | None = None

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not self.conditions:
            raise ValueError("needs one of text, no_text, window, address, value or file")
        return self

    @property
    def conditions(self) -> dict[str, str]:
        return self.model_dump(include=set(Expect.model_fields) - {"timeout"}, exclude_none=True)


class Action(Strict):
    action: str
    expect: Expect | None = None

    is_input: ClassVar[bool] = True
    """Whether it can change anything."""
    bypasses_interface: ClassVar[bool] = False

    def scaled(self, scale: Callable[[Coordinate], Coordinate]) -> Self:
        def convert(name: str, value: Any) -> Any:
            if name == "region":
                return (*scale(value[:2]), *scale(value[2:]))
            return tuple(map(scale, value)) if name == "path" else scale(value)

        spatial = {name: getattr(self, name, None) for name in ("coordinate", "start_coordinate", "path", "region")}
        return self.model_copy(update={name: convert(name, value) for name, value in spatial.items() if value})

    def plain(self) -> dict[str, Any]:
        return {"action": self.action} | self.model_dump(mode="json", exclude_defaults=True)


class Aimed(Action):
    coordinate: Coordinate | None = None
    ref: int | None = None
    target: Words | None = None

    needs_aim: ClassVar[bool] = False

    @property
    def is_aimed(self) -> bool:
        return self.coordinate is not None or self.is_named

    @property
    def is_named(self) -> bool:
        return self.ref is not None or self.target is not None

    @model_validator(mode="after")
    def _is_aimed_once(self) -> Self:
        if self.needs_aim and not self.is_aimed:
            raise ValueError("give a `target`, a `ref` or a `coordinate`")
        if self.ref is not None and (self.target or self.coordinate):
            raise ValueError("give `ref` without `target` or `coordinate`")
        return self


class Click(Aimed):
    """AIM; `text` holds modifier keys such as ctrl."""

    action: Literal[
        "left_click", "right_click", "middle_click", "double_click", "triple_click", "back_click", "forward_click"
    ] = "left_click"
    text: Modifiers | None = None


class Hover(Aimed):
    """AIM: hover, for menus and tooltips."""

    action: Literal["mouse_move"] = "mouse_move"
    text: Modifiers | None = None
    needs_aim = True


class MouseButton(Aimed):
    """optional AIM."""

    action: Literal["left_mouse_down", "left_mouse_up"]


class Drag(Aimed):
    """from «structure:`start_target`, `start_ref` or »`start_coordinate` to AIM, or along a `path` of points."""

    action: Literal["left_click_drag"] = "left_click_drag"
    start_coordinate: Coordinate | None = None
    start_ref: int | None = None
    start_target: Words | None = None
    path: tuple[Coordinate, ...] | None = Field(None, min_length=2, max_length=500)
    text: Modifiers | None = None

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if not self.path and not self.is_aimed:
            raise ValueError("give the end as `target`, `ref` or `coordinate`, or give a `path`")
        return self


class Scroll(Aimed):
    """`scroll_direction` (up, down, left, right), `scroll_amount` in wheel clicks, optional AIM."""

    action: Literal["scroll"] = "scroll"
    scroll_direction: Literal["up", "down", "left", "right"] = "down"
    scroll_amount: int = Field(5, ge=0, le=200)
    text: Modifiers | None = None


def typeable(text: str) -> str:
    if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]", text):
        raise ValueError("should hold no control character but newline and tab")
    return re.sub(r"\r\n?", "\n", text)


class Type(Aimed):
    """`text`, exactly, where the focus is, or after a click on AIM; \\n is Enter and \\t is Tab.«checks: Reads it
    back.»"""

    action: Literal["type"] = "type"
    text: str = Field(max_length=MAX_TYPED, coerce_numbers_to_str=True)

    _clean = field_validator("text")(typeable)


class Key(Action):
    """`text` such as Return or ctrl+shift+s; optional `repeat`."""

    action: Literal["key"] = "key"
    text: Words
    repeat: int = Field(1, ge=1, le=100)


class HoldKey(Action):
    """`text`; `duration` in seconds for hold_key."""

    action: Literal["hold_key", "key_down", "key_up"]
    text: Words
    duration: Duration = 1


class Fill(Action):
    """`fields`: {target: value}. Replaces text, ticks boxes (true or false), picks options, sets dates (2027-01-31)
    and uploads files by name«checks:; then reports what each holds»."""

    action: Literal["fill"] = "fill"
    fields: dict[Words, StrictBool | Annotated[str, Field(max_length=MAX_TYPED, coerce_numbers_to_str=True)]] = Field(
        min_length=1, max_length=100
    )

    @field_validator("fields")
    @classmethod
    def _clean(cls, fields: dict[str, bool | str]) -> dict[str, bool | str]:
        return {name: typeable(value) if isinstance(value, str) else value for name, value in fields.items()}


class Select(Aimed):
    """the `option` of the list at AIM."""

    action: Literal["select"] = "select"
    option: Words = Field(coerce_numbers_to_str=True)
    needs_aim = True


class WriteCells(Action):
    """`rows` (lists of numbers, text, ISO dates or =formulas; a leading ' forces text; null empties) into the open
    spreadsheet from cell `start`, such as A1 or Sheet2.A1. Reports the results."""

    action: Literal["write_cells"] = "write_cells"
    start: Words = "A1"
    rows: list[list[str | StrictBool | Number | None]] = Field(min_length=1)
    bypasses_interface = True

    @field_validator("rows")
    @classmethod
    def _is_a_block(cls, rows: list[list[Any]]) -> list[list[Any]]:
        if not 0 < sum(map(len, rows)) <= MAX_CELLS:
            raise ValueError(f"should hold 1 to {MAX_CELLS:,} cells")
        return rows


class SaveAs(Action):
    """the front document as `file`, in the format that its ending names (xlsx, docx, pptx, pdf, csv, odt…)."""

    action: Literal["save_as"] = "save_as"
    file: Words
    bypasses_interface = True


class Open(Action):
    """`target`: a web address, a file, or calc, writer, impress, firefox, editor or pdf. An address replaces the
    front tab unless `new_tab`. The start of a page or document is reported."""

    action: Literal["open"] = "open"
    target: Words
    new_tab: bool = False


class FocusWindow(Action):
    """`target`: an application, part of a title, or an id from `windows`."""

    action: Literal["focus_window"] = "focus_window"
    target: Words = Field(coerce_numbers_to_str=True)


class Shell(Action):
    """run a bash `command` beside the desktop, with the same /shared but no display or network; optional `timeout`."""

    action: Literal["shell"] = "shell"
    command: str = Field(min_length=1, max_length=100_000)
    timeout: float = Field(60, gt=0, le=600)
    bypasses_interface = True


class Looking(Action):
    is_input = False


class Read(Looking):
    """the whole text of the front page, document, sheet or PDF, off-screen too; or of one `target` or `ref`, a sheet
    `range`, a `file`, or several `addresses`. `find` keeps matching lines, `page` goes on, `ocr` reads pixels."""

    action: Literal["read"] = "read"
    target: Words | None = None
    ref: int | None = None
    range: Words | None = None
    file: Words | None = None
    addresses: tuple[Words, ...] = Field((), max_length=10)
    find: Words | None = None
    page: int = Field(1, ge=1)
    ocr: bool = False


class Snapshot(Looking):
    """the visible controls, each with a ref. With a region's `ref`, what is inside it."""

    action: Literal["snapshot"] = "snapshot"
    ref: int | None = None


class Locate(Looking):
    """the point that `target` means, without pressing."""

    action: Literal["locate"] = "locate"
    target: Words


class WaitFor(Looking, Expect):
    """the fields of `expect`, given directly; waits up to `timeout` (10 s)."""

    action: Literal["wait_for"] = "wait_for"


class Wait(Looking):
    """`duration` in seconds. Rarely needed: every action waits for the screen to settle."""

    action: Literal["wait"] = "wait"
    duration: Duration = 1


class Zoom(Looking):
    """a close look at `region` [x0, y0, x1, y1]."""

    action: Literal["zoom"] = "zoom"
    region: tuple[Number, Number, Number, Number]


class Look(Looking):
    """no fields."""

    action: Literal["screenshot", "windows", "cursor_position"]


KINDS: tuple[type[Action], ...] = (
    *(Click, Hover, MouseButton, Drag, Scroll, Type, Key, HoldKey, Fill, Select, WriteCells, SaveAs, Open),
    *(FocusWindow, Read, Snapshot, Locate, WaitFor, Wait, Zoom, Look, Shell),
)


def names_of(kind: type[Action]) -> tuple[str, ...]:
    return get_args(kind.model_fields["action"].annotation)


_BY_NAME = {name: kind for kind in KINDS for name in names_of(kind)}
_SYNONYMS = {"click": "left_click", "hover": "mouse_move", "drag": "left_click_drag", "press": "key"}


def parse_action(given: object) -> Action:
    if isinstance(given, Action):
        return given
    if not isinstance(given, Mapping) or not isinstance(name := given.get("action"), str):
        raise ActionFailed('An action is an object such as {"action": "key", "text": "Return"}.')
    name = _SYNONYMS.get(name, name)
    if name not in _BY_NAME:
        raise ActionFailed(f"There is no action {name!r:.60}.{suggestion(name, list(_BY_NAME))}")
    # Some vendors send every field of the schema, with null for those that they do not mean.
    fields = {key: value for key, value in given.items() if value is not None} | {"action": name}
    try:
        return _BY_NAME[name].model_validate(fields)
    except ValidationError as invalid:
        raise ActionFailed(f"In {name}, {explain(invalid, _BY_NAME[name])}") from invalid
