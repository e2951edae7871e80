"""What the providers' SDKs share, since they are generated alike: a client, and its errors."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar

from scoring.environment import setting
from scoring.llm.connection import Connection
from scoring.llm.errors import ModelError
from scoring.llm.model import Model

REFUSED = "The model refused to answer."
CUT_OFF = "The model's answer was cut off at the token limit."
TOO_LONG = "The conversation is too long for this model."
OVER_CONTEXT = re.compile(
    r"context.(length|size|window)|(prompt|input) is too long|exceeds the maximum number of tokens"
)
_ADVICE = {
    401: "refused the key. Check {key}.",
    402: "asks for payment. Check the account's credit.",
    403: "does not allow this key that request. Check its permissions.",
    404: "does not know {name}, or that batch. Check its name, and {address}.",
    413: "refused the request as too large.",
    429: "is at its rate limit.",
    529: "is overloaded.",
}
# These come as rate limits, but last until the month ends or someone pays.
_SPENDING_CAP = re.compile(
    r"enforced_spend_limit_reached|API usage limits|monthly spend limit|insufficient_quota"
)


class SdkModel(Model):
    sdk: ClassVar[str]

    @classmethod
    @abstractmethod
    def connect(cls, sdk: ModuleType, connection: Connection, **options: Any) -> Any:
        """The SDK's client."""

    @contextmanager
    def client(self) -> Iterator[Any]:
        if self.obstacle:
            raise ModelError(self.obstacle)
        import httpx2

        sdk = import_module(self.sdk)
        try:
            yield _client(type(self), self.connection, self.wait_s, self.retries)
        except sdk.APITimeoutError as error:
            raise ModelError(f"{self.vendor} did not answer in time.", retryable=True) from error
        except (sdk.APIConnectionError, httpx2.TransportError) as error:
            raise ModelError(f"{self.vendor} could not be reached.", retryable=True) from error
        except sdk.APIStatusError as error:
            wait = error.response.headers.get("retry-after", "")
            raise self.refusal(error.status_code, error.body, wait) from error
        except (sdk.APIError, json.JSONDecodeError, httpx2.InvalidURL) as error:
            raise self.not_the_api() from error

    def refusal(self, status: int, body: object, wait: str = "") -> ModelError:
        detail = _detail(body)
        if len(key := self.connection.key) > 4:
            detail = detail.replace(key, "[key]")
        says = f"{self.vendor} says: {detail[:300]}"
        if _SPENDING_CAP.search(str(body)):
            cap = "The account has reached its monthly spending cap, or has no credit."
            return ModelError(f"{cap} {says}")
        if status == 400 and OVER_CONTEXT.search(str(body)):
            return ModelError(f"{TOO_LONG} {says}")
        if status == 400 and "content_filter" in str(body):
            return ModelError(f"{REFUSED} {says}")
        key, address = self._sources()
        advice = _ADVICE.get(status, "").format(key=key, address=address, name=self.name)
        return ModelError(
            f"{self.vendor} {advice or f'answered {status}: {detail[:300]}'}",
            retryable=status in (408, 409, 429) or status >= 500,
            retry_after_s=float(wait) if wait.replace(".", "", 1).isdecimal() else None,
        )

    def not_the_api(self) -> ModelError:
        """An SDK passes on whatever a proxy sends with status 200, such as a sign-in page."""
        return ModelError(f"The reply is not from a model's API. Check {self._sources()[1]}.")

    def _sources(self) -> tuple[str, str]:
        if self.saved:
            return "the key", "the address"
        return self.key_variable, self.address_variable


@lru_cache(maxsize=32)
def _client(kind: type[SdkModel], connection: Connection, timeout_s: float, retries: int) -> Any:
    sdk, headers = import_module(kind.sdk), {}
    if connection != kind.from_environment():
        # The environment's headers may hold keys, which are for the environment's address.
        own = {"x-api-key": connection.key, "authorization": f"Bearer {connection.key}".strip()}
        lines = setting(f"{kind.sdk.upper()}_CUSTOM_HEADERS").splitlines()
        names = (line.partition(":")[0].strip() for line in lines)
        headers = {name: own.get(name.lower(), sdk.omit) for name in names}
    return kind.connect(
        sdk,
        connection,
        base_url=connection.address or None,
        timeout=sdk.Timeout(timeout_s, connect=min(timeout_s, 10)),
        max_retries=retries,
        default_headers=headers,
        # A redirect would take the key and the call to an address that nobody chose.
        http_client=sdk.DefaultHttpxClient(follow_redirects=False),
    )


def _detail(body: object) -> str:
    match body:
        case {"message": message} | {"error": str(message)}:
            return str(message)
        case {"error": inner} | [inner, *_]:
            return _detail(inner)
    return "no reason given"
