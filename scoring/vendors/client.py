"""What talking to any vendor's API takes: retries, size limits and errors that name the cause."""

from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from json import loads
from typing import IO, Any, Self, TypeVar
from urllib.parse import quote

import httpx2
import tenacity
from pydantic import TypeAdapter, ValidationError

from scoring.errors import AttemptError, InputError, explain, printable
from scoring.storable import storable

MAX_REPLY_BYTES = 50 * 10**6
MAX_WAIT_S = 30
"""A vendor that asks for a longer pause gets it from our caller, who can do other work."""
EXCERPT = 200

T = TypeVar("T")


@dataclass(eq=False, kw_only=True)
class VendorError(AttemptError, InputError):
    """A request failed. `status` is None if there was no reply."""

    status: int | None = None


def path(*parts: str) -> str:
    """Each part stays one segment, whatever an id holds."""
    return "".join(f"/{quote(part, safe='').replace('.', '%2E')}" for part in parts)


class VendorClient:
    """Safe to share between threads. Redirects are not followed, so a key meets one host only."""

    name = "The vendor"
    attempts = 4
    first_wait_s = 0.5

    def __init__(self, base_url: str, headers: Mapping[str, str], timeout_s: float = 30) -> None:
        try:
            self._http = httpx2.Client(base_url=base_url, headers=headers, timeout=timeout_s)
        except (httpx2.InvalidURL, UnicodeError) as error:
            raise InputError(f"{self.name}’s address or key has a stray character.") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def request(
        self, method: str, path: str, *, params: Mapping[str, Any] | None = None, json: Any = None
    ) -> dict[str, Any]:
        """The reply's JSON object, which is empty if it had no body. None is left out of params."""
        reply = self._json(method, path, params, json=json)
        if not isinstance(reply, dict):
            raise VendorError(f"{self.name} replied with something other than a JSON object.")
        return reply

    def fetch(
        self,
        shape: type[T],
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        **content: Any,
    ) -> T:
        """As `request`, with the reply read into `shape`. `content` is as httpx takes it."""
        try:
            return TypeAdapter(shape).validate_python(self._json(method, path, params, **content))
        except ValidationError as error:
            message = f"{self.name}’s reply is not as its API describes ({explain(error)})."
            raise VendorError(message) from error

    def download(self, path: str, into: IO[bytes], *, limit: int) -> None:
        self._retrying("GET")(self._send, "GET", path, into, limit)

    def _json(
        self, method: str, path: str, params: Mapping[str, Any] | None, **content: Any
    ) -> Any:
        """None if the reply is not JSON."""
        body = BytesIO()
        given = {name: value for name, value in (params or {}).items() if value is not None}
        self._retrying(method)(
            self._send, method, path, body, MAX_REPLY_BYTES, params=given, **content
        )
        try:
            return storable(loads(body.getvalue() or b"{}"))
        except (ValueError, RecursionError):
            return None

    def _retrying(self, method: str) -> tenacity.Retrying:
        def is_worth_repeating(error: BaseException) -> bool:
            if not isinstance(error, VendorError) or (error.retry_after_s or 0) > MAX_WAIT_S:
                return False
            # A write that failed in any other way may have landed.
            return error.retryable if method == "GET" else error.status == 429

        def wait(state: tenacity.RetryCallState) -> float:
            asked = getattr(state.outcome and state.outcome.exception(), "retry_after_s", None)
            return tenacity.wait_exponential(self.first_wait_s)(state) if asked is None else asked

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(is_worth_repeating),
            stop=tenacity.stop_after_attempt(self.attempts),
            wait=wait,
            reraise=True,
        )

    def _send(self, method: str, path: str, into: IO[bytes], limit: int, **content: Any) -> None:
        into.seek(0)
        into.truncate()
        try:
            with self._http.stream(method, path, **content) as response:
                if not response.is_success:
                    raise self._refusal(response)
                for block in response.iter_bytes():
                    into.write(block)
                    if into.tell() > limit:
                        raise VendorError(f"{self.name} sent more than {limit / 10**6:g} MB.")
        except httpx2.HTTPError as error:
            message = f"Could not reach {self.name} ({type(error).__name__})."
            raise VendorError(message, retryable=True) from error

    def _refusal(self, response: httpx2.Response) -> VendorError:
        status, wait = response.status_code, response.headers.get("Retry-After", "")
        said = next(response.iter_bytes(), b"")[:EXCERPT].decode(errors="replace")
        what = "refused the key" if status in (401, 403) else "answered"
        return VendorError(
            printable(f"{self.name} {what} (HTTP {status}): {said}".rstrip(": ")),
            status=status,
            retryable=status in (408, 429) or status >= 500,
            retry_after_s=int(wait[:6]) if wait.isdecimal() else None,
        )
