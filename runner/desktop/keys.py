"""Key chords under all the names that models and people give them, as X names."""

import re

_SPELLINGS = {
    "Control_L": "ctrl control ctl controlleft leftctrl ctrlleft",
    "Control_R": "controlright rightctrl ctrlright",
    "Shift_L": "shift shiftleft leftshift",
    "Shift_R": "shiftright rightshift",
    "Alt_L": "alt option opt altleft leftalt",
    "Alt_R": "altright rightalt altgr",
    "Super_L": "super win windows",
    "Return": "enter ret",
    "KP_Enter": "numpadenter",
    "Escape": "esc",
    "BackSpace": "bksp",
    "Delete": "del",
    "Insert": "ins",
    "space": "spacebar",
    "Left": "arrowleft leftarrow",
    "Right": "arrowright rightarrow",
    "Up": "arrowup uparrow",
    "Down": "arrowdown downarrow",
    "Page_Up": "pageup pgup",
    "Page_Down": "pagedown pgdn pgdown",
    "Caps_Lock": "capslock caps",
    "Num_Lock": "numlock",
    "Scroll_Lock": "scrolllock",
    "Print": "printscreen prtsc prtscr",
    "Menu": "contextmenu apps",
    "KP_Add": "numpadadd add",
    "KP_Subtract": "numpadsubtract subtract",
    "KP_Multiply": "numpadmultiply",
    "KP_Divide": "numpaddivide",
    "KP_Decimal": "numpaddecimal",
    "equal": "equals",
    "minus": "dash hyphen",
    "period": "dot",
    "grave": "backquote backtick",
    "apostrophe": "quote",
}
_NAMES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
# A model that thinks of a Mac means by cmd+s what ctrl+s does here.
_NAMES |= dict.fromkeys(("cmd", "command", "meta", "controlormeta"), "Control_L")
_HYPHENATED = re.compile(r"(?i)\b(ctrl|control|alt|shift|cmd|super)-(?=.)")


def parse_chord(text: str) -> list[str]:
    """`ctrl+shift+T`, `Ctrl-S`, `ctrl++`. Whether each key exists is for the X server's side to say."""
    if len(text) == 1:
        return [{"\n": "Return", "\t": "Tab"}.get(text, text)]
    keys = [key.strip() or "space" for key in re.findall(r"\s*(\+|[^+]+)\s*\+?", _HYPHENATED.sub(r"\1+", text))]
    # In a chord, a capital is how shortcuts are written and does not ask for Shift.
    return [_name(key.lower() if len(key) == 1 and len(keys) > 1 else key) for key in keys]


def only_modifiers(text: str) -> str:
    """Any other key that was held for a click would be pressed without an approval having judged it."""
    if not all(re.fullmatch(r"(?i)(control|shift|alt|super)_[lr]", key) for key in parse_chord(text)):
        raise ValueError("should name only keys to hold, such as ctrl or shift")
    return text


def _name(key: str) -> str:
    plain = re.sub(r"[\s_-]", "", key).lower()
    if coded := re.fullmatch(r"key([a-z])|(?:digit|numpad|kp)(\d)", plain):
        return coded[1] or coded[2]
    return _NAMES.get(plain, key)
