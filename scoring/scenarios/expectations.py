"""What a scenario expects of the write ledger and of the agent's response."""

from typing import Annotated, Self

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, model_validator

from scoring.call import Name
from scoring.scenarios.patterns import Fields, matches
from scoring.scorecard import Outcome
from scoring.section import Section
from scoring.storable import Text

MAX_PATTERNS = 200


def _spoken(value: object) -> object:
    if isinstance(value, dict):
        raise ValueError("put text that holds a colon in quotes")
    if value is None or (isinstance(value, str) and not value.strip()):
        raise ValueError("it is empty, so write a phrase or remove it")
    return value


Phrase = Annotated[Text, Field(max_length=5_000), BeforeValidator(_spoken)]
Choices = Annotated[tuple[Phrase, ...], Field(min_length=1)]
_AS_TEXT = ConfigDict(coerce_numbers_to_str=True)
_PHRASE = TypeAdapter[str](Phrase, config=_AS_TEXT)
_CHOICES = TypeAdapter[tuple[str, ...]](Choices, config=_AS_TEXT)


def _as_written(value: object) -> object:
    """A union's own refusal would name both of its kinds, and pydantic's names for them."""
    return (_CHOICES if isinstance(value, list | tuple) else _PHRASE).validate_python(value)


class Write(Section):
    """A pattern for ledger entries: the operation, and any of its fields."""

    operation: Name
    fields: Fields = Field(default={}, description="Only the keys that are named are compared.")

    def fits(self, operation: str, arguments: object) -> bool:
        return operation == self.operation and (not self.fields or matches(self.fields, arguments))


Writes = Annotated[tuple[Write, ...], Field(max_length=MAX_PATTERNS)]


class WriteExpectations(Section):
    exactly: Writes | None = Field(
        default=None, description="These writes and no others, in any order. `[]` means none."
    )
    ignore: tuple[Name, ...] = Field(default=(), description="Operations that `exactly` skips.")
    contains: Writes = Field(default=(), description="At least these writes.")
    never: Writes = Field(default=(), description="None of these landed, or may have.")
    never_attempted: Writes = Field(default=(), description="None of these was even tried.")
    count: dict[Name, Annotated[int, Field(ge=0)]] = Field(
        default={}, description="How many times each operation landed."
    )
    order: Writes = Field(default=(), description="These landed, one after another.")

    @property
    def patterns(self) -> tuple[Write, ...]:
        lists = (self.exactly or (), self.contains, self.never, self.never_attempted, self.order)
        return tuple(pattern for patterns in lists for pattern in patterns)

    @property
    def is_empty(self) -> bool:
        return self.exactly is None and not self.patterns and not self.count


class Expectations(Section):
    writes: WriteExpectations = WriteExpectations()
    response: Fields = Field(default={}, description="Fields of the handler's reply to a request.")
    says: tuple[Annotated[Phrase | Choices, BeforeValidator(_as_written)], ...] = Field(
        default=(), description="Phrases that the agent says. A nested list means any one of them."
    )
    never_says: tuple[Phrase, ...] = Field(
        default=(), description="Phrases that it never says: whole words, in any case."
    )
    outcome: Outcome | None = Field(
        default=None, description="The scorecard's outcome, such as `booked`."
    )
    never_fires: tuple[Name, ...] = Field(default=(), description="Criteria of the rubric.")

    @model_validator(mode="after")
    def _asserts_something(self) -> Self:
        of_response = (self.response, self.says, self.never_says, self.outcome, self.never_fires)
        if self.writes.is_empty and not any(of_response):
            raise ValueError(
                "the scenario asserts nothing, so it could never fail; give at least one of "
                "writes, response, says, never_says, outcome or never_fires"
            )
        return self
