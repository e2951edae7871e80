"""What scoring a call produces."""

from typing import Literal, get_args

from scoring.frozen import Frozen

Dimension = str
"""One of `DIMENSIONS`, or a rubric's own."""
Band = Literal["excellent", "good", "partly_checked", "acceptable", "poor", "failed"]
Status = Literal["scored", "incomplete", "not_scorable"]
RecordName = Literal["transcript", "end_reason", "telephony", "assertion"]
Basis = Literal["rubric", "tool_result", "instructions", "inference"]
Gap = Literal[
    "no_model",
    "language",
    "unread",
    "no_tool_records",
    "unknown_tool",
    "no_policy",
    "no_prices",
    "no_time_zone",
    "no_timings",
    "no_speech_times",
    "no_end_reason",
    "needs_model_judge",
    "unsure",
]
"""Why a criterion was not checked. `scoring.coverage` has the step that closes each."""
Outcome = str
"""One of `OUTCOMES`, or a rubric's own."""

OUTCOMES: tuple[Outcome, ...] = (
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
    "unknown",
)
DIMENSIONS: tuple[Dimension, ...] = (
    "task",
    "accuracy",
    "conversation",
    "escalation",
    "reliability",
    "latency",
)
LATENCY_PARTS = ("recognition", "model", "speech", "tools")
BANDS: tuple[Band, ...] = get_args(Band)


class Deduction(Frozen):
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
    basis: Basis | None = None
    """Where the check got what it knows, if it needed more than the call's words and times."""


class Cap(Frozen):
    criterion: str
    max: float


class CheckedClaim(Frozen):
    """Something the agent said it did, beside the write that does or does not bear it out."""

    operation: str
    turn: int
    quote: str
    state: Literal["written", "not_written", "unknown"]
    tool_call: int | None = None


class Coverage(Frozen):
    """How many of the criteria that apply to a call were checked on it."""

    checked: int
    applicable: int


class Voice(Frozen):
    """How the call sounded. None is "not measured"."""

    response_p50_ms: int | None = None
    response_p95_ms: int | None = None
    overlaps: int | None = None
    """How often both spoke at once for half a second or more, "mm-hm" aside."""
    dead_air_s: float | None = None
    talk_ratio: float | None = None
    """The agent's share of the time that was spoken."""
    stop_ms: int | None = None
    """The median time that the agent went on for when it was interrupted."""
    longest_monologue_s: float | None = None
    words_per_minute: int | None = None
    latency_parts_ms: dict[str, int] | None = None
    """The median of each of `LATENCY_PARTS` that the platform timed."""


class Scorecard(Frozen):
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
    gaps: dict[str, Gap] = {}
    """For each unchecked criterion, why."""
    coverage: Coverage | None = None
    voice: Voice = Voice()
    language: str | None = None
    unknown_tools: tuple[str, ...] = ()
    """Tools that the rubric does not list, and whose meaning could not be inferred."""
    inferred_tools: tuple[str, ...] = ()
    rubric: str
    judge: str
