"""A run's pictures. `0003-00007.jpg` is the seventh, and was taken after three actions had begun."""

from pathlib import Path

SCREENS = "screens"


def screen_path(actions: int, number: int) -> str:
    return f"{SCREENS}/{actions:04}-{number:05}.jpg"


def stored_screens(run_folder: Path) -> list[tuple[int, str]]:
    """Each picture's count of actions and its path, oldest first."""
    numbers = sorted(tuple(map(int, path.stem.split("-"))) for path in run_folder.glob(f"{SCREENS}/[0-9]*-*[0-9].jpg"))
    return [(actions, screen_path(actions, number)) for actions, number in numbers]
