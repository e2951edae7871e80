"""Stand-ins on loopback for vendors' APIs. A test adds the routes that it needs:

    elevenlabs.route("GET", "/agents/{id}", lambda request, id: {"agent_id": id})

A handler returns JSON, bytes or a `Reply`.
"""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from scoring.vendors.client import VendorClient


@dataclass
class Request:
    method: str
    path: str
    query: dict
    json: object
    """For a form with files, its bytes."""


@dataclass
class Reply:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class VendorServer(ThreadingHTTPServer):
    prefix = ""
    credentials = ("", "")
    """The header that every request must have, and its value."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self._routes = []
        self._script = deque()

    def route(self, method, pattern, handler):
        """A later route wins over an earlier one."""
        expression = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", pattern)
        self._routes.insert(0, (method, expression, handler))

    def script(self, *replies):
        """Answer the next requests with these, whatever they ask."""
        self._script.extend(replies)

    def answer(self, request, headers):
        self.requests.append(request)
        header, value = self.credentials
        if headers[header] != value:
            return Reply({"detail": {"status": "invalid_api_key"}}, 401)
        if self._script:
            return self._script.popleft()
        for method, expression, handler in self._routes:
            if method == request.method and (found := re.fullmatch(expression, request.path)):
                parts = {name: unquote(part) for name, part in found.groupdict().items()}
                return handler(request, **parts)
        return Reply({"detail": "Not Found"}, 404)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class ElevenLabsServer(VendorServer):
    prefix = "/v1/convai"
    api_key = "test-xi-key"
    credentials = ("xi-api-key", api_key)


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        address = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers["content-length"] or 0))
        prefix = self.server.prefix
        path = address.path.removeprefix(prefix) if address.path.startswith(prefix) else ""
        query = dict(parse_qsl(address.query))
        is_form = self.headers.get_content_maintype() == "multipart"
        content = sent if is_form else json.loads(sent or "null")
        request = Request(self.command, path, query, content)
        reply = self.server.answer(request, self.headers)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"content-length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def elevenlabs(settings, monkeypatch):
    """The server that this installation takes for ElevenLabs. Retries do not wait."""
    monkeypatch.setattr(VendorClient, "first_wait_s", 0)
    with ElevenLabsServer() as server:
        settings.CALLQA_ELEVENLABS_URL = server.url
        monkeypatch.setenv("CALLQA_ELEVENLABS_URL", server.url)
        yield server
