"""Whether a call that could have become a booking did, and if not, the one cause."""

from collections.abc import Sequence
from dataclasses import dataclass

from qa.insights.findings import StandingFinding
from scoring.rubric import Rubric

BOOKED = "booked"
ELIGIBLE = (
    "Eligible calls are scored live calls from someone who wanted a booking, or another outcome "
    "that the rubric counts as a conversion, less those transferred to a person with no serious "
    "finding, such as emergencies. A call is booked if it has such an outcome and no finding says "
    "that the wrong thing was written."
)
SERIOUS_POINTS = 20
NO_FAULT = {
    "outcome_declined": "Caller declined",
    "outcome_abandoned": "Caller left",
    "outcome_callback": "Left for a callback",
    "outcome_other": "Ended another way",
}
"""The causes of a miss that has no serious finding. They count under the task dimension."""

_SYMPTOMS = ("task_failed", "step_missed")
"""These say that the booking was missed. Any other serious finding says why."""


@dataclass(frozen=True)
class Attempt:
    """An eligible call. `result` is `BOOKED`, or a cause as `dimension.name`."""

    result: str
    finding: StandingFinding | None = None


def conversion_title(rubric: Rubric) -> str:
    return "Booking conversion" if rubric.conversions == (BOOKED,) else "Conversion"


def booking_intents(rubric: Rubric) -> set[str]:
    return {
        name
        for name, intent in rubric.intents.items()
        if any(rubric.operations[item].outcome in rubric.conversions for item in intent.operations)
    }


def attempt_of(
    intent: str, outcome: str, findings: Sequence[StandingFinding], rubric: Rubric
) -> Attempt | None:
    """None for a scored call that is not eligible."""
    if intent not in booking_intents(rubric):
        return None
    if outcome in rubric.conversions:
        cause = next((item for item in findings if item.criterion == "wrong_write"), None)
        return _missed(cause) if cause else Attempt(BOOKED)
    if cause := _gravest(findings, rubric, caller_declined=outcome == "declined"):
        return _missed(cause)
    if outcome == "escalated":
        return None
    name = f"outcome_{outcome}"
    return Attempt(f"task.{name if name in NO_FAULT else 'outcome_other'}")


def _missed(cause: StandingFinding) -> Attempt:
    return Attempt(f"{cause.deduction.dimension}.{cause.criterion}", cause)


def _gravest(
    findings: Sequence[StandingFinding], rubric: Rubric, *, caller_declined: bool
) -> StandingFinding | None:
    """The lowest cap, else the most points. A slow turn is never blamed for a lost booking."""

    def cap(finding: StandingFinding) -> float:
        limit = rubric.criteria[finding.criterion].cap
        return 100 if limit is None else limit

    def is_serious(finding: StandingFinding) -> bool:
        if caller_declined:
            return cap(finding) < 100
        item = finding.deduction
        return (
            cap(finding) < 100 or item.points >= SERIOUS_POINTS or item.dimension == "reliability"
        )

    return min(
        filter(is_serious, findings),
        key=lambda item: (item.criterion in _SYMPTOMS, cap(item), -item.deduction.points),
        default=None,
    )
