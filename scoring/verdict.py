"""What a judge reports of a call. It observes and cites; it never picks a number."""

from typing import Literal

from pydantic.json_schema import SkipJsonSchema

from scoring.frozen import Frozen
from scoring.llm.usage import Usage
from scoring.scorecard import Basis, Gap


class Event(Frozen):
    """One occurrence of a criterion."""

    criterion: str
    turns: tuple[int, ...]
    quote: str
    reason: str
    tool_calls: tuple[int, ...] = ()
    basis: SkipJsonSchema[Basis | None] = None


class Claim(Frozen):
    """The agent said that an operation, such as `book`, was done. Records decide if it was."""

    operation: str
    turn: int
    quote: str


class StepResult(Frozen):
    intent: str
    step: str
    state: Literal["met", "missed", "not_applicable", "unchecked"]
    turns: tuple[int, ...] = ()
    reason: str = ""


class Verdict(Frozen):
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


REPORTED_AS = {"false_confirmation": "claims", "step_missed": "steps"}
"""Criteria that code decides from other facts in a verdict, so they are never events."""
