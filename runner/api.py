"""The Python interface: `run` gives a task to the agent, and `Desktop` gives you the desktop to drive."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, Unpack

from runner.agent.start import run_agent
from runner.desktop.actions import Action
from runner.desktop.desk import Desk, Observation
from runner.desktop.session import Observer
from runner.errors import ActionFailed, BadInput
from runner.runs.events import Event
from runner.runs.options import build_task
from runner.runs.result import Result
from runner.settings import Habit

__all__ = ["Desktop", "Observation", "Result", "run"]


class Options(TypedDict, total=False):
    """The command line's options, under the same names. Any other setting may be given too."""

    input: str | Path | Sequence[str | Path]
    output: str | Path
    open: str | Sequence[str]
    expect: str | Sequence[str]
    schema: str | Path | dict[str, Any]
    model: str
    base_url: str
    max_steps: int
    max_cost: float
    timeout: float
    idle_timeout: float
    network: Literal["open", "ask", "none"]
    allow_host: Sequence[str]
    expose: Sequence[int]
    secret: Sequence[str]
    approve: Sequence[str]
    confirm: Literal["stakes", "strict", "all"]
    attended: bool
    pace: Literal["fast", "human"]
    gui_only: bool
    without: Sequence[Habit]
    learn: bool
    screen: str
    runtime: str


async def run(task: str, *, on_event: Callable[[Event], None] | None = None, **options: Unpack[Options]) -> Result:
    """Raises a `HotdeskError` if the run cannot begin. Once it has, the result's `status` says how it went."""
    return await run_agent(build_task("run", {"task": task, **options}), Observer(on_event or (lambda _: None)))


class Desktop:
    """A fresh desktop for the length of an `async with` block. Afterwards, `result` lists the files it left."""

    id: str
    files: Path
    """The shared folder. What is in it came from the container, and may be links until the desktop has ended."""
    result: Result

    def __init__(self, **options: Unpack[Options]) -> None:
        self._task = build_task("desk", options)

    async def __aenter__(self) -> Self:
        self._desk = Desk()
        self._session = await self._desk.start(self._task, Observer())
        self.id, self.files = self._session.run.id, self._session.run.files
        return self

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type:
            self._session.stop()
        self._desk.close()
        self.result = await self._desk.ended()

    async def do(self, *actions: Mapping[str, Any] | Action, check: bool = False) -> Observation:
        """Runs actions in order until one fails; with `check`, a failure raises `ActionFailed`."""
        if not hasattr(self, "_session"):
            raise BadInput("Use the desktop in a block: `async with Desktop() as desktop:`.")
        observation = await self._desk.do(actions)
        if check and not observation.ok:
            raise ActionFailed(observation.text)
        return observation
