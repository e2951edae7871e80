import hmac
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

from django.utils.crypto import constant_time_compare

from qa.ingest.models import Sender
from scoring.call import Call
from scoring.errors import InputError
from scoring.evidence import Evidence
from scoring.formats import NotACallError
from scoring.tools import at

BLOCK = 2**16
WRONG_SIGNATURE = "The signature does not match. Check that the secret here is the one in use."


class RefusedError(Exception):
    """Causes are tallied, so one must never quote the request."""

    def __init__(self, cause: str, status: int = 401) -> None:
        super().__init__(cause)
        self.status = status


@dataclass(frozen=True)
class Incoming:
    """A request whose sender is not yet proven. `url` is as the sender would have written it."""

    url: str
    headers: Mapping[str, str]
    body: IO[bytes]

    def blocks(self) -> Iterator[bytes]:
        self.body.seek(0)
        return iter(lambda: self.body.read(BLOCK), b"")

    def header(self, name: str, advice: str) -> str:
        if not (value := self.headers.get(name, "").strip()):
            raise RefusedError(f"There is no {name} header. {advice}")
        return value


@dataclass(frozen=True)
class Audio:
    call_id: str
    mp3: bytes


Content = Call | Evidence | Audio


class Reader(ABC):
    sender: Sender

    # Where a body says what it is about, as dotted paths. Erasure finds deliveries by these.
    event_at: Sequence[str] = ()
    ids_at: Sequence[str] = ()
    caller_at: Sequence[str] = ()

    def decode(self, body: bytes) -> dict[str, Any]:
        try:
            data = json.loads(body, strict=False, parse_constant=lambda _: None)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the body is not JSON: {error}") from error
        if not isinstance(data, dict):
            raise InputError("the body is not a JSON object")
        return data

    @abstractmethod
    def read(self, data: dict[str, Any]) -> Content:
        """Raises NotACallError for an event that we have no use for."""


class Provider(Reader):
    """A reader with a webhook."""

    max_bytes = 20 * 10**6

    @property
    def secret_name(self) -> str:
        return f"{self.sender.value}_secret"

    @abstractmethod
    def verify(self, incoming: Incoming, secrets: Sequence[str]) -> None:
        """Raises RefusedError unless one of the secrets proves the sender."""


def no_use() -> NotACallError:
    return NotACallError("callqa has no use for this type of event")


def signature(secret: str, parts: Iterable[bytes], algorithm: str = "sha256") -> bytes:
    mac = hmac.new(secret.encode(), digestmod=algorithm)
    for part in parts:
        mac.update(part)
    return mac.digest()


def require_match(given: str, expected: Iterable[str], cause: str = WRONG_SIGNATURE) -> None:
    if not any(constant_time_compare(given, one) for one in expected):
        raise RefusedError(cause)


def require_recent(signed_at: float, tolerance_s: int) -> None:
    if abs(time.time() - signed_at) > tolerance_s:
        raise RefusedError(
            f"The signature is right, but its time is over {tolerance_s / 60:g} minutes from ours. "
            "It is a late retry or a replay, or this server’s clock is wrong."
        )


def texts_at(data: Any, paths: Sequence[str]) -> list[str]:
    """The text at each dotted path that has any, whatever shape the rest is in."""
    values = (at(data, path) for path in paths)
    return [str(value) for value in values if value and isinstance(value, str | int)]
