"""The rubric: everything particular to one business, as a YAML document."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, ValidationError, field_validator, model_validator

from scoring.call import Speaker
from scoring.domains import GENERAL, TEMPLATES, Document, base_of, overlaid, stated
from scoring.errors import InputError
from scoring.facts import Facts
from scoring.fingerprint import fingerprint
from scoring.formats.sheets import decode_text
from scoring.scorecard import BANDS, DIMENSIONS, OUTCOMES, Band, Deduction, Outcome
from scoring.section import CueList, Section, Slug, optional
from scoring.speech.words import word_set
from scoring.tools import Fields, Tool
from scoring.typed_yaml import YamlError, problems_of, unclear_amounts

DEFAULT_RUBRIC = TEMPLATES[GENERAL]
CAP_LIMIT = 70
RECORD_CHECKS = word_set(
    "task_failed wrong_write duplicate_write step_missed assertion_failed transfer_failed "
    "write_retry tool_error write_unknown write_failed call_dropped slow_turn dead_air "
    "unconfirmed_write invented_argument undisclosed_charge misquoted_record "
    "talks_over ignored_interruption"
)

RecordEvidence = Literal["customer_found", "record_found", "slot_offered", "written"]
SpokenEvidence = Literal["service_matches", "confirmation", "judgement"]


Sentences = Annotated[
    tuple[Annotated[str, Field(min_length=1, max_length=400)], ...], Field(max_length=200)
]


class Criterion(Section):
    title: str = Field(description="What pages call it.")
    dimension: Slug = Field(description="One of the names under `weights`.")
    decided_by: Literal["records", "judge", "both"] = Field(
        description="A criterion of your own needs `judge`."
    )
    wording: str = Field(description="What counts as this fault, for reviewers and a model judge.")
    points: float = Field(ge=0, le=100, description="Taken off the dimension.")
    each: bool = Field(default=False, description="Deduct for every occurrence, not once a call.")
    cap: float | None = Field(
        default=None, ge=0, description="The most that the call can then score. Under 70."
    )
    speaker: Speaker | None = optional(None, description="Whose sentences the examples are.")
    examples: Sentences = optional((), description="Sentences that show it, for the local judge.")
    look_alikes: Sentences = optional((), description="Sentences that come near and do not.")
    cues: CueList = optional((), description="Phrases that show it.")

    @field_validator("cap")
    @classmethod
    def _keeps_a_call_from_passing(cls, cap: float | None) -> float | None:
        if cap is not None and cap >= CAP_LIMIT:
            raise ValueError(f"a cap must be less than {CAP_LIMIT}, or a capped call could pass")
        return cap

    @property
    def needs_judge(self) -> bool:
        return self.decided_by != "records"


class Step(Section):
    wording: str = Field(description="What the agent must do.")
    evidence: RecordEvidence | SpokenEvidence = Field(
        default="judgement", description="Records decide the first four, and the judge the others."
    )

    @property
    def needs_judge(self) -> bool:
        """False where records decide the step, and a judge only says whether it applied."""
        return self.evidence not in get_args(RecordEvidence)


class Intent(Section):
    wording: str = Field(description="What the caller wants.")
    operations: tuple[Slug, ...] = Field(default=(), description="Any one of them fulfils it.")
    steps: dict[Slug, Step] = Field(default={}, description="What handling it takes, by name.")
    cues: CueList = Field(default=(), description="The caller's phrases that show it.")


class Operation(Section):
    """A kind of write, such as `book`, which an agent may claim to have done."""

    wording: str = Field(description="What was done.")
    outcome: Slug | None = Field(default=None, description="How a call that does it ends.")
    creates: bool = Field(default=False, description="Doing it twice leaves a duplicate.")
    undone_by: Slug | None = Field(default=None, description="The operation that reverses it.")
    also_shown_by: tuple[Slug, ...] = Field(
        default=(), description="Other operations that make a claim of this one true."
    )
    claim_cues: CueList = Field(default=(), description="The agent says that it did this.")
    state_cues: CueList = Field(
        default=(), description="Words that could also describe a record made before the call."
    )


class OwnOutcome(Section):
    """A way for a call to end that the built-in outcomes do not name, such as `exchanged`."""

    wording: str = Field(default="", description="What it means.")
    conversion: bool = Field(description="Whether it counts as a conversion, as a booking does.")


class Bands(Section):
    excellent: float = Field(default=90, description="The band's lowest score.")
    good: float = Field(default=80, description="The band's lowest score.")
    acceptable: float = Field(default=70, description="The band's lowest score.")
    poor: float = Field(default=60, description="Below this, a call has failed.")

    @model_validator(mode="after")
    def _descend(self) -> Self:
        if not 100 >= self.excellent > self.good > self.acceptable > self.poor > 0:
            raise ValueError("bands must fall from excellent to poor, between 100 and 0")
        return self

    def of(self, score: float) -> Band:
        floors = dict(self)
        return next((band for band in BANDS if band in floors and score >= floors[band]), "failed")


class LatencyLimits(Section):
    slow_turn_s: float = Field(default=2, gt=0, description="A longer wait is a slow turn.")
    dead_air_s: float = Field(default=5, gt=0, description="A longer wait is dead air.")
    stop_s: float = optional(2, gt=0, description="How long the agent may go on when interrupted.")

    @model_validator(mode="after")
    def _dead_air_is_longer(self) -> Self:
        if self.dead_air_s < self.slow_turn_s:
            raise ValueError("dead_air_s must not be less than slow_turn_s")
        return self


class Rubric(Section):
    name: str = Field(min_length=1, max_length=60, description="What scorecards call it.")
    weights: dict[Slug, Annotated[float, Field(ge=0)]] = Field(
        description="Of each dimension. A new name is a dimension of your own."
    )
    bands: Bands = Field(default=Bands(), description="The names given to scores.")
    criteria: dict[Slug, Criterion] = Field(description="What counts as a fault, by name.")
    intents: dict[Slug, Intent] = Field(description="Why people call, by name.")
    operations: dict[Slug, Operation] = Field(default={}, description="Kinds of write, by name.")
    outcomes: dict[Slug, OwnOutcome] = optional(
        {}, description="Your own ways for a call to end, by name."
    )
    latency: LatencyLimits = Field(default=LatencyLimits(), description="Limits, in seconds.")
    facts: Facts = Field(default=Facts(), description="What is true of the business.")
    tools: dict[str, Tool] = Field(
        default={}, description="What each tool means. One that is not listed is inferred."
    )
    fields: Fields = Field(
        default=Fields(), description="The argument and result keys that hold each kind of value."
    )

    @model_validator(mode="after")
    def _weighs_every_dimension(self) -> Self:
        if missing := [name for name in DIMENSIONS if name not in self.weights]:
            raise ValueError(f"weights: give a weight for {', '.join(missing)}")
        for name, criterion in self.criteria.items():
            if criterion.dimension not in self.weights:
                raise ValueError(
                    f"criteria.{name}: the dimension “{criterion.dimension}” has no weight"
                )
        if not any(self.weights.values()):
            raise ValueError("weights: at least one must be above 0")
        return self

    @model_validator(mode="after")
    def _leaves_records_to_code(self) -> Self:
        for name, criterion in self.criteria.items():
            if not criterion.needs_judge and name not in RECORD_CHECKS:
                raise ValueError(
                    f"criteria.{name}: there is no record check of that name; "
                    "a criterion of your own needs `decided_by: judge`"
                )
        return self

    @model_validator(mode="after")
    def _names_known_operations(self) -> Self:
        uses: dict[str, tuple[str | None, ...]] = {
            **{f"tools.{name}": (tool.operation,) for name, tool in self.tools.items()},
            **{f"intents.{name}": intent.operations for name, intent in self.intents.items()},
            **{
                f"operations.{name}": (operation.undone_by, *operation.also_shown_by)
                for name, operation in self.operations.items()
            },
        }
        for place, names in uses.items():
            for name in names:
                if name and name not in self.operations:
                    raise ValueError(f"{place}: “{name}” is not listed under operations")
        for name, operation in self.operations.items():
            if operation.outcome and operation.outcome not in self.outcome_names:
                raise ValueError(
                    f"operations.{name}: “{operation.outcome}” is not listed under outcomes"
                )
        return self

    @property
    def dimensions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*DIMENSIONS, *self.weights)))

    @property
    def outcome_names(self) -> tuple[Outcome, ...]:
        return tuple(dict.fromkeys((*OUTCOMES, *self.outcomes)))

    @property
    def conversions(self) -> tuple[Outcome, ...]:
        counts = {"booked": True} | {name: own.conversion for name, own in self.outcomes.items()}
        return tuple(name for name in counts if counts[name])

    @cached_property
    def version(self) -> str:
        return f"{self.name}@{fingerprint(self)[:8]}"

    @cached_property
    def definitions(self) -> str:
        """A hash of what the rubric's words mean, apart from its facts and its arithmetic."""
        wording = {
            name: (item.title, item.wording, item.decided_by)
            for name, item in self.criteria.items()
        }
        return fingerprint(wording, self.intents, self.operations, self.tools, self.fields)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        # Pydantic copies cached properties too, which would give a changed rubric the old version.
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy

    @cached_property
    def cap_criteria(self) -> tuple[str, ...]:
        return tuple(name for name, item in self.criteria.items() if item.cap is not None)

    def deduction(self, criterion: str, *, times: int = 1, **evidence: Any) -> Deduction:
        """A finding, at the price that this rubric puts on it."""
        known = self.criteria[criterion]
        points = min(100, known.points * times)
        return Deduction(criterion=criterion, dimension=known.dimension, points=points, **evidence)

    def title_of(self, criterion: str) -> str:
        """An old scorecard may name a criterion that this rubric no longer has."""
        known = self.criteria.get(criterion)
        return known.title if known else criterion.replace("_", " ").capitalize()


def parse_rubric(text: str, folder: Path | None = None, *, base: Document | None = None) -> Rubric:
    """What it extends is `base` if that is given, else a template or a file in `folder`."""
    own = stated(text)
    document = overlaid(base_of(text, folder) if base is None else base, own)
    # A rubric that extends nothing may be a stored one from before this was refused.
    if "extends" in own and (unclear := list(unclear_amounts(text))):
        raise YamlError(*unclear)
    try:
        return Rubric.model_validate(document)
    except ValidationError as error:
        raise YamlError(*problems_of(error, text)) from error


def rubric_file(source: Path | str) -> Path:
    """The file of that name or, failing that, the template."""
    if not Path(source).is_file() and str(source) in TEMPLATES:
        return TEMPLATES[str(source)]
    if not Path(source).exists():
        raise InputError(f"{source} is neither a file nor one of: {', '.join(TEMPLATES)}.")
    return Path(source)


def load_rubric(path: Path | str = DEFAULT_RUBRIC) -> Rubric:
    """Read a rubric file, or a template by its name; by default, the general one."""
    file = rubric_file(path)
    try:
        return parse_rubric(decode_text(file.read_bytes()), file.parent)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    except InputError as error:
        lines = str(error).splitlines()
        raise InputError("\n".join(f"{path}, {line}" for line in lines)) from error
