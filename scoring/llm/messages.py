"""What a model is asked and what it replies, in no provider's form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from scoring.errors import explain
from scoring.llm.errors import UnusableAnswerError
from scoring.llm.usage import Usage
from scoring.values import Json

Answer = TypeVar("Answer", bound=BaseModel)


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Json


class ToolUse(NamedTuple):
    id: str
    name: str
    arguments: Json


class ToolResult(NamedTuple):
    id: str
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class Message:
    text: str = ""
    role: Literal["user", "assistant"] = "user"
    results: Sequence[ToolResult] = ()
    native: Any = None
    """A reply as its provider gave it. Thinking and its signatures must go back unchanged."""


@dataclass(frozen=True)
class Reply(Message):
    """A finished reply. Add it to the messages to carry the conversation on."""

    role: Literal["user", "assistant"] = "assistant"
    tool_uses: Sequence[ToolUse] = ()
    usage: Usage = Usage()  # noqa: RUF009

    def parsed(self, shape: type[Answer]) -> Answer:
        try:
            return shape.model_validate_json(self.text)
        except ValidationError as error:
            cause = f"The answer is not in the required form ({explain(error)})."
            raise UnusableAnswerError(cause, usage=self.usage) from error


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    system: Sequence[str] = ()
    """From what changes least to what changes most. Each part ends a prefix worth caching."""
    schema: Json | None = None
    """Bounds in it are only advice, so check the answer."""
    tools: Sequence[Tool] = ()
    max_tokens: int = 8_000
