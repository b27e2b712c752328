"""Colours by their everyday names."""

import colorsys

_HUES = ((15, "red"), (42, "orange"), (70, "yellow"), (170, "green"), (255, "blue"), (300, "purple"), (340, "pink"))
COLOURS = {name: name for name in (*(name for _, name in _HUES), "black", "white", "grey")} | {
    "gray": "grey",
    "violet": "purple",
}


def colour_name(rgb: tuple[int, int, int]) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*(part / 255 for part in rgb))
    if value < 0.2:
        return "black"
    if saturation < 0.18:
        return "white" if value > 0.96 else "grey"
    return next((name for limit, name in _HUES if hue * 360 < limit), "red")
