"""The interface that judges share. A judge observes and cites; it never picks a number."""

from typing import Literal, Protocol

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import SkipJsonSchema

from scoring.call import Call
from scoring.rubric import Rubric
from scoring.scorecard import Basis, Gap

JudgeKind = Literal["local", "claude"]


class _Observation(BaseModel):
    model_config = ConfigDict(frozen=True)


class Event(_Observation):
    """One occurrence of a criterion."""

    criterion: str
    turns: tuple[int, ...]
    quote: str
    reason: str
    tool_calls: tuple[int, ...] = ()
    basis: SkipJsonSchema[Basis | None] = None


class Claim(_Observation):
    """The agent said that an operation, such as `book`, was done. Records decide if it was."""

    operation: str
    turn: int
    quote: str


class StepResult(_Observation):
    intent: str
    step: str
    state: Literal["met", "missed", "not_applicable", "unchecked"]
    turns: tuple[int, ...] = ()
    reason: str = ""


class Usage(_Observation):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float = 0


class Verdict(_Observation):
    not_scorable: (
        Literal["spam", "wrong_number", "silent_caller", "voicemail", "language"] | None
    ) = None
    intents: tuple[str, ...] = ()
    """The caller's requests, the main one first."""
    steps: tuple[StepResult, ...] = ()
    claims: tuple[Claim, ...] = ()
    caller_declined: bool = False
    caller_left: bool = False
    handoff_appropriate: bool = False
    events: tuple[Event, ...] = ()
    unchecked: tuple[str, ...] = ()
    gaps: dict[str, Gap] = {}
    """Why, for those unchecked criteria where the judge can say."""
    usage: Usage | None = None


class Example(_Observation):
    """A call that people labelled, shown to the judge as a few-shot example."""

    call: Call
    failed: dict[str, tuple[int, ...]]
    """The turns of each criterion that the call fails."""
    passed: tuple[str, ...] = ()


class NoAnswerError(Exception):
    """`retryable` says whether trying later could help. `usage` was paid for all the same."""

    def __init__(
        self,
        message: str,
        *,
        retryable: bool = False,
        retry_after_s: float | None = None,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(message)
        self.retryable = retryable
        self.retry_after_s = retry_after_s
        self.usage = usage


class JudgeError(NoAnswerError):
    """The call was not judged."""


class Judge(Protocol):
    def version(self, rubric: Rubric) -> str:
        """`kind@hash` of model, prompt, examples and wording. Prices and weights are not in it."""

    def observe(self, call: Call, rubric: Rubric) -> Verdict:
        """Report what happened, with checked citations, or raise `JudgeError`."""
