"""A person's keys and pointer during a takeover, played through the same keyboard and pointer as the agent's."""

import ctypes
from functools import cache

from runner.guest.keyboard import Keyboard
from runner.guest.pointer import Pointer
from runner.wire.channel import Handler

_MODIFIERS = ("Shift", "Control", "Alt")
_APPLIED_ALREADY = ("ISO_Level", "Mode_switch", "dead_", "Caps_Lock", "Num_Lock", "Super", "Meta")
"""The viewer sends the character that these led to, so pressing them here would change it a second time."""
_BUTTONS = range(1, 8)


class RemoteInput:
    def __init__(self, keyboard: Keyboard, pointer: Pointer) -> None:
        self._keyboard = keyboard
        self._pointer = pointer
        self._is_shifted = False
        self._buttons = 0

    def handlers(self) -> dict[str, Handler]:
        return {f"vnc.{call.__name__}": call for call in (self.key, self.point, self.release)}

    async def key(self, keysym: int, down: bool) -> None:
        """Only modifiers are held. The viewer repeats any other key itself, so a late release repeats nothing."""
        character, name = _meaning(keysym)
        if (modifier := name.partition("_")[0]) in _MODIFIERS:
            self._is_shifted = down if modifier == "Shift" else self._is_shifted
            await (self._keyboard.down if down else self._keyboard.up)([f"{modifier}_L"])
        elif down and character.isprintable() and character != " ":
            await self._press_character(character)
        elif down and not name.startswith(_APPLIED_ALREADY):
            await self._keyboard.press([name])

    async def _press_character(self, character: str) -> None:
        """What takes Shift on the person's layout may not on this one."""
        shift = ["Shift_L"] * self._is_shifted
        await self._keyboard.up(shift)
        await self._keyboard.press([character])
        await self._keyboard.down(shift)

    async def point(self, x: int, y: int, buttons: int) -> None:
        await self._pointer.move((x, y))
        changed, self._buttons = self._buttons ^ buttons, buttons
        for button in _BUTTONS:
            if changed >> (button - 1) & 1:
                await self._pointer.hold(button, bool(buttons >> (button - 1) & 1))

    async def release(self) -> None:
        """Lets go of every key and button, whoever pressed it."""
        self._is_shifted, self._buttons = False, 0
        await self._keyboard.up()
        for button in _BUTTONS:
            await self._pointer.hold(button, False)


@cache
def _xkb() -> ctypes.CDLL:
    return ctypes.CDLL("libxkbcommon.so.0")


def _meaning(keysym: int) -> tuple[str, str]:
    """A keysym's character, which is NUL if it has none, and its name."""
    name = ctypes.create_string_buffer(64)
    _xkb().xkb_keysym_get_name(keysym, name, len(name))
    return chr(_xkb().xkb_keysym_to_utf32(keysym)), name.value.decode()
