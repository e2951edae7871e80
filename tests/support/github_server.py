"""A loopback server with one repository, `acme/agent`, and the REST calls that deploying makes.

github_server.commit("main", "A new prompt")     # somebody edits the file
github_server.merge(1)
"""

import base64
import hashlib
from datetime import UTC, datetime
from urllib.parse import unquote

import pytest

from scoring.vendors.client import VendorClient
from tests.support.vendor_server import Reply, VendorServer

REPOSITORY, PATH, TOKEN = "acme/agent", "prompts/front desk.md", "github-test-token"
NOT_FOUND = 404, {"message": "Not Found"}


def _sha(text):
    return hashlib.sha1(text.encode()).hexdigest()


class GitHubServer(VendorServer):
    prefix = f"/repos/{REPOSITORY}/"
    credentials = ("authorization", f"Bearer {TOKEN}")

    def __init__(self):
        super().__init__()
        self.commits, self.branches, self.forked_at, self.pulls = {}, {}, {}, []
        self.loses_answer_to = None
        """A method and the first part of a path. That request is carried out, and gets a 502."""
        for method in ("GET", "POST", "PUT"):
            self.route(method, ".*", self._serve)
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

    def _serve(self, request):
        route = unquote(request.path)
        status, body = self._act(request.method, route, request.query, request.json)
        if self.loses_answer_to == (request.method, route.partition("/")[0]):
            self.loses_answer_to, status = None, 502
        return Reply(body, status)

    def _act(self, method, route, query, body):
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


@pytest.fixture
def github_server(settings, monkeypatch):
    """The server that this installation takes for GitHub. Retries do not wait."""
    monkeypatch.setattr(VendorClient, "first_wait_s", 0)
    with GitHubServer() as server:
        settings.CALLQA_GITHUB_URL = server.url
        yield server
