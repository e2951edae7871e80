"""Whether the labels show that a judge can be trusted on one criterion.

Testing after every new label would accept a judge that sits at the limit about one time in five.
So a judge is accepted only at a few looks, planned beforehand, which share the error budget.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field, PositiveInt, field_validator

from calibration.confusion import Confusion, Pair
from calibration.rates import Rate
from scoring.frozen import Frozen, Strict

Status = Literal["accepted", "rejected", "not_enough_evidence"]
Cause = Literal[
    "within_limits",
    "too_many_misses",
    "low_precision",
    "no_failures",
    "no_passes",
    "unsettled_labels",
    "labels_withdrawn",
    "too_few_failures",
    "looks_used_up",
]


class Limits(Strict):
    false_pass: float = Field(default=0.10, gt=0, lt=1)
    precision: float = Field(default=0.5, ge=0, le=1)
    alpha: float = Field(default=0.05, gt=0, lt=0.5)
    looks: tuple[PositiveInt, ...] = Field(default=(39, 80, 160), min_length=1, max_length=3)
    """The numbers of confirmed failures at which a decision is made."""

    @field_validator("looks")
    @classmethod
    def _looks_grow(cls, looks: tuple[int, ...]) -> tuple[int, ...]:
        if list(looks) != sorted(set(looks)):
            raise ValueError("each look must be larger than the one before")
        return looks


class Look(Frozen):
    """A decision with the limits and figures of its moment. Store it, and hand it back."""

    failures: int
    limits: Limits
    false_pass: Rate
    precision: Rate

    def status_under(self, limits: Limits) -> Status:
        """A decision holds only if both its own limits and today's give it.

        So loosening a limit after seeing a look cannot turn that look into an acceptance.
        """
        then, now = (_decide(self.false_pass, self.precision, at) for at in (self.limits, limits))
        return then if then == now else "not_enough_evidence"

    @property
    def status(self) -> Status:
        return self.status_under(self.limits)


@dataclass(frozen=True)
class Assessment:
    status: Status
    cause: Cause
    confusion: Confusion
    """Every label so far, including those after the last look."""
    limits: Limits
    alpha: float
    """The error rate of each one-sided bound."""
    looks: tuple[Look, ...] = ()
    remaining_looks: tuple[int, ...] = ()
    deciding_look: Look | None = None

    @property
    def false_pass(self) -> Rate:
        return self.confusion.false_pass(self.alpha)


def assess_once(confusion: Confusion, limits: Limits | None = None) -> Assessment:
    """One look at a finished sample, such as a file of pairs."""
    limits = limits or Limits()
    false_pass = confusion.false_pass(limits.alpha)
    status = _decide(false_pass, confusion.precision(), limits)
    cause: Cause = "within_limits" if status == "accepted" else "too_few_failures"
    if not confusion.failures:
        status, cause = "not_enough_evidence", "no_failures"
    elif status == "rejected":
        cause = _rejection_cause(false_pass, limits)
    elif status == "accepted" and not confusion.tn.count:
        status, cause = "not_enough_evidence", "no_passes"
    return Assessment(status, cause, confusion, limits, limits.alpha)


def assess(
    pairs: Sequence[Pair],
    limits: Limits | None = None,
    *,
    looks: Sequence[Look] = (),
    lowest_probability: float = 1,
) -> Assessment:
    """Assess a growing audit or challenge set, given in the order in which it was drawn.

    `looks` are those stored from earlier assessments of this judge version on this evidence. The
    result's `looks` begin with them and add any that fell due, which the caller must store.
    """
    limits = limits or Limits()
    alpha = limits.alpha / len(limits.looks)
    confusion = Confusion.of(pairs, lowest_probability=lowest_probability)
    taken = list(looks)
    passed = taken[-1].failures if taken else 0
    remaining = [size for size in limits.looks if size > passed]
    del remaining[max(len(limits.looks) - len(taken), 0) :]
    waiting: Cause = "too_few_failures"

    while remaining and remaining[0] <= confusion.failures:
        if not confusion.tn.count:  # a judge that fails every call would never miss
            waiting = "no_passes"
            break
        ends = [index for index, pair in enumerate(pairs, 1) if pair.cell in ("tp", "fn")]
        seen = Confusion.of(pairs[: ends[remaining[0] - 1]], lowest_probability=lowest_probability)
        look = Look(
            failures=remaining[0],
            limits=limits,
            false_pass=seen.false_pass(alpha),
            # From every label, because a challenge set may list its look-alikes last.
            precision=confusion.precision(),
        )
        if look.status != "accepted" and seen.unsettled:  # doubt must not use up a look
            waiting = "unsettled_labels"
            break
        taken.append(look)
        del remaining[0]

    status, cause, deciding = _standing(
        confusion, limits, alpha, taken, waiting if remaining else "looks_used_up"
    )
    return Assessment(
        status, cause, confusion, limits, alpha, tuple(taken), tuple(remaining), deciding
    )


def _standing(
    confusion: Confusion, limits: Limits, alpha: float, looks: Sequence[Look], waiting: Cause
) -> tuple[Status, Cause, Look | None]:
    if not confusion.failures:
        return "not_enough_evidence", "no_failures", None
    if _rejection_cause(confusion.false_pass(alpha), limits) == "too_many_misses":
        return "rejected", "too_many_misses", None
    # Between looks it takes the bound, or one early false alarm would reject a good judge.
    best_precision = confusion.precision(alpha).high
    if best_precision is not None and best_precision < limits.precision:
        return "rejected", "low_precision", None
    for look in reversed(looks):
        status = look.status_under(limits)
        if status == "not_enough_evidence":
            continue
        if confusion.failures < look.failures:
            return "not_enough_evidence", "labels_withdrawn", look
        if status == "accepted":
            return status, "within_limits", look
        return status, _rejection_cause(look.false_pass, limits), look
    return "not_enough_evidence", waiting, None


def _decide(false_pass: Rate, precision: Rate, limits: Limits) -> Status:
    if false_pass.low is None or false_pass.high is None:
        return "not_enough_evidence"
    # Rounded, so that sums of weights cannot put a precision of exactly the limit under it.
    imprecise = precision.value is not None and round(precision.value, 9) < limits.precision
    if false_pass.low > limits.false_pass or imprecise:
        return "rejected"
    return "accepted" if false_pass.high <= limits.false_pass else "not_enough_evidence"


def _rejection_cause(false_pass: Rate, limits: Limits) -> Cause:
    return "too_many_misses" if (false_pass.low or 0) > limits.false_pass else "low_precision"
