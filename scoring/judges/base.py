"""The interface that judges share. A judge observes and cites; it never picks a number."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, Protocol, Self

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import SkipJsonSchema

from scoring.call import Call
from scoring.llm import Model, ModelError, Usage
from scoring.rubric import Rubric
from scoring.scorecard import Basis, Gap

if TYPE_CHECKING:
    from scoring.judges.llm import ModelJudge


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


class JudgeError(ModelError):
    """The call was not judged."""


class Judge(Protocol):
    """A judge that asks no model inherits all but `version` and `observe`."""

    @property
    def model(self) -> Model | None:
        return None

    @property
    def in_batches(self) -> "ModelJudge | None":
        """Itself, if it can judge calls in batches."""
        return None

    def version(self, rubric: Rubric) -> str:
        """`kind@hash` of model, prompt, examples and wording. Prices and weights are not in it."""

    def observe(self, call: Call, rubric: Rubric) -> Verdict:
        """Report what happened, with checked citations, or raise `JudgeError`."""

    def estimate(self, calls: Iterable[Call], rubric: Rubric, *, batch: bool = False) -> Usage:
        """Roughly what judging these calls in one run would use. It makes no request."""
        return Usage()

    def for_invented_calls(self) -> Self:
        """The same version, for scenario runs. Only its examples are then masked."""
        return self
