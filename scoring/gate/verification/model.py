"""What verifying a fix takes and gives."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from scoring.errors import InputError
from scoring.figures import counted, percent
from scoring.frozen import Strict

FixVerdict = Literal["verified", "not_fixed", "too_few", "confounded", "regressed"]

MAX_TYPED_CALLS = 10_000_000


class Plan(Strict):
    """Fixed at deployment. The first look is also the fewest calls that a window may hold."""

    looks: tuple[PositiveInt, ...] = Field(default=(15, 30, 60, 120, 240, 480), min_length=1)
    alpha: float = Field(default=0.05, gt=0, lt=0.5)
    segment_alpha: float = Field(default=0.005, gt=0, lt=0.5)
    regression_threshold: float = Field(default=8, gt=0)
    calls_before_regression: PositiveInt = 15

    @property
    def alpha_per_look(self) -> float:
        return self.alpha / len(self.looks)


@dataclass(frozen=True, slots=True)
class ObservedCall:
    """An eligible call, as the detector that was frozen at deployment sees it."""

    started_at: datetime
    failed: bool
    other_failure: bool = False
    segments: Collection[str] = ()


@dataclass(frozen=True)
class Change:
    """Something else that happened. Only a `gated` release leaves the comparison standing."""

    at: datetime
    kind: Literal["detector", "ungated", "same_target", "gated"]
    name: str


class Window(Strict):
    """Counts over a stretch of calls. Store the one from before the fix at deployment."""

    failures: NonNegativeInt
    calls: NonNegativeInt
    other_failures: NonNegativeInt = 0
    segments: dict[str, NonNegativeInt] = {}
    """The calls in each watched segment."""
    started_at: datetime | None = None

    @model_validator(mode="after")
    def _counts_fit(self) -> Self:
        if max(self.failures, self.other_failures, *self.segments.values()) > self.calls:
            raise ValueError("a count cannot be more than the calls")
        return self

    @classmethod
    def of(cls, calls: Sequence[ObservedCall], *, segments: Collection[str] = ()) -> Self:
        seen = Counter(segment for call in calls for segment in set(call.segments))
        return cls(
            failures=sum(call.failed for call in calls),
            calls=len(calls),
            other_failures=sum(call.other_failure for call in calls),
            segments={segment: seen[segment] for segment in segments},
            started_at=min((call.started_at for call in calls), default=None),
        )

    @classmethod
    def parse(cls, text: str) -> Self:
        """Typed counts: `60/200` or `60 of 200`."""
        number = r"(\d{1,12}|\d{1,3}(?:[, ]\d{3}){1,3})"
        if not (found := re.fullmatch(rf"{number}\s*(?:/|of|out of|in)\s*{number}", text.strip())):
            raise InputError(f'"{text[:40]}" is not failures/calls. Write it as 60/200.')
        failures, calls = (int(re.sub(r"\D", "", part)) for part in found.groups())
        if failures > calls:
            raise InputError(f'"{text}" has more failures than calls. The failures come first.')
        if calls > MAX_TYPED_CALLS:
            raise InputError(f'"{text}" is over the limit of {MAX_TYPED_CALLS:,} calls.')
        return cls(failures=failures, calls=calls)

    @property
    def rate(self) -> float | None:
        return self.failures / self.calls if self.calls else None

    def __str__(self) -> str:
        return f"{self.failures:,} of {counted(self.calls, 'call')} ({percent(self.rate)})"


class Look(Strict):
    after: Window
    p_fell: float
    p_above_half: float
    verdict: Literal["verified", "not_fixed", "too_few"]


class Verification(Strict):
    verdict: FixVerdict
    sentence: str
    before: Window
    after: Window
    """Every call since the fix, including those after the decision."""
    looks: tuple[Look, ...] = ()
    verified_at: int | None = None
    decided_at: int | None = None
    """The call since the fix, counted from 1, at which this verdict was reached."""
    next_look: int | None = None
    """When the next decision is due, if the verdict is `too_few` and not yet final."""
    caveats: tuple[str, ...] = ()
    plan: Plan
