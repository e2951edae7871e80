"""Keeping a call's row in step with what people decided, so that lists need no join."""

from collections.abc import Collection
from typing import Any

from qa.calls.models import Call, Scorecard
from qa.reviews.standing import standing_verdict, unreviewed_caps
from qa.reviews.work import Work, work_on_each


def restate(pks: Collection[int]) -> None:
    """Work out the standing verdicts of these calls again. The caller holds their locks."""
    calls = list(Call.objects.filter(pk__in=pks).defer("details", "standing"))
    current = Scorecard.objects.filter(pk__in=[call.scorecard_id for call in calls])
    scorecards = {scorecard.call_id: scorecard for scorecard in current.with_deductions()}
    work = work_on_each(calls)
    for call in calls:
        copy_to_call(call, scorecards.get(call.pk), work[call.pk])


def copy_to_call(call: Call, scorecard: Scorecard | None, work: Work) -> None:
    """`scorecard` is the current one, with its deductions. `call.flagged_at` is saved too."""

    def criteria(*decisions: str) -> set[str]:
        return {finding.criterion for finding in work.findings if finding.decision in decisions}

    fields: dict[str, Any] = {
        "flagged_at": call.flagged_at,
        "decided_at": work.decided_at,
        "review_state": _review_state(call, scorecard, work),
        "reviewed_score": work.review.score if work.review else None,
        "confirmed_criteria": sorted(criteria("confirmed")),
        "rejected_criteria": sorted(criteria("rejected") - criteria("confirmed", "unsure")),
    }
    if scorecard and work.decided_at:
        verdict = standing_verdict(scorecard, work)
        fields |= {
            "standing": verdict.model_dump(mode="json"),
            "standing_score": verdict.score,
            "standing_band": verdict.band or "",
            "standing_criteria": verdict.criteria,
            "standing_caps": [cap.criterion for cap in verdict.caps],
        }
    else:
        copied = ("score", "band", "criteria", "caps")
        fields |= {"standing": None} | {f"standing_{name}": getattr(call, name) for name in copied}
    for name, value in fields.items():
        setattr(call, name, value)
    Call.objects.filter(pk=call.pk).update(**fields)


def _review_state(call: Call, scorecard: Scorecard | None, work: Work) -> str:
    if work.review is None or scorecard is None:
        return Call.ReviewState.UNREVIEWED
    if call.flagged_at or unreviewed_caps(scorecard, work):
        return Call.ReviewState.REOPENED
    return Call.ReviewState.REVIEWED
