"""Removing what a killed process may have left with the engine."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from docker import APIClient
from docker.errors import APIError

from runner.runs.store import is_alive
from runner.sandbox.engine import connect
from runner.sandbox.image import remove_outdated_images
from runner.sandbox.labels import HOME, RUN, home_label


def sweep() -> list[str]:
    """Returns a line for each thing removed."""
    engine = connect()
    containers = [f"Removed the container of run {run_id}" for run_id in remove_ownerless(engine)]
    return containers + [f"Removed the image {tag}" for tag in remove_outdated_images(engine)]


def remove_ownerless(engine: APIClient) -> list[str]:
    """A container ends with its owner, unless the owner died between making it and starting it."""
    removed = []
    for container in engine.containers(all=True, filters={"label": f"{HOME}={home_label()}"}):
        run_id = container["Labels"].get(RUN, "")
        if not is_alive(run_id):
            with suppress(APIError):
                engine.remove_container(container["Id"], force=True)
                removed.append(run_id)
    return removed


def kill_all() -> int:
    """Ends every container of this home at once, without its owner's help. Returns how many runs they were of."""
    engine = connect()
    containers = engine.containers(filters={"label": f"{HOME}={home_label()}"})

    def kill(container_id: str) -> None:
        with suppress(APIError):
            engine.kill(container_id)

    with ThreadPoolExecutor(max_workers=10) as pool:
        list(pool.map(kill, [container["Id"] for container in containers]))
    return len({container["Labels"].get(RUN) for container in containers})
