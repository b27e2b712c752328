"""What the words after `open` name: an application, a web address or a file."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from runner.errors import BadInput

_APPS = {
    "calc": "calc|spreadsheet|excel|libreoffice calc",
    "writer": "writer|word|libreoffice writer",
    "impress": "impress|slides|powerpoint|libreoffice impress",
    "firefox": "firefox|browser|mozilla firefox",
    "editor": "editor|text editor|mousepad|notepad",
    "pdf": "pdf|pdf viewer|evince",
}
_SUFFIXES = {
    "calc": ".xlsx .xls .xlsm .ods .csv .tsv",
    "writer": ".docx .doc .odt .rtf",
    "impress": ".pptx .ppt .odp",
    "firefox": ".html .htm .svg .png .jpg .jpeg .gif .webp",
    "pdf": ".pdf",
    "editor": ".txt .md .json .log .xml .yaml .yml .toml .py",
}
APP_NAMED = {name: app for app, names in _APPS.items() for name in names.split("|")}
APP_FOR = {suffix: app for app, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?([/?#]\S*)?")


def web_address(target: str) -> str | None:
    if re.match(r"(?i)https?://\S", target):
        return target
    if _HOST.fullmatch(target) and PurePosixPath(target.partition("/")[0]).suffix.lower() not in APP_FOR:
        return ("http://" if re.match(r"localhost|[\d.]+([:/]|$)", target) else "https://") + target
    return None


def is_app(target: str) -> bool:
    return target.strip().lower() in APP_NAMED


def among_inputs(target: str, inputs: Sequence[Path]) -> str:
    """`--open` may name an input as it is on the host or as it will be in /shared; this returns the second."""
    if is_app(target) or target.lower().startswith(("http://", "https://")):
        return target
    name = PurePosixPath(target.removeprefix("file://").removeprefix("/shared/"))
    for given in (path.absolute() for path in inputs):
        for path in (Path(target).absolute(), given.parent / name):
            if path.is_relative_to(given) and ".." not in path.parts[len(given.parts) :] and os.path.isfile(path):  # noqa: PTH113
                return str(path.relative_to(given.parent))
    # An input that is missing has a better error of its own.
    if web_address(target) or not all(path.exists() for path in inputs):
        return target
    raise BadInput(f"--open {target!r} is no application, web address or input; hand a file in with -i.")
