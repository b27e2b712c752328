"""Finding a suite's cases, and choosing among them."""

import random
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from runner.errors import BadInput
from runner.evals.case import Case
from runner.evals.folder import CASE, FolderCase
from runner.evals.miniwob import episodes
from runner.home import shipped
from runner.settings import suggestion


def choose_cases(suite: str, only: Sequence[str], split: str | None, sample: int | None, seed: int) -> list[Case]:
    folder = shipped(Path(__file__).parents[1]) / "suites/office" if suite == "office" else Path(suite).resolve()
    if suite == "miniwob":
        found: dict[str, Case | Path] = {episode.name: episode for episode in episodes()}
    else:
        found = {path.parent.name: path.parent for path in sorted([*folder.glob(CASE), *folder.glob(f"*/{CASE}")])}
    if not found:
        raise BadInput(f"{suite!r} is not `office`, `miniwob` or a folder of cases, each with its {CASE}.")
    for glob in only:
        if not any(fnmatchcase(name, glob) for name in found):
            raise BadInput(f"No case of {suite} matches {glob!r}.{suggestion(glob, list(found))}")
    named = [case for name, case in found.items() if not only or any(fnmatchcase(name, glob) for glob in only)]
    cases = [FolderCase.load(case) if isinstance(case, Path) else case for case in named]
    cases = [case for case in cases if not split or case.is_held_out == (split == "held-out")]
    if len(cases) < (sample or 1):
        raise BadInput(f"That leaves {len(cases)} cases of {suite}, which is too few.")
    return sorted(random.Random(seed).sample(cases, sample or len(cases)), key=lambda case: case.name)
