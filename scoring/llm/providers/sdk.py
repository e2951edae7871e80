"""The errors of the providers' SDKs, which are generated alike."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from scoring.llm.errors import ModelError
from scoring.llm.model import Model

REFUSED = "The model refused to answer."
CUT_OFF = "The model's answer was cut off at the token limit."
TOO_LONG = "The conversation is too long for this model."
_ADVICE = {
    401: "refused the key. Check {key}.",
    402: "asks for payment. Check the account's credit.",
    403: "does not allow this key that request. Check its permissions.",
    404: "does not know {name}, or that batch. Check its name, and {address}.",
    413: "refused the request as too large.",
    429: "is at its rate limit.",
    529: "is overloaded.",
}
# A tier's cap has a code. A limit that the account set for itself has only its wording.
_SPENDING_CAP = re.compile(r"enforced_spend_limit_reached|API usage limits|monthly spend limit")


@contextmanager
def sdk_errors(model: Model, sdk: ModuleType) -> Iterator[None]:
    import httpx2

    try:
        yield
    except sdk.APITimeoutError as error:
        raise ModelError(f"{model.title} did not answer in time.", retryable=True) from error
    except (sdk.APIConnectionError, httpx2.TransportError) as error:
        raise ModelError(f"{model.vendor} could not be reached.", retryable=True) from error
    except sdk.APIStatusError as error:
        wait = error.response.headers.get("retry-after", "")
        raise refusal(model, error.status_code, error.body, wait) from error
    except (sdk.APIError, json.JSONDecodeError, httpx2.InvalidURL) as error:
        raise not_the_api(model) from error


def refusal(model: Model, status: int, body: object, wait: str = "") -> ModelError:
    detail = _detail(body)
    if _SPENDING_CAP.search(str(body)):
        # It comes as a rate limit, but lasts until the month ends or someone raises it.
        cap = "The account has reached its monthly spending cap. Raise it, or wait."
        return ModelError(f"{cap} {model.vendor} says: {detail}")
    names = {"key": model.key_variable, "address": model.address_variable, "name": model.name}
    advice = _ADVICE.get(status, "").format(**names) or f"answered {status}: {detail}"
    return ModelError(
        f"{model.vendor} {advice}",
        retryable=status in (408, 409, 429) or status >= 500,
        retry_after_s=float(wait) if wait.replace(".", "", 1).isdecimal() else None,
    )


def not_the_api(model: Model) -> ModelError:
    """An SDK passes on whatever a proxy sends with status 200, such as a sign-in page."""
    return ModelError(f"The reply is not from a model's API. Check {model.address_variable}.")


def _detail(body: object) -> str:
    match body:
        case {"message": message}:
            return str(message)[:300]
        case {"error": inner}:
            return _detail(inner)
    return "no reason given"
