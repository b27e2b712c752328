"""How the caller's pictures and coordinates relate to the screen."""

from dataclasses import dataclass

from runner.errors import ActionFailed
from runner.wire.shapes import Point


@dataclass(frozen=True)
class Frame:
    screen: Point
    image: Point
    space: Point
    """What the caller's coordinates count up to."""

    @classmethod
    def plain(cls, screen: Point) -> "Frame":
        return cls(screen, screen, screen)

    def to_screen(self, coordinate: tuple[float, float]) -> Point:
        """The far edge itself is allowed, since regions end there and some models count from 1."""
        (x, y), (width, height) = coordinate, self.space
        if not (0 <= x <= width and 0 <= y <= height):
            raise ActionFailed(f"[{x:g}, {y:g}] is off the screen, which is {width} by {height}.")
        return _scaled(x, width, self.screen[0]), _scaled(y, height, self.screen[1])

    def to_caller(self, point: Point) -> list[int]:
        return [_scaled(point[0], self.screen[0], self.space[0]), _scaled(point[1], self.screen[1], self.space[1])]


def _scaled(value: float, out_of: int, size: int) -> int:
    return min(round(value * size / out_of), size - 1)
