"""The rubric: everything particular to one business, as a YAML document."""

from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from scoring.errors import InputError, explain
from scoring.fingerprint import fingerprint
from scoring.scorecard import DIMENSIONS, Band, Dimension

DEFAULT_RUBRIC = Path(__file__).parent / "example" / "rubric.yaml"
CAP_LIMIT = 70

Slug = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=60)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Criterion(_Section):
    title: str
    dimension: Dimension
    decided_by: Literal["records", "judge", "both"]
    wording: str
    points: float = Field(ge=0, le=100)
    each: bool = Field(default=False, description="Deduct for every occurrence, not once a call.")
    cap: float | None = Field(default=None, ge=0, lt=CAP_LIMIT)

    @property
    def needs_judge(self) -> bool:
        return self.decided_by != "records"


class Step(_Section):
    wording: str


class Intent(_Section):
    wording: str
    steps: dict[Slug, Step] = {}


class Tool(_Section):
    meaning: Literal["lookup", "availability", "write", "transfer", "other"]
    operation: Slug | None = Field(default=None, description="What a write does, such as `book`.")


class Bands(_Section):
    excellent: float = 90
    good: float = 80
    acceptable: float = 70
    poor: float = 60

    @model_validator(mode="after")
    def _descend(self) -> Self:
        if not 100 >= self.excellent > self.good > self.acceptable > self.poor > 0:
            raise ValueError("bands must fall from excellent to poor, between 100 and 0")
        return self

    def of(self, score: float) -> Band:
        floors: dict[Band, float] = {
            "excellent": self.excellent,
            "good": self.good,
            "acceptable": self.acceptable,
            "poor": self.poor,
        }
        return next((band for band, floor in floors.items() if score >= floor), "failed")


class LatencyLimits(_Section):
    slow_turn_s: float = Field(default=2, gt=0)
    dead_air_s: float = Field(default=5, gt=0)


class Price(_Section):
    name: str
    amount: float
    valid_from: date | None = None
    valid_until: date | None = None


class Facts(_Section):
    company: str = ""
    time_zone: str = "UTC"
    prices: tuple[Price, ...] = ()
    rules: tuple[str, ...] = ()

    def on(self, day: date | None) -> "Facts":
        """The facts in force on a day; all of them for a call with no date."""
        if day is None:
            return self
        prices = tuple(
            price
            for price in self.prices
            if (price.valid_from or day) <= day <= (price.valid_until or day)
        )
        return self.model_copy(update={"prices": prices})


class Rubric(_Section):
    name: str = Field(min_length=1, max_length=60)
    weights: dict[Dimension, Annotated[float, Field(ge=0)]]
    bands: Bands = Bands()
    criteria: dict[Slug, Criterion]
    intents: dict[Slug, Intent]
    latency: LatencyLimits = LatencyLimits()
    facts: Facts = Facts()
    tools: dict[str, Tool] = {}

    @model_validator(mode="after")
    def _weighs_every_dimension(self) -> Self:
        if missing := [name for name in DIMENSIONS if name not in self.weights]:
            raise ValueError(f"weights: give a weight for {', '.join(missing)}")
        return self

    @cached_property
    def version(self) -> str:
        return f"{self.name}@{fingerprint(self)[:8]}"

    @cached_property
    def cap_criteria(self) -> tuple[str, ...]:
        return tuple(name for name, item in self.criteria.items() if item.cap is not None)


def parse_rubric(text: str) -> Rubric:
    try:
        return Rubric.model_validate(yaml.safe_load(text))
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML: {error}") from error
    except ValidationError as error:
        raise InputError(explain(error)) from error


def load_rubric(path: Path | str = DEFAULT_RUBRIC) -> Rubric:
    """Read a rubric file; by default, the home-services one."""
    try:
        return parse_rubric(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, InputError) as error:
        raise InputError(f"{path}: {error}") from error
