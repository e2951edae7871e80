"""What came back: a finished reply, or an error that says whether trying later could help."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from scoring.errors import explain
from scoring.judges.base import NoAnswerError, Usage
from scoring.llm.pricing import priced

if TYPE_CHECKING:
    from anthropic import AnthropicError
    from anthropic.types import Message

Answer = TypeVar("Answer", bound=BaseModel)

UNFINISHED = {
    "refusal": "Claude refused to answer.",
    "max_tokens": "Claude's answer was cut off at the token limit.",
    "model_context_window_exceeded": "The conversation is too long for this model.",
    "schema_enforcement_failed": "Claude could not answer in the required form.",
}
STATUS_ADVICE = {
    401: "Anthropic refused the key. Check ANTHROPIC_API_KEY.",
    402: "Anthropic asks for payment. Check the account's credit.",
    403: "This key may not make that request. Check its permissions.",
    404: "Anthropic does not know that model or batch. Check its name, and ANTHROPIC_BASE_URL.",
    413: "The request is too large for Anthropic.",
    429: "Anthropic's rate limit was reached.",
    529: "Anthropic is overloaded.",
}
_PASSING = {"api_error", "overloaded_error", "rate_limit_error", "timeout_error"}
# The tier's cap has a code. A limit that the account set for itself has only its wording.
_SPENDING_CAP = re.compile(r"enforced_spend_limit_reached|API usage limits|monthly spend limit")


class ModelError(NoAnswerError):
    """Claude gave no usable answer."""


@dataclass(frozen=True)
class ToolUse:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    content: list[dict[str, Any]]
    usage: Usage

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")

    @property
    def tool_uses(self) -> list[ToolUse]:
        uses = (block for block in self.content if block["type"] == "tool_use")
        return [ToolUse(use["id"], use["name"], use["input"]) for use in uses]

    def as_message(self) -> dict[str, Any]:
        """For carrying the conversation on. Thinking blocks must go back as they came."""
        return {"role": "assistant", "content": self.content}

    def parsed(self, shape: type[Answer]) -> Answer:
        try:
            return shape.model_validate_json(self.text)
        except ValidationError as error:
            cause = f"Claude's answer is not in the required form ({explain(error)})."
            raise ModelError(cause, usage=self.usage) from error


def read_reply(
    message: "Message", model: str, *, may_use_tools: bool = False, batch: bool = False
) -> Reply:
    """Any stop but a natural one is an error: half an answer must not pass for a whole one."""
    try:
        tokens = Usage(
            input_tokens=message.usage.input_tokens,
            output_tokens=message.usage.output_tokens,
            cache_read_tokens=message.usage.cache_read_input_tokens or 0,
            cache_write_tokens=message.usage.cache_creation_input_tokens or 0,
        )
        content = [block.to_dict(mode="json", exclude_none=True) for block in message.content]
    except (AttributeError, TypeError, ValidationError) as error:
        raise not_the_api() from error
    usage, stop = priced(tokens, model, batch=batch), str(message.stop_reason)
    if stop == "end_turn" or (stop == "tool_use" and may_use_tools):
        return Reply(content, usage)
    raise ModelError(UNFINISHED.get(stop, f"Claude stopped early ({stop})."), usage=usage)


def not_the_api() -> ModelError:
    """The SDK passes on whatever a proxy sends with status 200, such as a sign-in page."""
    return ModelError("The reply is not from the Messages API. Check ANTHROPIC_BASE_URL.")


def read_error(error: "AnthropicError") -> ModelError:
    import anthropic

    if isinstance(error, anthropic.APITimeoutError):
        return ModelError("Claude did not answer in time.", retryable=True)
    if isinstance(error, anthropic.APIConnectionError):
        return ModelError("Anthropic could not be reached.", retryable=True)
    if not isinstance(error, anthropic.APIStatusError):
        return ModelError(f"The request to Claude failed: {error}")
    body = error.body.get("error") if isinstance(error.body, dict) else None
    if capped := _spending_cap(body):
        return capped
    status, wait = error.status_code, error.response.headers.get("retry-after", "")
    return ModelError(
        STATUS_ADVICE.get(status, f"Anthropic answered {status}: {_detail(body)}"),
        retryable=status in (408, 409, 429) or status >= 500,
        retry_after_s=float(wait) if wait.replace(".", "", 1).isdecimal() else None,
    )


def read_batch_error(body: dict[str, Any]) -> ModelError:
    """Why one request of a batch failed."""
    return _spending_cap(body) or ModelError(
        f"Anthropic answered: {_detail(body)}", retryable=body.get("type") in _PASSING
    )


def _spending_cap(body: object) -> ModelError | None:
    """It comes as a rate limit, but lasts until the month ends or someone raises it."""
    if not _SPENDING_CAP.search(str(body)):
        return None
    return ModelError(
        "The Anthropic account has reached its monthly spending cap. Raise it in the Claude "
        f"Console, or wait. Anthropic says: {_detail(body)}"
    )


def _detail(body: object) -> str:
    return str(body.get("message"))[:300] if isinstance(body, dict) else "no reason given"
