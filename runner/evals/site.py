"""A case's web site: a folder on the loopback, and a record of what was fetched and posted."""

import hashlib
import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

_MAX_POST = 20 * 2**20


@dataclass
class Site:
    port: int = 0
    visited: list[str] = field(default_factory=list)
    posts: list[dict[str, Any]] = field(default_factory=list)

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@contextmanager
def serve(folder: Path, pages: Mapping[str, bytes]) -> Iterator[Site]:
    """`pages` are served in place of the files at their paths."""
    site = Site()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            site.visited.append(self.path)
            if page := pages.get(urlsplit(self.path).path):
                self._answer(page)
            else:
                super().do_GET()

        def do_POST(self) -> None:
            length = int(self.headers["Content-Length"] or 0)
            if not 0 <= length <= _MAX_POST:
                self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
                return
            site.posts.append({"path": self.path, **_form(self.headers["Content-Type"] or "", self.rfile.read(length))})
            if Path(self.translate_path(self.path)).is_file():
                super().do_GET()
            else:
                self._answer(b"ok")

        def list_directory(self, path: object) -> None:
            """A listing would give away the pages that a case wants found by browsing."""
            self.send_error(HTTPStatus.NOT_FOUND)

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, *_: Any, **__: Any) -> None:
            pass

        def _answer(self, body: bytes) -> None:
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), lambda *request: Handler(*request, directory=str(folder))) as server:
        site.port = server.server_port
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()


def _form(kind: str, body: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(sent := json.loads(body), dict):
            return {"fields": sent, "files": {}}
    if not kind.startswith("multipart/"):
        return {"fields": _grouped(parse_qsl(body.decode(errors="replace"), keep_blank_values=True)), "files": {}}
    fields: list[tuple[str, Any]] = []
    files: list[tuple[str, Any]] = []
    for part in message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=policy.HTTP).iter_parts():
        name, content = str(part.get_param("name", header="Content-Disposition")), part.get_payload(decode=True)
        assert isinstance(content, bytes)
        if filename := part.get_filename():
            files.append((name, {"name": filename, "sha256": hashlib.sha256(content).hexdigest()}))
        elif filename is None:
            fields.append((name, content.decode(errors="replace")))
    return {"fields": _grouped(fields), "files": _grouped(files)}


def _grouped(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, list[Any]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return {name: each[0] if len(each) == 1 else each for name, each in values.items()}
