"""The size at which a model gets the screen, so that no server resizes it and shifts the coordinates."""

from dataclasses import dataclass
from math import ceil

from runner.models.turn import View

PATCH = 28


@dataclass(frozen=True)
class ImageLimit:
    long_edge: int = 1920
    patches: int = 2691
    """That of 1920x1080, above which vendors report worse aim."""
    short_edge: int = 1920

    def allows(self, size: tuple[int, int]) -> bool:
        return max(size) <= self.long_edge and min(size) <= self.short_edge and patches(size) <= self.patches


def patches(size: tuple[int, int]) -> int:
    """About what a picture costs in tokens."""
    return ceil(size[0] / PATCH) * ceil(size[1] / PATCH)


def fit(screen: tuple[int, int], limit: ImageLimit, coordinates: str) -> View:
    sizes = ((width, round(width * screen[1] / screen[0])) for width in range(screen[0], 0, -1))
    width, height = next(filter(limit.allows, sizes))
    if coordinates == "pixels28":
        width, height = round(width / PATCH) * PATCH, round(height / PATCH) * PATCH
    return View((width, height), (1000, 1000) if coordinates == "thousandths" else (width, height))
