"""The loopback server. Each run has its own base address on it, for as long as it lasts."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from typing import Any
from urllib.parse import unquote, urlsplit

from scoring.regression.crm.errors import CrmError
from scoring.scenarios.world.world import HttpRequest, World

MAX_BODY_BYTES = 1_000_000

_worlds: dict[str, World] = {}
_starting = Lock()


@contextmanager
def serving(world: World) -> Iterator[str]:
    """Serve a world, and give its base address."""
    with _starting:
        port = _server().server_port
    key = secrets.token_hex(16)
    _worlds[key] = world
    try:
        yield f"http://127.0.0.1:{port}/runs/{key}"
    finally:
        del _worlds[key]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@cache
def _server() -> _Server:
    server = _Server(("127.0.0.1", 0), _Handler)
    Thread(target=server.serve_forever, name="world", daemon=True).start()
    return server


class _Handler(BaseHTTPRequestHandler):
    timeout = 30

    def _serve(self) -> None:
        try:
            status, reply = 200, self._answer()
        except CrmError as error:
            status, reply = error.status, _problem(error)
        content = b"" if reply is None else json.dumps(reply).encode()
        # A handler that gave up on a slow reply has closed the connection.
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve  # noqa: N815

    def _answer(self) -> Any:
        url, content = urlsplit(self.path), self._read()
        key, _, path = url.path.removeprefix("/runs/").partition("/")
        world = _worlds.get(key)
        if world is None:
            raise CrmError("No such run. Its address is good only until it ends.", 404)
        request = HttpRequest(self.command, path.strip("/"), url.query, self.headers, content)
        if self.command == "POST" and request.path.startswith("tools/"):
            name = unquote(request.path.removeprefix("tools/"))
            return world.call(name, request.json(), wait=True)
        return world.serve(request)

    def _read(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            raise CrmError("Send the body with a Content-Length", 411)
        if int(length) > MAX_BODY_BYTES:
            raise CrmError(f"The body is over {MAX_BODY_BYTES:,} bytes", 413)
        return self.rfile.read(int(length))

    def log_message(self, format: str, *args: Any) -> None:  # noqa: A002
        """Stay quiet: the ledger is the log."""


def _problem(error: CrmError) -> dict[str, Any]:
    """An error as RFC 9457 lays it out."""
    return {
        "type": "about:blank",
        "title": str(error),
        "status": error.status,
        "traceId": secrets.token_hex(8),
        "errors": {},
    }
