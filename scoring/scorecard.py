"""What scoring a call produces."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Dimension = Literal["task", "accuracy", "conversation", "escalation", "reliability", "latency"]
Band = Literal["excellent", "good", "acceptable", "poor", "failed"]
Status = Literal["scored", "incomplete", "not_scorable"]
RecordName = Literal["transcript", "end_reason", "telephony", "assertion"]
Outcome = Literal[
    "booked",
    "rescheduled",
    "cancelled",
    "escalated",
    "callback",
    "lead",
    "answered",
    "declined",
    "abandoned",
    "failed",
]

DIMENSIONS: tuple[Dimension, ...] = (
    "task",
    "accuracy",
    "conversation",
    "escalation",
    "reliability",
    "latency",
)
BANDS: tuple[Band, ...] = ("excellent", "good", "acceptable", "poor", "failed")


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Deduction(_Result):
    """Points lost, with the evidence: turns, tool calls, or another named record."""

    criterion: str
    dimension: Dimension
    points: float
    source: Literal["record", "judge"]
    reason: str
    turns: tuple[int, ...] = ()
    tool_calls: tuple[int, ...] = ()
    record: RecordName | None = None
    quote: str = ""
    step: str = ""


class Cap(_Result):
    criterion: str
    max: float


class CheckedClaim(_Result):
    """Something the agent said it did, beside the write that does or does not bear it out."""

    operation: str
    turn: int
    quote: str
    state: Literal["written", "not_written", "unknown"]
    tool_call: int | None = None


class Scorecard(_Result):
    call_id: str
    status: Status
    status_reason: str = ""
    score: float | None = None
    uncapped_score: float | None = None
    band: Band | None = None
    provisional: bool = True
    partly_checked: bool = False
    intent: str | None = None
    outcome: Outcome
    outcome_cause: str = ""
    supplied_outcome: str | None = None
    """The outcome that came with the call, when the records contradict it."""
    dimensions: dict[Dimension, float | None]
    deductions: tuple[Deduction, ...] = ()
    caps: tuple[Cap, ...] = ()
    claims: tuple[CheckedClaim, ...] = ()
    unchecked: tuple[str, ...] = ()
    """Criteria that neither this judge nor these records could decide."""
    unknown_tools: tuple[str, ...] = ()
    rubric: str
    judge: str
