"""Where Hotdesk keeps its state, and the files that come with it."""

import os
from pathlib import Path


def home() -> Path:
    chosen = os.environ.get("HOTDESK_HOME")
    if chosen:
        return Path(chosen).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("hotdesk", appauthor=False).resolve()


def shipped(package: Path) -> Path:
    """Where `images/` and `suites/` are: inside an installed package, and beside a checkout's."""
    return package / "bundled" if (package / "bundled").is_dir() else package.parent
