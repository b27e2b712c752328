"""The connection to Docker."""

import docker
from docker.errors import DockerException

from runner.errors import EnvironmentFault


def connect() -> docker.APIClient:
    """A client of the engine that the `docker` command would use, which has answered once."""
    try:
        return docker.from_env().api
    except DockerException as error:
        raise EnvironmentFault(_explain(error)) from error


def _explain(error: DockerException) -> str:
    # docker-py passes on the socket's error only as text.
    if "PermissionError" in str(error):
        return "This user may not use Docker; run `sudo usermod -aG docker $USER` and log in again."
    if "Connection" in str(error):
        return (
            "Docker is not answering; start it (or install it from https://docs.docker.com/get-docker/) "
            "and check that `docker info` works."
        )
    return f"Docker cannot be used ({error}); correct DOCKER_HOST or the Docker context until `docker info` works."
