"""Pull requests that change one prompt file, through GitHub's REST API."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, HttpUrl, TypeAdapter, ValidationError

from scoring.regression.deploy.base import DeployError, PromptChangedError, same_prompt

API_URL = "https://api.github.com"
API_VERSION = "2022-11-28"
ADVICE = {
    301: "The repository has moved on GitHub. Give its new name.",
    401: "GitHub refused the token. It may have expired.",
    403: "The GitHub token needs write access to the repository's contents and pull requests.",
    404: "GitHub has no such repository, branch or file, or the token cannot see it.",
}

T = TypeVar("T")


class PullRequest(BaseModel):
    number: int
    html_url: HttpUrl
    state: Literal["open", "closed"]
    merged_at: datetime | None = None
    merge_commit_sha: str | None = None


class _Commit(BaseModel):
    sha: str


class _Reference(BaseModel):
    ref: str
    object: _Commit


class _File(BaseModel):
    sha: str
    encoding: str = ""
    content: str = ""


@dataclass(frozen=True)
class Proposal:
    branch: str
    title: str
    body: str
    text: str


@dataclass(frozen=True)
class GitHubFile:
    repository: str
    """As `owner/name`."""
    base: str
    path: str
    token: str = field(repr=False)
    api_url: str = API_URL
    timeout_s: float = 20

    def read(self) -> str:
        return self._file(self.base)[1]

    def propose(self, proposal: Proposal, *, replacing: str) -> PullRequest:
        """Open a pull request, unless the file no longer holds `replacing`."""
        if opened := self._opened(proposal.branch):
            return opened
        head = self._send(_Reference, "GET", f"git/ref/heads/{quote(self.base)}").object.sha
        if not same_prompt(self._file(head)[1], replacing):
            raise PromptChangedError(
                f"{self.path} on {self.base} is not the prompt that the gate compared with."
            )
        return self._open(proposal, head)

    def propose_revert(self, number: int, proposal: Proposal) -> PullRequest:
        """Branch from the merge itself, so that Git keeps later edits or shows the conflict."""
        if opened := self._opened(proposal.branch):
            return opened
        merged = self.pull_request(number)
        if not (merged.merged_at and merged.merge_commit_sha):
            raise DeployError(f"Pull request {number} has no merge to revert.")
        return self._open(proposal, merged.merge_commit_sha)

    def pull_request(self, number: int) -> PullRequest:
        return self._send(PullRequest, "GET", f"pulls/{number}")

    def _opened(self, branch: str) -> PullRequest | None:
        """An earlier try may have succeeded, and its answer been lost."""
        query = {"head": f"{self.repository.partition('/')[0]}:{branch}", "state": "all"}
        return next(iter(self._send(list[PullRequest], "GET", "pulls", params=query)), None)

    def _open(self, proposal: Proposal, start: str) -> PullRequest:
        branch, ref = proposal.branch, f"refs/heads/{proposal.branch}"
        alike = self._send(list[_Reference], "GET", f"git/matching-refs/heads/{quote(branch)}")
        if ref not in {item.ref for item in alike}:
            self._send(_Reference, "POST", "git/refs", json={"ref": ref, "sha": start})
        blob, current = self._file(branch)
        if not same_prompt(current, proposal.text):
            text = proposal.text.replace("\r\n", "\n")
            # Other line ends would show every line as changed.
            content = text.replace("\n", "\r\n") if "\r\n" in current else text
            commit = {"message": proposal.title, "branch": branch, "sha": blob}
            commit["content"] = b64encode(content.encode()).decode()
            self._send(object, "PUT", f"contents/{quote(self.path)}", json=commit)
        request = {"title": proposal.title, "body": proposal.body, "head": branch}
        return self._send(PullRequest, "POST", "pulls", json=request | {"base": self.base})

    def _file(self, ref: str) -> tuple[str, str]:
        """The blob's id and its text."""
        found = self._send(_File, "GET", f"contents/{quote(self.path)}", params={"ref": ref})
        if found.encoding != "base64":
            raise DeployError(f"{self.path} must be a text file of at most 1 MB.")
        try:
            return found.sha, b64decode(found.content).decode("utf-8-sig")
        except ValueError as error:
            raise DeployError(f"{self.path} is not UTF-8 text.") from error

    def _send(self, shape: type[T], method: str, path: str, **options: Any) -> T:
        headers = {
            # With this type a folder comes back as an object too, with no encoding.
            "Accept": "application/vnd.github"
            + (".object+json" if method == "GET" and path.startswith("contents/") else "+json"),
            "Authorization": f"Bearer {self.token}",
            "X-GitHub-Api-Version": API_VERSION,
        }
        url = f"{self.api_url.rstrip('/')}/repos/{quote(self.repository)}/{path}"
        try:
            reply = httpx2.request(method, url, headers=headers, timeout=self.timeout_s, **options)
        except httpx2.HTTPError as error:
            raise DeployError("GitHub could not be reached.", retryable=True) from error
        if not reply.is_success:
            raise _refusal(reply)
        try:
            return TypeAdapter(shape).validate_json(reply.content)
        except ValidationError as error:
            raise DeployError("The reply is not from GitHub's API.") from error


class _Problem(BaseModel):
    message: str = "no reason given"
    errors: list["_Problem | str"] = []

    def __str__(self) -> str:
        return ": ".join([self.message, *map(str, self.errors)])


def _refusal(reply: httpx2.Response) -> DeployError:
    status = reply.status_code
    try:
        reason = str(_Problem.model_validate_json(reply.content))[:300]
    except ValidationError:
        reason = str(_Problem())
    is_limited = reply.headers.get("x-ratelimit-remaining") == "0" or "rate limit" in reason
    if status == 429 or (status == 403 and is_limited):
        return DeployError("GitHub's rate limit was reached.", retryable=True)
    message = ADVICE.get(status, f"GitHub answered {status}: {reason}")
    return DeployError(message, retryable=status == 409 or status >= 500)
