"""A case that is a folder: `case.toml`, a checker, and perhaps a site and a reference recipe."""

import ast
import asyncio
import tomllib
from base64 import b64encode
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.errors import BadInput
from runner.evals.site import Site, serve
from runner.recipes.format import Recipe, parse_recipe
from runner.runs.options import Request
from runner.runs.result import Claimed, Result
from runner.runs.store import hold_lock
from runner.runs.task import Task
from runner.sandbox.container import Blueprint
from runner.sandbox.engine import connect
from runner.sandbox.image import ensure_image
from runner.sandbox.sandbox import start_toolbox
from runner.settings import read_toml, validate

CASE, CHECKER, REFERENCE = "case.toml", "check.py", "reference.toml"
_SITE = "{{site}}"
_CHECK_SECONDS = 120
_MAX_CHECKER_BYTES = 10**7


class _Definition(Request):
    ends: Claimed = "done"
    held_out: bool = False
    near_miss: tuple[str, str] | None = None


@dataclass(frozen=True)
class FolderCase:
    folder: Path
    definition: _Definition
    files: dict[str, str]
    """The checker and what lies beside it, and the suite's modules; in Base64."""

    @classmethod
    def load(cls, folder: Path) -> "FolderCase":
        definition = validate(_Definition, read_toml(folder / CASE), str(folder / CASE))
        if not definition.task.strip():
            raise BadInput(f"{folder / CASE} has no `task`.")
        if not (folder / CHECKER).is_file():
            raise BadInput(f"{folder} has no {CHECKER}, so nothing could score it.")
        return cls(folder, definition, _checker_files(folder))

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_held_out(self) -> bool:
        return self.definition.held_out

    @property
    def ends(self) -> Claimed:
        return self.definition.ends

    def site(self, seed: int) -> AbstractContextManager[Site]:
        return serve(self.folder / "site", {}) if (self.folder / "site").is_dir() else nullcontext(Site())

    def options(self, site: Site) -> dict[str, Any]:
        options = self.definition.options(self.folder, str(self.folder / CASE))
        return {key: value for key, value in options.items() if key not in ("ends", "held_out", "near_miss")} | {
            "task": self.definition.task.replace(_SITE, site.address),
            "open": [target.replace(_SITE, site.address) for target in self.definition.open],
        }

    async def situation(self, site: Site) -> str:
        return ""

    async def fault(self, task: Task, result: Result, site: Site) -> str | None:
        """In a container of its own: the host opens no document from a run, and the agent has had the run's."""
        facts = {"answer": result.answer, "posts": site.posts, "visited": site.visited}
        # Without the run's lock, the next run to start would take this container for a leftover.
        with hold_lock(result.dir), closing(await asyncio.to_thread(connect)) as engine:
            image = await asyncio.to_thread(ensure_image, engine, lambda _: None)
            blueprint = Blueprint(engine, image, result.id, result.dir / "files", task.settings, is_read_only=True)
            async with start_toolbox(blueprint) as toolbox:
                fault = await toolbox.call("check", files=self.files, facts=facts, extra_seconds=_CHECK_SECONDS)
        return None if fault is None else str(fault)

    def recipe(self, *, as_near_miss: bool) -> Recipe:
        path, change = self.folder / REFERENCE, self.definition.near_miss
        document = read_toml(path)
        if as_near_miss:
            text = path.read_text(encoding="utf-8-sig")
            if not change or change[0] not in text:
                raise BadInput(f"{self.folder / CASE} needs a `near_miss` whose first text is in {REFERENCE}.")
            try:
                document = tomllib.loads(text.replace(*change))
            except tomllib.TOMLDecodeError as error:
                raise BadInput(f"The `near_miss` of {self.name} leaves no valid TOML: {error}.") from error
        return parse_recipe(document, self.folder, str(path))


def _checker_files(folder: Path) -> dict[str, str]:
    """A checker that cannot run would fail every model, so it is refused before any is paid for."""
    paths = [path for path in (*folder.glob("../*.py"), *folder.iterdir()) if path.is_file()]
    if sum(path.stat().st_size for path in paths) > _MAX_CHECKER_BYTES:
        raise BadInput(f"The files in {folder} pass {_MAX_CHECKER_BYTES // 10**6} MB; put large inputs in a subfolder.")
    for path in (path for path in paths if path.suffix == ".py"):
        try:
            ast.parse(path.read_bytes(), path.name)
        except (SyntaxError, ValueError) as error:
            raise BadInput(f"{path} is not valid Python: {error}.") from error
    return {path.name: b64encode(path.read_bytes()).decode() for path in paths}
