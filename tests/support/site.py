"""A web server on the loopback whose pages each test writes for itself."""

import itertools
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

# `note(x)` tells the test what the page saw. Notes go in order, and an action settles only once they are in.
PREAMBLE = """<!doctype html><meta charset=utf-8><link rel=icon href="data:,"><script>
let noted = Promise.resolve();
function note(what) { noted = noted.then(() => fetch("/note", { method: "POST", body: String(what) })); }
</script>"""


class Site(ThreadingHTTPServer):
    """`?delay=SECONDS` slows any answer. A route may also be a function that writes the answer itself."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.routes = {}
        self.notes = []
        self._numbers = itertools.count(1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def page(self, body, title="Fixture", path=None):
        path = path or f"/page{next(self._numbers)}"
        self.routes[path] = f"{PREAMBLE}<title>{title}</title>{body}"
        return self.url + path

    def handle_error(self, request, client_address):
        """A browser that hangs up early is no fault."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        time.sleep(float(parse_qs(address.query).get("delay", [0])[0]))
        route = self.server.routes.get(address.path)
        if callable(route):
            route(self)
        else:
            self.answer((route or "Not found").encode(), 200 if route else 404)

    def do_POST(self):
        self.server.notes.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.answer(b"ok")

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in (
            {"Content_Type": "text/html; charset=utf-8", "Content_Length": len(body)} | headers
        ).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
