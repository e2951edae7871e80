"""The loopback server. Each run has its own base address on it, for as long as it lasts."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from scoring.domains.home_services import servicetitan
from scoring.regression.crm.errors import CrmError
from scoring.regression.crm.fake import FakeCrm
from scoring.storable import storable

MAX_BODY_BYTES = 1_000_000

_crms: dict[str, FakeCrm] = {}
_starting = Lock()


@contextmanager
def serving(crm: FakeCrm) -> Iterator[str]:
    """Serve a CRM, and give its base address."""
    with _starting:
        port = _server().server_port
    key = secrets.token_hex(16)
    _crms[key] = crm
    try:
        yield f"http://127.0.0.1:{port}/runs/{key}"
    finally:
        del _crms[key]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@cache
def _server() -> _Server:
    server = _Server(("127.0.0.1", 0), _Handler)
    Thread(target=server.serve_forever, name="fake-crm", daemon=True).start()
    return server


class _Handler(BaseHTTPRequestHandler):
    timeout = 30

    def _serve(self) -> None:
        try:
            status, reply = 200, self._answer()
        except CrmError as error:
            status, reply = error.status, servicetitan.problem(error)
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
        crm, path = _crms.get(key), path.strip("/")
        if crm is None:
            raise CrmError("No such run. Its address is good only until it ends.", 404)
        if (self.command, path) == ("POST", "connect/token"):
            return servicetitan.token(dict(parse_qsl(content.decode(errors="replace"))))
        if self.command == "POST" and path.startswith("tools/"):
            return crm.call(unquote(path.removeprefix("tools/")), _parse(content), wait=True)
        servicetitan.authorize(self.headers.get("Authorization"), self.headers.get("ST-App-Key"))
        query = {name.lower(): value for name, value in parse_qsl(url.query)}
        return servicetitan.answer(crm, self.command, path, query, _parse(content))

    def _read(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            raise CrmError("Send the body with a Content-Length", 411)
        if int(length) > MAX_BODY_BYTES:
            raise CrmError(f"The body is over {MAX_BODY_BYTES:,} bytes", 413)
        return self.rfile.read(int(length))

    def log_message(self, format: str, *args: Any) -> None:  # noqa: A002
        """Stay quiet: the ledger is the log."""


def _parse(content: bytes) -> dict[str, Any]:
    try:
        body = storable(json.loads(content or b"{}"))
    except (ValueError, RecursionError) as error:
        raise CrmError("The body is not JSON") from error
    if not isinstance(body, dict):
        raise CrmError("The body must be a JSON object")
    return body
