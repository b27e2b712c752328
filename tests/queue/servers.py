"""A Postgres and an S3 server of the tests' own, on the loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


class Postgres:
    def __enter__(self):
        programs = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
        assert any(programs), "Postgres is not installed; scripts/test installs it."
        self._bin = Path(next(filter(None, programs))).parent
        self._folder = Path(tempfile.mkdtemp(prefix="hotdesk-postgres-"))
        # Postgres refuses to run as root.
        self._user = "nobody" if os.getuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._databases = 0
        self._run("initdb", "--no-sync", "--auth=trust", "--username=hotdesk", "--encoding=UTF8", "--locale=C", "data")
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "-D", "data", "--mode=immediate")

    def new_database(self):
        self._databases += 1
        name = f"queue{self._databases}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self._port), "-U", "hotdesk", name)
        return f"postgresql://hotdesk@127.0.0.1:{self._port}/{name}"

    def dump(self, url):
        return self._run("pg_dump", url)

    def _run(self, program, *arguments):
        line = [self._bin / program, *arguments]
        done = subprocess.run(line, cwd=self._folder, user=self._user, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout


@contextmanager
def s3_bucket():
    """Gives the variables that point a machine at it, and at nothing else."""
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
        boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket="desks")
        yield {name.upper(): value for name, value in keys.items()} | {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "HOTDESK_STORAGE_URL": "s3://desks/queue",
        }
    finally:
        server.stop()
