"""Finding out a server that drops pictures without a word, and telling a model what it can see."""

from collections.abc import Awaitable, Callable

from runner.models.endpoint import Endpoint
from runner.models.prompt import Part, Prompt
from runner.models.wires.base import Heard, Request, Wire

BLIND = (
    "You cannot see images, and no screenshot will reach you. Work from the text alone: use `snapshot` and `read`, and "
    "act by `ref`, by a control's exact label or by keyboard. Never guess coordinates or say how the screen looks."
)
UNSURE = "If you get no picture where one is announced, say so and work from the text; never guess what it shows."
FEWEST_PICTURE_TOKENS = 32
"""The smallest vision models spend 64 on a picture, and a placeholder for a dropped one takes under 20."""


def notice(sees: bool, endpoint: Endpoint) -> str:
    """What to add to the system prompt."""
    return f"\n\n{BLIND}" if not sees else f"\n\n{UNSURE}" if endpoint.self_hosted else ""


async def drops_pictures(
    wire: Wire, hear: Callable[[Request], Awaitable[Heard]], picture: bytes, text: str, counted: int
) -> bool:
    """Judges by token counts, given that a request with `text` and `picture` was counted as `counted` tokens."""

    async def count(*parts: Part) -> int:
        request = Request(wire.tell(Prompt(parts=["Hi", *parts]), []), max_tokens=1)
        return (await hear(request)).usage.input_tokens

    size = len(text.encode(errors="replace"))
    if not size / 6 < counted < size / 2.5 + 100:
        # Too few to be a true count, which leaves no way to tell; or too many for the text alone.
        return False
    plain = await count()
    return 0 < plain < counted and await count(picture) - plain < FEWEST_PICTURE_TOKENS
