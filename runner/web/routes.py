"""What the page's server answers. Everything under /api needs the token; see `guard`."""

import asyncio
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from runner.errors import BadInput, HotdeskError
from runner.queue.switch import allow_work, stop_everything
from runner.runs import control
from runner.runs.halt import is_halted
from runner.runs.store import REPORT, encode
from runner.settings import Strict, validate
from runner.web import downloads
from runner.web.address import Address, redeem
from runner.web.batches import batch_bars
from runner.web.catalogue import Catalogue
from runner.web.detail import detail
from runner.web.novnc import NoVnc
from runner.web.submit import submit
from runner.web.uploads import received
from runner.web.view import relay


class _Words(Strict):
    text: str


class _Verdict(Strict):
    approved: bool
    question: int


class _Viewer(Strict):
    viewer: str


_COMMANDS: dict[str, type[Strict]] = {
    "say": _Words,
    "decide": _Verdict,
    **dict.fromkeys(("pause", "resume", "stop"), Strict),
    **dict.fromkeys(("take_control", "hand_back"), _Viewer),
}
"""Those of an owner's commands that the page may give, and with what."""


class _Answers:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._catalogue = Catalogue()
        self._novnc = NoVnc()

    def enter(self, request: Request) -> Response:
        is_good = redeem(request.path_params["ticket"])
        return _json({"token": self._address.token}) if is_good else _json({"error": "That ticket is used up."}, 401)

    def runs(self, request: Request) -> Response:
        listing = self._catalogue.listing(_number(request, "most", 50), request.query_params.get("words", ""))
        return _json(listing | {"is_halted": is_halted()})

    def batches(self, _: Request) -> Response:
        return _json(batch_bars())

    def run(self, request: Request) -> Response:
        return _json(detail(self._catalogue, request.path_params["run"], _number(request, "offset", 0)))

    async def submit(self, request: Request) -> Response:
        async with received(request.stream()) as form:
            return _json({"id": await submit(form)})

    async def command(self, request: Request) -> Response:
        folder, name = self._folder(request), request.path_params["command"]
        if name not in _COMMANDS:
            raise BadInput("The page has no such command.")
        async with received(request.stream()) as form:
            arguments = validate(_COMMANDS[name], form.fields, "the request").model_dump()
            if name == "say":
                arguments["inputs"] = list(map(str, form.files))
            return _json({"result": await asyncio.to_thread(control.request, folder, name, **arguments)})

    def halt(self, _: Request) -> Response:
        stop_everything()
        return _json({})

    def go(self, _: Request) -> Response:
        allow_work()
        return _json({})

    def screen(self, request: Request) -> Response:
        return downloads.picture(self._folder(request), request.path_params["name"])

    def file(self, request: Request) -> Response:
        return downloads.attachment(self._folder(request) / "files", request.path_params["path"])

    def report(self, request: Request) -> Response:
        folder = self._folder(request)
        return downloads.attachment(folder, REPORT, f"hotdesk-{folder.name}.html")

    def novnc(self, request: Request) -> Response:
        return Response(self._novnc.module(request.path_params["path"]), media_type="text/javascript")

    async def view(self, socket: WebSocket) -> None:
        try:
            await relay(socket, self._folder(socket), socket.path_params["viewer"])
        except HotdeskError:
            await socket.close()

    def _folder(self, connection: HTTPConnection) -> Path:
        return self._catalogue.folder_of(connection.path_params["run"])


def application(address: Address) -> Starlette:
    answers = _Answers(address)
    routes = [
        Route("/api/runs", answers.runs),
        Route("/api/runs", answers.submit, methods=["POST"]),
        Route("/api/batches", answers.batches),
        Route("/api/stop", answers.halt, methods=["POST"]),
        Route("/api/go", answers.go, methods=["POST"]),
        Route("/api/runs/{run}", answers.run),
        Route("/api/runs/{run}/report", answers.report),
        Route("/api/runs/{run}/screens/{name}", answers.screen),
        Route("/api/runs/{run}/files/{path:path}", answers.file),
        Route("/api/runs/{run}/{command}", answers.command, methods=["POST"]),
        WebSocketRoute("/api/runs/{run}/view/{viewer}", answers.view),
        Route("/enter/{ticket}", answers.enter, methods=["POST"]),
        Route("/novnc/{path:path}", answers.novnc),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=routes, exception_handlers=dict.fromkeys((HotdeskError, OSError, ClientDisconnect), _sorry))


def _sorry(_: Request, error: Exception) -> Response:
    sentence = f"{error.strerror}." if isinstance(error, OSError) else str(error)
    return _json({"error": sentence}, 400 if isinstance(error, BadInput) else 503)


def _json(value: Any, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


def _number(request: Request, name: str, default: int) -> int:
    text = request.query_params.get(name, str(default))
    if not (text.isascii() and text.isdigit() and len(text) < 13):
        raise BadInput(f"`{name}` should be a number.")
    return int(text)
