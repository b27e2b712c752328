"""Files that applications leave about while they work, which are not results."""

import re
from collections.abc import Iterator, Mapping

_SCRATCH = re.compile(r"(^|/)(\.~lock\.[^/]*#|lu\w{4,}\.tmp|\.goutputstream-\w+)(/|$)")
"""LibreOffice's locks and temporary files, and GTK's."""
_PART = ".part"
_RANDOM_PIECE = re.compile(r"\.[\w-]{8}(?=\.|$)")


def is_scratch(path: str) -> bool:
    return _SCRATCH.search(path) is not None


def downloads(sizes: Mapping[str, int]) -> dict[str, str]:
    """Maps each half-finished download to the name it was to get, which until then is an empty placeholder."""
    return {
        path: next((name for name in _final_names(path) if sizes.get(name) == 0), path)
        for path in sizes
        if path.endswith(_PART)
    }


def _final_names(path: str) -> Iterator[str]:
    """Firefox downloads `data.zip` as `data.zip.part` or as `data.Xy3_k9Qa.zip.part`."""
    name = path.removesuffix(_PART)
    yield name
    for piece in _RANDOM_PIECE.finditer(name):
        yield name[: piece.start()] + name[piece.end() :]
