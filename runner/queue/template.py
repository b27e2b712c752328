"""`{column}` in a batch's task and options. What a cell holds is put in as data, and never looked at again."""

import glob
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote

from runner.errors import BadInput
from runner.queue.table import column_key
from runner.runs.options import inside

_PLACE = re.compile(r"\{\{|\}\}|\{([^{}\n]+)\}")

Cells = Mapping[str, str]
"""By `column_key`."""


def columns_in(template: str) -> list[str]:
    return [name.strip() for name in _PLACE.findall(template) if name]


def fill(template: str, cells: Cells, spell: Callable[[str], str] = str) -> str:
    return _PLACE.sub(lambda found: spell(cells[column_key(found[1])]) if found[1] else found[0][0], template)


def own_words(template: str) -> str:
    return _PLACE.sub(" ", template)


def fill_glob(template: str, cells: Cells) -> str:
    return fill(template, cells, glob.escape)


def fill_target(template: str, cells: Cells) -> str:
    """In a web address, a cell can neither end the host nor add a parameter."""
    is_address = re.match(r"(?i)https?://|[\w.-]+\.[a-z0-9]+(:\d+)?[/?]", template)
    return fill(template, cells, (lambda cell: quote(cell, safe="")) if is_address else str)


def fill_path(template: str, cells: Cells) -> Path:
    """A cell chooses only among what is under the folder that the user wrote out."""
    first = next((found for found in _PLACE.finditer(template) if found[1]), None)
    if not first:
        return Path(fill(template, cells)).absolute()
    cut = template.rfind("/", 0, first.start()) + 1
    folder, name = Path(fill(template[:cut], cells)).absolute(), fill(template[cut:], cells)
    path = inside(folder, name, "it")
    if path.resolve() == folder.resolve():
        raise BadInput(f"it names no file in {folder}.")
    return path
