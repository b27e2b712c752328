"""Real key events for any character, through XTEST.

A character that the layout lacks is bound to a spare key. Bindings are never undone, and change only once the
application has read the keys before them, because it looks a key up when it gets to it and not when it was pressed.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from Xlib import XK, X
from Xlib.ext.xtest import fake_input

from runner.guest.display import Display
from runner.guest.settle import Settler
from runner.guest.windows import Windows
from runner.wire.channel import Failure

Key = tuple[int, bool]
"""A key code, and whether it needs Shift."""

_CONTROL_CHARACTERS = {"\n": XK.XK_Return, "\t": XK.XK_Tab}
_KEYS_BETWEEN_PINGS = 256
_KEYSYMS = {name[3:].lower(): value for name, value in vars(XK).items() if name.startswith("XK_")}


def keysym_of(character: str) -> int:
    code = ord(character)
    return _CONTROL_CHARACTERS.get(character) or (code if code <= 0xFF else 0x01000000 + code)


def _is_queued(keysym: int, before: int, app: str | None) -> bool:
    """LibreOffice queues Enter and Tab as commands, which later letters overtake; Calc only if they end no entry."""
    controls = _CONTROL_CHARACTERS.values()
    return keysym in controls and (app in ("writer", "impress") or (app == "calc" and before in controls))


class Keyboard:
    def __init__(self, display: Display, windows: Windows, settler: Settler) -> None:
        self._settler = settler
        self._display = display
        self._windows = windows
        info = display.x.display.info
        self._first = info.min_keycode
        self._rows = [
            list(row) for row in display.x.get_keyboard_mapping(self._first, info.max_keycode - self._first + 1)
        ]
        self._spare = [code for code, row in enumerate(self._rows, self._first) if not any(row) and code > 8]
        self._layout: dict[int, Key] = {}
        for shifted in (False, True):
            for code, row in enumerate(self._rows, self._first):
                self._layout.setdefault(row[shifted], (code, shifted))
        # The first key with "<" is one that US keyboards lack, and pages would see an odd `code` for it.
        self._layout[XK.XK_less] = (self._layout[XK.XK_comma][0], True)
        self._bound: dict[int, Key] = {}
        self._shift = self._layout[XK.XK_Shift_L][0]
        self._held: list[int] = []

    async def type(self, text: str) -> None:
        if self._display.root.query_pointer().mask & X.LockMask:
            await self.press(["Caps_Lock"])
        front = self._windows.front()
        app, before = front.app if front else None, XK.XK_Return
        for run in self._runs(map(keysym_of, text)):
            await self._bind(run)
            for keysym in run:
                codes = self._codes([keysym])
                self._send(X.KeyPress, codes)
                self._send(X.KeyRelease, reversed(codes))
                # At once, so that the application works on this key while the next is being made.
                self._display.x.flush()
                if _is_queued(keysym, before, app):
                    await self._windows.caught_up()
                    await self._settler.settle(quiet=0.008, limit=5)
                before = keysym
            await self._windows.caught_up()

    async def press(self, keys: list[str], repeat: int = 1) -> None:
        codes = [code for code in await self._chord(keys) if code not in self._held]
        for _ in range(repeat):
            self._send(X.KeyPress, codes)
            self._send(X.KeyRelease, reversed(codes))
        self._display.x.sync()

    async def down(self, keys: list[str]) -> None:
        codes = [code for code in await self._chord(keys) if code not in self._held]
        self._held += codes
        self._send(X.KeyPress, codes)
        self._display.x.sync()

    async def up(self, keys: list[str] | None = None) -> None:
        """Without `keys`, lets go of all."""
        codes = list(self._held) if keys is None else await self._chord(keys)
        self._held = [code for code in self._held if code not in codes]
        self._send(X.KeyRelease, reversed(codes))
        self._display.x.sync()

    async def _chord(self, keys: list[str]) -> list[int]:
        keysyms = [keysym_of(key) if len(key) == 1 else _KEYSYMS.get(key.lower(), 0) for key in keys]
        if 0 in keysyms:
            raise Failure(
                f"{keys[keysyms.index(0)]!r} is not a key. Use names such as Return, Escape, Page_Down, F5 or ctrl+s; "
                "to enter text, use `type`."
            )
        await self._bind(keysyms)
        return self._codes(keysyms)

    def _codes(self, keysyms: list[int]) -> list[int]:
        codes: list[int] = []
        for keysym in keysyms:
            code, shifted = self._layout.get(keysym) or self._bound[keysym]
            codes += [self._shift, code] if shifted else [code]
        return list(dict.fromkeys(codes))

    def _runs(self, keysyms: Iterable[int]) -> Iterator[list[int]]:
        """Splits text so that the foreign characters of each piece fit on the spare keys."""
        run: list[int] = []
        foreign: set[int] = set()
        for keysym in keysyms:
            is_new = keysym not in self._layout and keysym not in foreign
            if len(run) == _KEYS_BETWEEN_PINGS or (is_new and len(foreign) == 2 * len(self._spare)):
                yield run
                run, foreign = [], set()
            run.append(keysym)
            if keysym not in self._layout:
                foreign.add(keysym)
        yield run

    async def _bind(self, keysyms: list[int]) -> None:
        # The commonest get the places that need no Shift.
        foreign = [keysym for keysym, _ in Counter(keysyms).most_common() if keysym not in self._layout]
        if all(keysym in self._bound for keysym in foreign):
            return
        await self._windows.caught_up()
        slots = [(code, shifted) for shifted in (False, True) for code in self._spare]
        self._bound = dict(zip(foreign, slots, strict=False))
        for keysym, (code, shifted) in self._bound.items():
            row = self._rows[code - self._first]
            # Both levels are always filled, or X takes a lone capital for the upper half of a pair.
            row[:2] = [row[0], keysym] if shifted else [keysym, keysym]
        # One request for all: the window manager takes a moment over each.
        low, high = self._spare[0] - self._first, self._spare[-1] - self._first
        self._display.x.change_keyboard_mapping(self._spare[0], [tuple(row) for row in self._rows[low : high + 1]])
        self._display.x.sync()

    def _send(self, event: int, codes: Iterable[int]) -> None:
        for code in codes:
            fake_input(self._display.x, event, code)
