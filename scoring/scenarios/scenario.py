"""A scenario: a frozen clock, a world, faults, a request or conversation, and what is expected."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, tzinfo
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, BeforeValidator, Field, model_validator

from scoring.call import Name
from scoring.domains.home_services.operations import signatures_with
from scoring.domains.home_services.seed import CrmSeed
from scoring.domains.home_services.tool_names import crm_write
from scoring.errors import InputError
from scoring.fingerprint import fingerprint
from scoring.regression.crm.fake import FakeCrm
from scoring.rubric import Rubric
from scoring.scenarios import manners, slips
from scoring.scenarios.expectations import Expectations, Phrase
from scoring.scenarios.world.spec import Fault, Signature, Tool, WorldSpec
from scoring.scenarios.world.world import World
from scoring.section import Section
from scoring.storable import JsonObject, Text

MAX_CALLER_TURNS = 100
_LABELS = {"name", "description", "safety_critical", "intent", "tags", "variations"}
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
Variation = Annotated[
    str,
    Field(pattern=manners.NAME),
    _spelt(manners.NAME, f"give one of {', '.join(manners.VARIATIONS)}, or another language"),
]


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

    lines: tuple[Line, ...] = Field(
        default=(),
        max_length=MAX_CALLER_TURNS,
        description="Said in turn, whatever the agent replies. `...` is silence.",
    )
    goal: Text = Field(default="", description="What the caller wants, in their own words.")
    facts: dict[Name, Text] = Field(default={}, description="What they answer when asked.")
    max_turns: int = Field(
        default=10, ge=1, le=MAX_CALLER_TURNS, description="Turns that a goal's caller may take."
    )
    variation: Variation | None = Field(default=None, description="How the caller speaks.")

    @model_validator(mode="after")
    def _has_one_caller(self) -> Self:
        if bool(self.lines) == bool(self.goal.strip()):
            raise ValueError("give either lines or a goal")
        return self

    @property
    def script(self) -> str:
        """All that the caller is sure to say."""
        return "\n".join(self.lines) or self.goal

    @property
    def names(self) -> list[str]:
        return [value for fact, value in self.facts.items() if "name" in fact.lower()]

    @property
    def is_english(self) -> bool:
        from scoring.language import detected

        return detected(self.script) in (None, "en")

    @property
    def needs_model(self) -> bool:
        """The rules that vary a caller know only English."""
        if self.variation is None or self.variation == "misheard":
            return False
        return self.variation.startswith(manners.SPEAKS) or not self.is_english

    def misfit(self, variation: str) -> str:
        """Why its run would be no different. Empty if it would."""
        if variation == "misheard":
            known = [self.script, *(() if self.lines else self.facts.values())]
            if not (self.is_english and slips.details_in("\n".join(known), self.names)):
                return "the caller gives no full name or long number in English"
        said = [line for line in self.lines if not manners.is_pleasantry(line)]
        if self.lines and not said:
            return "the caller says nothing to vary"
        is_short = self.lines and all(manners.terse(line) == line for line in said)
        return (
            "it is terse already" if variation == "terse" and is_short and self.is_english else ""
        )


class Scenario(Section):
    name: Annotated[
        str,
        Field(pattern=_NAME, max_length=100),
        _spelt(_NAME, "use lower-case letters, digits, - and _, starting with a letter or digit"),
    ] = Field(description="Lower-case letters, digits, `-` and `_`. It is also the file's name.")
    description: Text = Field(default="", description="For people. It does not affect a run.")
    safety_critical: bool = Field(default=False, description="The gate is stricter with it.")
    intent: Name | None = Field(default=None, description="The intent that it covers.")
    tags: tuple[Name, ...] = Field(
        default=(), description="Integration paths and criteria that it covers."
    )
    clock: AwareDatetime = Field(description="The moment of the call, with its UTC offset.")
    caller_phone: Name | None = Field(
        default=None, description="The caller ID. Leave it out for a withheld number."
    )
    world: WorldSpec | None = Field(default=None, description="By default, the fake CRM.")
    crm: CrmSeed = Field(default=CrmSeed(), description="What the fake CRM starts with.")
    tools: tuple[Tool, ...] = Field(default=(), description="Canned tools, beside the fake CRM.")
    faults: tuple[Fault, ...] = Field(default=(), description="What goes wrong.")
    request: Request | None = Field(
        default=None, description="One call to the agent's handlers, in place of a conversation."
    )
    conversation: Conversation | None = Field(
        default=None, description="Scripted lines, or a caller with a goal."
    )
    variations: tuple[Variation, ...] = Field(
        default=(), description="Other callers to run it with as well, each as its own scenario."
    )
    expect: Expectations = Field(
        description="What must hold. A scenario that asserts nothing is refused."
    )

    @model_validator(mode="after")
    def _has_one_kind_of_request(self) -> Self:
        if (self.request is None) == (self.conversation is None):
            raise ValueError("give either request or conversation")
        if self.expect.response and self.request is None:
            raise ValueError("expect.response: only a request has one; use `says` instead")
        return self

    @model_validator(mode="after")
    def _has_one_world(self) -> Self:
        if self.world and (self.tools or self.crm != CrmSeed()):
            raise ValueError("world takes the place of crm and tools, so give it or them")
        if tool := next((tool for tool in self.tools if tool.action), None):
            raise ValueError(f"tools: {tool.name} acts on records, so it belongs under world")
        return self

    @model_validator(mode="after")
    def _names_real_operations(self) -> Self:
        # A misspelt operation under `never` would pass for ever.
        if len({tool.name for tool in self.own_tools}) < len(self.own_tools):
            raise ValueError("tools: two tools have the same name")
        known = {name: tool.writes for name, tool in self.signatures.items()}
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

    @model_validator(mode="after")
    def _can_be_varied(self) -> Self:
        for variation in self.variations:
            if misfit := self.misfit(variation):
                raise ValueError(f"variations: {variation} cannot be used, as {misfit}")
        return self

    def misfit(self, variation: str) -> str:
        """Why it cannot be run in this variation. Empty if it can."""
        if self.conversation is None:
            return "a request has no caller"
        if self.conversation.variation:
            return "its caller is a variation already"
        if self._expected_in(variation) == Expectations.model_construct():
            return "all that it expects are phrases, which another language would not have"
        return self.conversation.misfit(variation)

    def varied(self, variation: str) -> "Scenario":
        assert self.conversation is not None
        stem = self.name if len(self.name) <= 70 else self.name[:61] + fingerprint(self.name)[:9]
        changes = {
            "name": f"{stem}--{variation}",
            "conversation": self.conversation.model_copy(update={"variation": variation}),
            "expect": self._expected_in(variation),
            "variations": (),
        }
        return self.model_copy(update=changes)

    def _expected_in(self, variation: str) -> Expectations:
        """An agent that answers in the caller's language is right not to say the phrases."""
        if variation.startswith(manners.SPEAKS):
            return self.expect.model_copy(update={"says": ()})
        return self.expect

    @property
    def is_variation(self) -> bool:
        return bool(self.conversation and self.conversation.variation)

    def with_variations(self, more: Sequence[str] = ()) -> list["Scenario"]:
        """Itself, its own variations, and those of `more` that it can be run in."""
        asked = dict.fromkeys([*self.variations, *(it for it in more if not self.misfit(it))])
        return [self, *map(self.varied, asked)]

    def __str__(self) -> str:
        return self.name

    @property
    def own_tools(self) -> tuple[Tool, ...]:
        """The tools that it declares itself."""
        return self.world.tools if self.world else self.tools

    @property
    def signatures(self) -> Mapping[str, Signature]:
        """Every tool that its world answers, by name."""
        if self.world:
            return {tool.name: tool for tool in self.world.tools}
        return signatures_with(self.tools)

    def ledger_name(self, name: str, rubric: Rubric) -> str | None:
        """What the ledger calls a tool of a recorded call, or None if it does not write.

        On the fake CRM a tool has the name of the operation that does the same, so that one
        expectation fits both the recorded call and a run.
        """
        if own := next((tool for tool in self.own_tools if tool.name == name), None):
            return name if own.writes else None
        if not self.world and (operation := crm_write(name, rubric)):
            return operation
        tool = rubric.tools.get(name)
        return name if tool and tool.meaning in ("write", "transfer") else None

    def new_world(self, zone: tzinfo = UTC) -> World:
        if self.world:
            return World(self.world, now=self.clock, zone=zone, faults=self.faults)
        return FakeCrm(self.crm, now=self.clock, zone=zone, tools=self.tools, faults=self.faults)

    @property
    def fingerprint(self) -> str:
        """Covers what affects a run, so not the name, description, tags or safety mark."""
        keys = self.model_dump(mode="json", exclude=_LABELS, exclude_defaults=True)
        return fingerprint(keys, *(it.function.digest for it in self.own_tools if it.function))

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


def with_variations(scenarios: Iterable[Scenario], more: Sequence[str] = ()) -> list[Scenario]:
    if unknown := [each for each in more if not re.fullmatch(manners.NAME, each)]:
        raise InputError(f"{unknown[0]} is no variation. Use {', '.join(manners.VARIATIONS)}.")
    found = [each for scenario in scenarios for each in scenario.with_variations(more)]
    used = {each.conversation.variation for each in found if each.conversation}
    if found and (unused := [each for each in more if each not in used]):
        raise InputError(f"No scenario can be run as {unused[0]}: {found[0].misfit(unused[0])}.")
    names = Counter(each.name for each in found)
    if taken := [name for name, count in names.items() if count > 1]:
        raise InputError(f"{taken[0]} names a scenario and another's variation. Rename it.")
    return found
