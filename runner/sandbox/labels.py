"""The labels by which a home finds its own containers, and nobody else's."""

import hashlib

from runner.home import home

RUN = "hotdesk.run"
HOME = "hotdesk.home"


def home_label() -> str:
    return hashlib.sha256(bytes(home())).hexdigest()[:12]


def labels_for(run_id: str) -> dict[str, str]:
    return {RUN: run_id, HOME: home_label()}
