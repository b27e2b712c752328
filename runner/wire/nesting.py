"""One bound on how deep anything that comes in may nest, well short of where parsers and validators give up."""

import json
from collections.abc import Callable
from typing import Any

MAX_NESTING = 64
_NESTED = (dict, list)


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"it is nested more than {MAX_NESTING} levels deep")


def parse_shallow(text: str | bytes, parse: Callable[..., Any] = json.loads, **options: Any) -> Any:
    """What `parse` makes of the text; or `ValueError`, as for any other fault in it."""
    try:
        value = parse(text, **options)
    except RecursionError:
        raise TooDeep from None
    level = [value] if isinstance(value, _NESTED) else []
    for _ in range(MAX_NESTING):
        children = (each.values() if isinstance(each, dict) else each for each in level)
        level = [child for group in children for child in group if isinstance(child, _NESTED)]
    if level:
        raise TooDeep
    return value
