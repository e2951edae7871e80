"""Reviewing a scorecard: confirming, rejecting and adding findings."""

from collections.abc import Sequence
from typing import Annotated, Literal

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.calls.models import Call, Deduction, Scorecard
from qa.reviews.audits import check_turns, lock_call, owes_audit
from qa.reviews.models import MAX_NOTE_LENGTH, Claim, Finding, Flag, Review
from qa.reviews.signals import review_undone
from scoring import scorecard as plain
from scoring.errors import InputError
from scoring.storable import Text, storable
from scoring.tally import Tally, tally

Note = Annotated[Text, Field(max_length=MAX_NOTE_LENGTH)]


class AddedFinding(BaseModel):
    """A fault that the machine missed."""

    criterion: Text
    turns: list[int] = []
    reason: Note = ""


class Decisions(BaseModel):
    """All that a reviewer decided about one scorecard."""

    scorecard: int = Field(ge=1, lt=2**63)
    deductions: dict[int, Literal["confirmed", "rejected", "unsure"]] = {}
    added: list[AddedFinding] = Field(default=[], max_length=200)
    note: Note = ""


@transaction.atomic
def save_review(*, call: Call, reviewer: User, decisions: Decisions) -> Review:
    """Record a review. Every deduction needs a decision, and an audit that is owed comes first."""
    require_role(reviewer, Role.REVIEWER)
    call = lock_call(call)
    _refuse_before_audit(call, reviewer)
    scorecard = _scorecard(call, decisions)
    deductions = list(scorecard.deductions.all())
    if {deduction.pk for deduction in deductions} != decisions.deductions.keys():
        raise InputError("Confirm, reject or mark as unsure each finding of this scorecard.")
    result = _reviewed_tally(call, scorecard, decisions)

    review = Review.objects.create(
        call=call,
        scorecard=scorecard,
        reviewer=reviewer,
        note=decisions.note.strip(),
        score=result.score if result else None,
        band=(result.band if result else None) or "",
    )
    findings = [_decided(review, item, decisions.deductions[item.pk]) for item in deductions]
    findings += [
        Finding(
            review=review,
            criterion=added.criterion,
            decision=Finding.Decision.CONFIRMED,
            reason=added.reason.strip(),
            turns=sorted(set(added.turns)),
        )
        for added in decisions.added
    ]
    Finding.objects.bulk_create(findings)
    _copy_to_call(call, review, findings)
    Claim.objects.filter(call=call).delete()
    return review


def preview_score(*, call: Call, reviewer: User, decisions: Decisions) -> Tally | None:
    """The reviewed score of a draft, in which undecided findings still count."""
    _refuse_before_audit(call, reviewer)
    return _reviewed_tally(call, _scorecard(call, decisions), decisions)


@transaction.atomic
def undo_review(*, review: Review, user: User) -> None:
    """Withdraw a review. It stays in the history, and the one before it stands again."""
    require_role(user, Role.REVIEWER)
    if review.reviewer_id != user.pk and not user.is_admin:
        raise PermissionDenied("Only its author or an admin can undo a review.")
    call = lock_call(review.call)
    if Review.objects.standing().filter(pk=review.pk).update(undone_at=timezone.now()):
        earlier = call.reviews.standing().first()
        _copy_to_call(call, earlier, list(earlier.findings.all()) if earlier else [])
        review_undone.send(Review, review=review)


@transaction.atomic
def flag_call(*, call: Call, user: User, note: str = "") -> Flag:
    """Put a call at the head of the queue."""
    require_role(user, Role.REVIEWER)
    if call.kind != Call.Kind.LIVE:
        raise InputError("Only live calls go to the review queue.")
    call = lock_call(call)
    flag = Flag.objects.create(call=call, author=user, note=storable(note)[:MAX_NOTE_LENGTH])
    call.flagged_at = flag.created_at
    if call.review_state == Call.ReviewState.REVIEWED:
        call.review_state = Call.ReviewState.REOPENED
    call.save(update_fields=["flagged_at", "review_state"])
    return flag


def _refuse_before_audit(call: Call, reviewer: User) -> None:
    if owes_audit(call, reviewer):
        raise InputError("This call was drawn for audit. Submit your own marks first.")


def _scorecard(call: Call, decisions: Decisions) -> Scorecard:
    # Any of the call's scorecards will do: late evidence must not cost a reviewer their work.
    scorecard = call.scorecards.one_with_deductions().filter(pk=decisions.scorecard).first()
    if scorecard is None:
        raise InputError("That scorecard does not belong to this call.")
    return scorecard


def _reviewed_tally(call: Call, scorecard: Scorecard, decisions: Decisions) -> Tally | None:
    """The score less the rejected findings, plus the added ones. An unsure finding stands."""
    rubric = scorecard.rubric_version.rubric
    check_turns(call, [turn for added in decisions.added for turn in added.turns])
    deductions = [
        deduction.to_plain()
        for deduction in scorecard.deductions.all()
        if decisions.deductions.get(deduction.pk) != "rejected"
    ]
    for added in decisions.added:
        if (criterion := rubric.criteria.get(added.criterion)) is None:
            raise InputError(f"The rubric has no criterion {added.criterion!r}.")
        deductions.append(
            plain.Deduction(
                criterion=added.criterion,
                dimension=criterion.dimension,
                points=criterion.points,
                source="judge",
                reason=added.reason,
            )
        )
    if scorecard.status == Call.Status.NOT_SCORABLE and not deductions:
        return None
    applicable = {name for name in rubric.dimensions if scorecard.dimensions.get(name) is not None}
    # The reviewer has read the call, so these have been checked even where the judge failed.
    applicable |= {"task", "accuracy", "conversation"}
    return tally(rubric, deductions, applicable, partly_checked=scorecard.partly_checked)


def _decided(review: Review, deduction: Deduction, decision: str) -> Finding:
    cited = deduction.to_plain()
    return Finding(
        review=review,
        deduction=deduction,
        criterion=deduction.criterion,
        decision=decision,
        reason=deduction.reason,
        turns=list(cited.turns),
        tool_calls=list(cited.tool_calls),
    )


def _copy_to_call(call: Call, review: Review | None, findings: Sequence[Finding]) -> None:
    def criteria(*decisions: str) -> set[str]:
        return {finding.criterion for finding in findings if finding.decision in decisions}

    latest_flag = call.flags.order_by("id").last()
    if latest_flag and review and latest_flag.created_at < review.created_at:
        latest_flag = None
    if review is None:
        state = Call.ReviewState.UNREVIEWED
    elif latest_flag or set(call.caps) - criteria(*Finding.Decision):
        state = Call.ReviewState.REOPENED
    else:
        state = Call.ReviewState.REVIEWED
    Call.objects.filter(pk=call.pk).update(
        review_state=state,
        flagged_at=latest_flag.created_at if latest_flag else None,
        reviewed_score=review.score if review else None,
        confirmed_criteria=sorted(criteria("confirmed")),
        rejected_criteria=sorted(criteria("rejected") - criteria("confirmed", "unsure")),
    )
