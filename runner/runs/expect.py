"""The globs of `--expect`. As in `.gitignore`, one without a slash matches a name at any depth."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from runner.errors import BadInput


def parse_glob(glob: str) -> tuple[str, ...]:
    path = PurePosixPath(glob.removeprefix("/shared/"))
    if path.is_absolute() or not path.parts or {"..", "~"} & set(path.parts):
        raise BadInput(f"--expect {glob!r} is not in the shared folder; give a name in it, such as report.xlsx.")
    if glob.endswith("/"):
        return *path.parts, "**", "*"
    return path.parts if "/" in glob else ("**", glob)


def unmatched(globs: Sequence[str], paths: Sequence[str]) -> list[str]:
    def is_met(pattern: tuple[str, ...]) -> bool:
        return any(_matches(pattern, path.split("/")) for path in paths)

    return [glob for glob in globs if not is_met(parse_glob(glob))]


def _matches(pattern: Sequence[str], names: Sequence[str]) -> bool:
    if not pattern or not names:
        return not pattern and not names
    wanted, name = pattern[0], names[0]
    # A dot file is never delivered, so a wildcard must not be content with one.
    visible = wanted.startswith(".") or not name.startswith(".")
    if wanted == "**":
        return _matches(pattern[1:] or ["*"], names) or (visible and _matches(pattern, names[1:]))
    return visible and (name == wanted or fnmatchcase(name, wanted)) and _matches(pattern[1:], names[1:])
