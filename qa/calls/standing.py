"""A call's standing verdict, as it is kept and read. `qa.reviews.standing` works it out."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from qa.calls.models import Call
from scoring.frozen import Frozen
from scoring.scorecard import Band, Cap, Deduction, Dimension, Scorecard

Source = Literal["machine", "audit", "review", "ruling"]


class Decided(Frozen):
    """What people make of one criterion on one call."""

    label: Literal["pass", "fail", "unsure", "not_applicable"]
    source: Source
    at: datetime


class StandingDeduction(Deduction):
    decided_by: Source = Field(description="`machine` until a person has confirmed or added it.")


class StandingVerdict(Frozen):
    """For each criterion the ruling, else the current review or audit, else the machine."""

    score: float | None
    band: Band | None
    partly_checked: bool
    dimensions: dict[Dimension, float | None]
    caps: tuple[Cap, ...]
    deductions: tuple[StandingDeduction, ...]
    unchecked: tuple[str, ...]
    decided: dict[str, Decided] = Field(description="By criterion. The rest are the machine's.")
    decided_at: datetime | None = Field(description="When a person last decided anything.")

    @classmethod
    def of(cls, call: Call, scorecard: Scorecard) -> Self:
        """`scorecard` is the call's current one, which stands until a person decides otherwise."""
        if stored := cls.stored(call):
            return stored
        return cls(
            score=scorecard.score,
            band=scorecard.band,
            partly_checked=scorecard.partly_checked,
            dimensions=scorecard.dimensions,
            caps=scorecard.caps,
            deductions=tuple(credited(each, "machine") for each in scorecard.deductions),
            unchecked=scorecard.unchecked,
            decided={},
            decided_at=None,
        )

    @classmethod
    def stored(cls, call: Call) -> Self | None:
        """None if nobody has decided anything about the call."""
        return cls.model_validate(call.standing) if call.standing else None

    @property
    def criteria(self) -> list[str]:
        return sorted({deduction.criterion for deduction in self.deductions})


def credited(deduction: Deduction, source: Source) -> StandingDeduction:
    return StandingDeduction(**dict(deduction), decided_by=source)
