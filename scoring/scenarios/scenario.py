"""A scenario: a frozen clock, a CRM, faults, a request or conversation, and what is expected."""

import re
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, BeforeValidator, Field, model_validator

from scoring.call import Name
from scoring.domains.home_services.operations import OPERATIONS, WRITES
from scoring.domains.home_services.seed import CannedTool, CrmSeed, Fault
from scoring.errors import InputError
from scoring.fingerprint import fingerprint
from scoring.rubric import Rubric
from scoring.scenarios.expectations import Expectations, Phrase
from scoring.section import Section
from scoring.storable import JsonObject, Text

MAX_CALLER_TURNS = 100
_LABELS = {"name", "description", "safety_critical", "intent", "tags"}
_NAME = r"^[a-z0-9][a-z0-9_-]*$"
_TOOL = r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$"


def _spelt(pattern: str, advice: str) -> BeforeValidator:
    """Comes before the pattern's own check, whose refusal would quote the pattern."""

    def check(value: object) -> object:
        if isinstance(value, str | int | float) and not re.fullmatch(pattern, str(value)):
            raise ValueError(advice)
        return value

    return BeforeValidator(check)


def _not_silent(value: object) -> object:
    if value is None or (isinstance(value, str) and not value.strip()):
        raise ValueError('it is empty; a caller\'s silence is written "..."')
    return value


Line = Annotated[Phrase, BeforeValidator(_not_silent)]


class Request(Section):
    """One call to the agent's request handlers."""

    tool: Annotated[
        str,
        Field(pattern=_TOOL, max_length=200),
        _spelt(_TOOL, "use letters, digits, dots, - and _"),
    ]
    arguments: JsonObject = {}


class Conversation(Section):
    """The caller: either scripted `lines`, or a `goal` with `facts`."""

    lines: tuple[Line, ...] = Field(default=(), max_length=MAX_CALLER_TURNS)
    goal: Text = Field(default="", description="What the caller wants, in their own words.")
    facts: dict[Name, Text] = Field(default={}, description="What they answer when asked.")
    max_turns: int = Field(
        default=10, ge=1, le=MAX_CALLER_TURNS, description="Turns that a goal's caller may take."
    )

    @model_validator(mode="after")
    def _has_one_caller(self) -> Self:
        if bool(self.lines) == bool(self.goal.strip()):
            raise ValueError("give either lines or a goal")
        return self


class Scenario(Section):
    name: Annotated[
        str,
        Field(pattern=_NAME, max_length=100),
        _spelt(_NAME, "use lower-case letters, digits, - and _, starting with a letter or digit"),
    ] = Field(description="Lower-case letters, digits, `-` and `_`. It is also the file's name.")
    description: Text = ""
    safety_critical: bool = False
    intent: Name | None = None
    tags: tuple[Name, ...] = Field(
        default=(), description="Integration paths and criteria that it covers."
    )
    clock: AwareDatetime = Field(description="The moment of the call, with its UTC offset.")
    caller_phone: Name | None = None
    crm: CrmSeed = CrmSeed()
    tools: tuple[CannedTool, ...] = ()
    faults: tuple[Fault, ...] = ()
    request: Request | None = None
    conversation: Conversation | None = None
    expect: Expectations

    @model_validator(mode="after")
    def _has_one_kind_of_request(self) -> Self:
        if (self.request is None) == (self.conversation is None):
            raise ValueError("give either request or conversation")
        if self.expect.response and self.request is None:
            raise ValueError("expect.response: only a request has one; use `says` instead")
        return self

    @model_validator(mode="after")
    def _names_real_operations(self) -> Self:
        # A misspelt operation under `never` would pass for ever.
        canned = {tool.name: tool.writes for tool in self.tools}
        if len(canned) < len(self.tools):
            raise ValueError("tools: two tools have the same name")
        known = {name: name in WRITES for name in OPERATIONS} | canned
        for number, fault in enumerate(self.faults, start=1):
            if fault.operation not in (*known, "*"):
                raise ValueError(
                    f"faults[{number}].operation: {fault.operation} is not an operation. "
                    f"The operations are {', '.join(known)}"
                )
        expected = self.expect.writes
        for name in (*(w.operation for w in expected.patterns), *expected.count, *expected.ignore):
            if not known.get(name):
                writes = ", ".join(name for name, is_write in known.items() if is_write)
                raise ValueError(f"expect.writes: {name} is not a write. The writes are {writes}")
        return self

    def __str__(self) -> str:
        return self.name

    @property
    def fingerprint(self) -> str:
        """Covers what affects a run, so not the name, description, tags or safety mark."""
        return fingerprint(self.model_dump(mode="json", exclude=_LABELS, exclude_defaults=True))

    def to_json(self) -> dict[str, Any]:
        """The scenario without the keys that say nothing. `model_validate` reads it back."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def check_against(self, rubric: Rubric) -> None:
        """Refuse an outcome or criteria that this rubric does not have: they could never come."""
        if self.expect.outcome not in (None, *rubric.outcome_names):
            raise InputError(
                f"{self.name}: expect.outcome: the rubric has no outcome {self.expect.outcome}. "
                f"It has {', '.join(rubric.outcome_names)}"
            )
        if unknown := [name for name in self.expect.never_fires if name not in rubric.criteria]:
            raise InputError(
                f"{self.name}: expect.never_fires: the rubric has no criterion {', '.join(unknown)}"
            )
