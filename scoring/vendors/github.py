"""Pull requests that change one prompt file, through GitHub's REST API."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, HttpUrl

from scoring.formats.payload import under
from scoring.vendors.client import VendorClient, VendorError
from scoring.vendors.prompts import PromptChangedError, same_prompt

DEFAULT_URL = "https://api.github.com"
API_VERSION = "2022-11-28"
ADVICE = {
    301: "The repository has moved on GitHub. Give its new name.",
    401: "GitHub refused the token. It may have expired.",
    403: "The GitHub token needs write access to the repository's contents and pull requests.",
    404: "GitHub has no such repository, branch or file, or the token cannot see it.",
}


class PullRequest(BaseModel):
    number: int
    html_url: HttpUrl
    state: Literal["open", "closed"]
    merged_at: datetime | None = None
    merge_commit_sha: str | None = None


class _Reference(BaseModel):
    ref: str
    sha: str = under("object.sha", default=...)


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


class GitHubFile(VendorClient):
    """A file on one branch. Every step can be repeated, so a retry opens no second request."""

    name = "GitHub"

    def __init__(
        self, token: str, api_url: str = DEFAULT_URL, *, repository: str, base: str, path: str
    ) -> None:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {token}",
            "X-GitHub-Api-Version": API_VERSION,
        }
        super().__init__(f"{api_url.rstrip('/')}/repos/{quote(repository)}", headers)
        self.repository, self.base, self.path = repository, base, path

    def read(self) -> str:
        return self._file(self.base)[1]

    def propose(self, proposal: Proposal, *, replacing: str) -> PullRequest:
        """Open a pull request, unless the file no longer holds `replacing`."""
        if opened := self._opened(proposal.branch):
            return opened
        head = self.fetch(_Reference, "GET", f"git/ref/heads/{quote(self.base)}").sha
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
            raise VendorError(f"Pull request {number} has no merge to revert.")
        return self._open(proposal, merged.merge_commit_sha)

    def pull_request(self, number: int) -> PullRequest:
        return self.fetch(PullRequest, "GET", f"pulls/{number}")

    def _opened(self, branch: str) -> PullRequest | None:
        """An earlier try may have succeeded, and its answer been lost."""
        query = {"head": f"{self.repository.partition('/')[0]}:{branch}", "state": "all"}
        return next(iter(self.fetch(list[PullRequest], "GET", "pulls", params=query)), None)

    def _open(self, proposal: Proposal, start: str) -> PullRequest:
        branch, ref = proposal.branch, f"refs/heads/{proposal.branch}"
        alike = self.fetch(list[_Reference], "GET", f"git/matching-refs/heads/{quote(branch)}")
        if ref not in {item.ref for item in alike}:
            self.fetch(_Reference, "POST", "git/refs", json={"ref": ref, "sha": start})
        blob, current = self._file(branch)
        if not same_prompt(current, proposal.text):
            text = proposal.text.replace("\r\n", "\n")
            # Other line ends would show every line as changed.
            content = text.replace("\n", "\r\n") if "\r\n" in current else text
            commit = {"message": proposal.title, "branch": branch, "sha": blob}
            commit["content"] = b64encode(content.encode()).decode()
            self.request("PUT", f"contents/{quote(self.path)}", json=commit)
        request = {"title": proposal.title, "body": proposal.body, "head": branch}
        return self.fetch(PullRequest, "POST", "pulls", json=request | {"base": self.base})

    def _file(self, ref: str) -> tuple[str, str]:
        """The blob's id and its text."""
        found = self.fetch(_File, "GET", f"contents/{quote(self.path)}", params={"ref": ref})
        if found.encoding != "base64":
            raise VendorError(f"{self.path} must be a text file of at most 1 MB.")
        try:
            return found.sha, b64decode(found.content).decode("utf-8-sig")
        except ValueError as error:
            raise VendorError(f"{self.path} is not UTF-8 text.") from error

    def _refusal(self, response: httpx2.Response) -> VendorError:
        error, status = super()._refusal(response), response.status_code
        is_spent = response.headers.get("x-ratelimit-remaining") == "0"
        if status == 429 or (status == 403 and (is_spent or "rate limit" in str(error))):
            # GitHub asks for at least a minute, and may ban a client that presses on.
            wait_s = max(error.retry_after_s or 0, 60)
            message = "GitHub's rate limit was reached."
            return VendorError(message, status=status, retryable=True, retry_after_s=wait_s)
        return VendorError(ADVICE[status], status=status) if status in ADVICE else error
