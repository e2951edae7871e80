"""A loopback server that speaks enough of the Messages API for the real SDK.

def test_it(messages_server):            # the fixture also sets the key and the base URL
    messages_server.script(says("Hello"), uses_tool("lookup", {"id": 1}), fails(429))
    messages_server.respond = lambda request: says(verdict())    # once the script runs out
    ...
    messages_server.requests[0]["system"]
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay_s: float = 0


def replies(content, *, stop_reason="end_turn", delay_s=0, **usage):
    message = {
        "id": "msg_test",
        "type": "message",
        "role": "assistant",
        "model": "claude-test",
        "content": content,
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": 1000, "output_tokens": 200, **usage},
    }
    return Response(message, delay_s=delay_s)


def says(answer, **options):
    """A text reply. Anything but a string is sent as JSON, as structured output is."""
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return replies([{"type": "text", "text": text}], **options)


def uses_tool(name, arguments, *, text="", tool_use_id="toolu_1"):
    use = {"type": "tool_use", "id": tool_use_id, "name": name, "input": arguments}
    return replies([{"type": "text", "text": text}] * bool(text) + [use], stop_reason="tool_use")


def fails(status, message="Scripted failure", *, retry_after=None, sdk_retries=False):
    """An error. The SDK is told not to retry it, unless `sdk_retries`, which keeps tests quick."""
    headers = {"retry-after-ms": "1"} if sdk_retries else {"x-should-retry": "false"}
    if retry_after is not None:
        headers["retry-after"] = str(retry_after)
    error = {"type": ERROR_TYPES.get(status, "api_error"), "message": message}
    return Response({"type": "error", "error": error}, status, headers)


def verdict(**facts):
    """The judge's answer for a call with nothing wrong, changed by `facts`."""
    return {
        "not_scorable": None,
        "intents": [],
        "caller_declined": False,
        "caller_left": False,
        "handoff_appropriate": False,
        "steps": [],
        "claims": [],
        "events": [],
        "unchecked": [],
        **facts,
    }


class Handler(BaseHTTPRequestHandler):
    def read_body(self):
        self.server.seen.append((self.path, self.headers))
        return json.loads(self.rfile.read(int(self.headers["content-length"] or 0)) or "{}")

    def do_POST(self):
        body = self.read_body()
        path = self.path.partition("?")[0]
        # Bedrock and Vertex name the model in the path.
        is_message = path.endswith(("/v1/messages", "/invoke", ":rawPredict"))
        if not (self.headers["x-api-key"] or self.headers["authorization"]):
            self.reply(fails(401))
        elif path == "/v1/messages/batches":
            self.reply(self.server.create_batch(body["requests"]))
        elif path.endswith("/cancel"):
            self.server.cancelled.append(batch_id := path.split("/")[-2])
            self.reply(self.server.batch(batch_id))
        else:
            self.reply(self.server.answer(body) if is_message else fails(404))

    def do_GET(self):
        batch_id, _, rest = self.path.removeprefix("/v1/messages/batches/").partition("/")
        if batch_id not in self.server.batches:
            self.reply(fails(404))
        else:
            self.reply((self.server.batch_results if rest else self.server.batch)(batch_id))

    def reply(self, response):
        if self.server.closing.wait(response.delay_s):
            return
        body = response.body if isinstance(response.body, str) else json.dumps(response.body)
        self.send_response(response.status)
        for name, value in {"content-type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class MessagesServer(ThreadingHTTPServer):
    handler = Handler

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        """The parameters of every message asked for, batched ones included."""
        self.respond = lambda request: fails(400, "The test scripted no reply for this request")
        self.seen = []
        """The path and headers of every POST."""
        self.batches = {}
        self.batches_end = True
        self.cancelled = []
        self.closing = threading.Event()
        self._script = deque()
        self._lock = threading.Lock()

    @property
    def environment(self):
        return {"ANTHROPIC_API_KEY": "test-key", "ANTHROPIC_BASE_URL": self.url}

    def script(self, *responses):
        self._script.extend(responses)

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            scripted = self._script.popleft() if self._script else None
        return scripted or self.respond(request)

    def create_batch(self, entries):
        batch_id = f"msgbatch_{len(self.batches) + 1}"
        self.batches[batch_id] = [(e["custom_id"], self.answer(e["params"])) for e in entries]
        return self.batch(batch_id)

    def batch(self, batch_id):
        statuses = [response.status for _, response in self.batches[batch_id]]
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        if self.batches_end:
            counts.update(succeeded=statuses.count(200), errored=sum(s != 200 for s in statuses))
        else:
            counts.update(processing=len(statuses))
        results_url = f"{self.url}/v1/messages/batches/{batch_id}/results"
        return Response(
            {
                "id": batch_id,
                "type": "message_batch",
                "processing_status": "ended" if self.batches_end else "in_progress",
                "request_counts": counts,
                "created_at": "2026-07-14T16:00:00Z",
                "expires_at": "2026-07-15T16:00:00Z",
                "results_url": results_url if self.batches_end else None,
            }
        )

    def batch_results(self, batch_id):
        """Last first, because the service promises no order."""
        lines = []
        for key, response in reversed(self.batches[batch_id]):
            kind, slot = (
                ("succeeded", "message") if response.status == 200 else ("errored", "error")
            )
            lines.append(
                json.dumps({"custom_id": key, "result": {"type": kind, slot: response.body}})
            )
        return Response("\n".join(lines), headers={"content-type": "application/binary"})

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def messages_server(monkeypatch):
    with MessagesServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
