"""Where Hotdesk keeps its state."""

import os
from pathlib import Path


def home() -> Path:
    chosen = os.environ.get("HOTDESK_HOME")
    if chosen:
        return Path(chosen).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("hotdesk", appauthor=False).resolve()
