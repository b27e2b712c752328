"""What came of a run, as stored in `result.json`."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from runner.settings import Strict

Status = Literal["succeeded", "failed", "stopped", "error"]
Claimed = Literal["done", "impossible", "fault_found"]


class FileInfo(Strict):
    path: str
    """Relative to `files/`."""
    bytes: int
    sha256: str


class RefusedHost(Strict):
    host: str
    port: int
    reason: str
    flag: str | None
    """The option that would allow it, if one would."""


class Result(Strict):
    version: Literal[1] = 1
    id: str
    dir: Path
    task: str
    status: Status | Literal["running"]
    """`running` is never stored: it is what a reader is told of a run that has not ended."""
    reason: str = ""
    answer: Any = None
    claim: Claimed | None = None
    """How the model said that the task ended, if that was accepted."""
    files: list[FileInfo] = Field(default_factory=list)
    delivered: dict[str, Path] = Field(default_factory=dict)
    """Where each file was copied to, by its path in `files`."""
    incomplete_downloads: list[str] = Field(default_factory=list)
    refused_hosts: list[RefusedHost] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    """Sentences about files that were left out, renamed or not delivered."""
    screenshot: Path | None = None
    started: float
    seconds: float
    turns: int
    actions: int
    usage: dict[str, int]
    cost_usd: float | None
