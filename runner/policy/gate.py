"""Whether an action may go ahead: by the application policy, by what was granted beforehand, or by asking."""

from collections.abc import Awaitable, Callable
from typing import Any

from runner.errors import ActionFailed, TaskFailed
from runner.policy.stakes import Deed, inside_stake, outside_stake
from runner.policy.steering import Steering
from runner.runs.events import Decision, Event
from runner.runs.task import Task
from runner.settings import APPS, Settings

_MEANINGS = {
    "buy": "may buy or book something",
    "pay": "may move money",
    "send": "may send something",
    "post": "may publish something",
    "delete": "may delete something",
    "password": "enters a password",
    "card": "enters a card's details",
    "shortcut": "may close or erase something",
    "shell": "may delete or overwrite files",
    "close": "closes a window that the agent did not open",
}


def hidden_apps(settings: Settings) -> list[str]:
    """Those that the agent may neither see nor touch."""
    barred = (*settings.blocked_apps, *settings.protected_apps)
    return [app for app in APPS if app in barred or (settings.allowed_apps and app not in settings.allowed_apps)]


class Gate:
    def __init__(self, task: Task, steering: Steering, emit: Callable[[Event], None]) -> None:
        self._settings = task.settings
        self._ends_unanswered = task.kind != "desk"
        self._steering = steering
        self._emit = emit
        self._refused_places: set[str | int] = set()
        self._approved_apps: set[str] = set()

    async def admit_app(self, app: str, *, to_open: bool = False) -> None:
        settings = self._settings
        # A protected application may be opened, for the user to work in.
        if app in hidden_apps(settings) and not (
            to_open and app in settings.protected_apps and app not in settings.blocked_apps
        ):
            self._emit(Decision(question=None, approved=False, by="policy", text=f"use of {app}"))
            raise ActionFailed(f"The user does not let you use {app}.")
        if app in settings.ask_apps and app not in self._approved_apps and not self._is_granted("app", f"use of {app}"):
            await self._ask(f"Let the agent use {app}?", "app")
            self._approved_apps.add(app)

    async def admit(self, deed: Deed, picture: Callable[[], Awaitable[dict[str, Any]]]) -> bool:
        """Raises unless the deed may be done. True if a person was asked, and so time has passed."""
        if deed.window:
            await self.admit_app(deed.window.app)
        level = self._settings.confirm
        place = deed.address.partition("#")[0] if deed.address else deed.window.id if deed.window else ""
        kind = outside_stake(deed) or (inside_stake(deed) if level != "stakes" else None)
        if place in self._refused_places:
            why = "comes after something that you refused here"
        elif (kind or level == "all") and not self._is_granted(kind or "all", deed.summary):
            why = _MEANINGS.get(kind or "", "")
        else:
            return False
        where = f" on {deed.address[:200]}" if deed.address else ""
        question = f"Allow this: {deed.summary}{where}?" + (f" It {why}." if why else "")
        try:
            await self._ask(question, kind or "all", **await picture())
        except ActionFailed:
            if self._steering.is_attended:
                self._refused_places.add(place)
            raise
        return True

    def _is_granted(self, kind: str, what: str) -> bool:
        is_granted = bool({kind, "all"} & set(self._settings.approve))
        if is_granted and kind != "all":
            self._emit(Decision(question=None, approved=True, by="flag", text=f"{kind}: {what}"))
        return is_granted

    async def _ask(self, question: str, kind: str, **about: Any) -> None:
        answer = await self._steering.confirm(question, flag=f"--approve {kind}", **about)
        if answer is None:
            error = TaskFailed if self._ends_unanswered else ActionFailed
            raise error(
                f'An action needed approval, and nobody gave it: "{question}" `--approve {kind}` grants it beforehand.'
            )
        if not answer:
            raise ActionFailed("The user refused this, and that rules out every other way to the same end.")
