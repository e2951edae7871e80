"""A loopback server with one repository, `acme/agent`, and the REST calls that deploying makes.

github_server.commit("main", "A new prompt")     # somebody edits the file
github_server.merge(1)
github_server.fail("PUT", "contents", 502)       # the next such request
"""

import base64
import hashlib
import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

REPOSITORY, PATH, TOKEN = "acme/agent", "prompts/front desk.md", "github-test-token"
NOT_FOUND = 404, {"message": "Not Found"}


def _sha(text):
    return hashlib.sha1(text.encode()).hexdigest()


class GitHubServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits, self.branches, self.pulls, self.failures = {}, {}, [], []
        self.forked_at = {}
        self.commit("main", "Be helpful.\n")

    def commit(self, branch, text):
        sha = _sha(str(len(self.commits)))
        self.commits[sha], self.branches[branch] = text, sha
        return sha

    def text(self, ref="main"):
        return self.commits.get(self.branches.get(ref, ref))

    def merge(self, number, at=None):
        pull = self.pulls[number - 1]
        sha = self.commit(pull["base"]["ref"], self.text(pull["head"]["ref"]))
        merged_at = (at or datetime.now(UTC)).isoformat()
        pull.update(state="closed", merged_at=merged_at, merge_commit_sha=sha)

    def fail(self, method, route, status, body=None, headers=None, *, after_acting=False):
        body = {"message": "Scripted failure"} if body is None else body
        self.failures.append(((method, route), after_acting, (status, body, headers or {})))

    def answer(self, method, route, query, body):
        match method, *route.split("/"):
            case "GET", "git", "ref", "heads", *name if "/".join(name) in self.branches:
                return 200, self._reference("/".join(name))
            case "GET", "git", "matching-refs", "heads", *name:
                alike = [branch for branch in self.branches if branch.startswith("/".join(name))]
                return 200, [self._reference(branch) for branch in alike]
            case "POST", "git", "refs":
                return self._branch(body["ref"].removeprefix("refs/heads/"), body["sha"])
            case _, "contents", *path if "/".join(path) == PATH:
                return self._read(query["ref"]) if method == "GET" else self._write(body)
            case "GET", "pulls":
                return 200, [
                    pull
                    for pull in self.pulls
                    if f"acme:{pull['head']['ref']}" == query["head"]
                    and query.get("state", "open") in ("all", pull["state"])
                ]
            case "GET", "pulls", number if int(number) <= len(self.pulls):
                return 200, self.pulls[int(number) - 1]
            case "POST", "pulls":
                return self._open(body)
        return NOT_FOUND

    def _reference(self, branch):
        return {"ref": f"refs/heads/{branch}", "object": {"sha": self.branches[branch]}}

    def _branch(self, branch, sha):
        if branch in self.branches:
            return 422, {"message": "Reference already exists"}
        self.branches[branch] = self.forked_at[branch] = sha
        return 201, self._reference(branch)

    def _read(self, ref):
        if (text := self.text(ref)) is None:
            return NOT_FOUND
        content = base64.encodebytes(text.encode()).decode()  # In lines, as GitHub sends it.
        return 200, {"type": "file", "encoding": "base64", "sha": _sha(text), "content": content}

    def _write(self, body):
        if body["sha"] != _sha(self.text(body["branch"])):
            return 409, {"message": f"{PATH} does not match {body['sha']}"}
        sha = self.commit(body["branch"], base64.b64decode(body["content"]).decode())
        return 200, {"commit": {"sha": sha}}

    def _open(self, body):
        if any(pull["head"]["ref"] == body["head"] for pull in self.pulls):
            cause = {"code": "custom", "message": "A pull request already exists"}
            return 422, {"message": "Validation Failed", "errors": [cause]}
        number = len(self.pulls) + 1
        refs = {side: {"ref": body[side]} for side in ("head", "base")}
        url = f"{self.url}/{REPOSITORY}/pull/{number}"
        self.pulls.append(body | refs | {"number": number, "html_url": url, "state": "open"})
        return 201, self.pulls[-1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(*self._answer())

    do_POST = do_PUT = do_GET  # noqa: N815

    def _answer(self):
        address, server = urlsplit(self.path), self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"] or 0)) or "{}")
        if self.headers["authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        route = unquote(address.path).removeprefix(f"/repos/{REPOSITORY}/")
        request = self.command, route, dict(parse_qsl(address.query)), body
        if server.failures and server.failures[0][0] == (self.command, route.partition("/")[0]):
            _, after_acting, failure = server.failures.pop(0)
            if after_acting:
                server.answer(*request)
            return failure
        return server.answer(*request)

    def _send(self, status, body, headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"content-length": str(len(data)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def github_server(monkeypatch):
    with GitHubServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("CALLQA_GITHUB_API_URL", server.url)
        yield server
        server.shutdown()
