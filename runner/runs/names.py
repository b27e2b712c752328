"""File names that are safe to store, show and copy."""

import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import PurePosixPath

DECEPTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Control characters, those that reorder text, and bytes that are not UTF-8."""

_LONGEST_STEM = 200
_LONGEST_SUFFIX = 12


def safe_name(name: str) -> str:
    return DECEPTIVE.sub("_", name)


def is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


def alternatives(name: str) -> Iterator[str]:
    """`report.xlsx`, `report-2.xlsx`, `report-3.xlsx` and so on, never longer than a file system allows."""
    yield name
    suffix = PurePosixPath(name).suffix[:_LONGEST_SUFFIX]
    stem = name.removesuffix(suffix).encode()[:_LONGEST_STEM].decode(errors="ignore")
    for number in count(2):
        yield f"{stem}-{number}{suffix}"


def free_name(name: str, folder: int) -> str:
    return next(each for each in alternatives(name) if not _is_taken(each, folder))


def _is_taken(name: str, folder: int) -> bool:
    try:
        os.lstat(name, dir_fd=folder)
    except FileNotFoundError:
        return False
    return True
