"""What a user asked for, as stored in `task.json`."""

from pathlib import Path
from typing import Any, Literal

from runner.settings import Settings, Strict


class Task(Strict):
    version: Literal[1] = 1
    kind: Literal["run", "replay", "desk"] = "run"
    text: str = ""
    is_users_words: bool = True
    """False if `text` and `open` came from data or another program, so that a host named in them is not allowed."""
    holds_data: bool = False
    """Its text or steps carry something private, such as a batch's row."""
    users_words: str = ""
    """What the user did write of a text that is not all theirs, such as a batch's template."""
    inputs: tuple[Path, ...] = ()
    output: Path | None = None
    open: tuple[str, ...] = ()
    expect: tuple[str, ...] = ()
    answer_schema: dict[str, Any] | None = None
    keep: bool = False
    settings: Settings = Settings()
