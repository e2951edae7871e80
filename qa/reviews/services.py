"""Reviewing a scorecard: confirming, rejecting and adding findings."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from pydantic import AwareDatetime, BaseModel, Field

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.calls.models import Call, Deduction, Scorecard
from qa.calls.models.scorecard import scorecards_named
from qa.calls.standing import StandingVerdict
from qa.reviews.assignments import reopen_assignment
from qa.reviews.audits import check_turns, lock_call, refuse_before_audit
from qa.reviews.call_columns import copy_to_call, restate
from qa.reviews.models import MAX_NOTE_LENGTH, Claim, Finding, Flag, Mark, Review
from qa.reviews.signals import review_changed
from qa.reviews.standing import standing_verdict
from qa.reviews.work import Work, work_on
from scoring.errors import InputError
from scoring.rubric import Rubric
from scoring.storable import Text, storable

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
    based_on: AwareDatetime | None = Field(
        default=None,
        description="The standing verdict's `decided_at` as you read it. A later review is not "
        "replaced. Without this key, only your own is.",
    )


class OvertakenError(InputError):
    """The save would replace decisions that its reviewer has not seen."""

    def __init__(self, message: str, decided_at: datetime) -> None:
        super().__init__(message)
        self.decided_at = decided_at


@transaction.atomic
def save_review(*, call: Call, reviewer: User, decisions: Decisions) -> Review:
    """Record a review. Every deduction needs a decision, and an audit that is owed comes first."""
    require_role(reviewer, Role.REVIEWER)
    call.require_words()
    call = lock_call(call)
    refuse_before_audit(call, reviewer)
    scorecard = _scorecard(call, decisions)
    before = work_on(call)
    if unseen := list(_unseen(before, reviewer, decisions, scorecard.rubric_version.rubric)):
        raise OvertakenError(" ".join(unseen), before.decided_at or timezone.now())
    if {deduction.pk for deduction in scorecard.cited_deductions} != decisions.deductions.keys():
        raise InputError("Confirm, reject or mark as unsure each finding of this scorecard.")

    review = Review(call=call, scorecard=scorecard, reviewer=reviewer, note=decisions.note.strip())
    work = replace(before, review=review, findings=_findings(review, decisions))
    own = standing_verdict(scorecard, replace(work, rulings={}))
    review.score, review.band = own.score, own.band or ""
    review.save()
    Finding.objects.bulk_create(work.findings)

    call.flagged_at = None
    if scorecard.pk != call.scorecard_id:
        [scorecard] = scorecards_named(call=call.pk, pk=call.scorecard_id or 0)
    copy_to_call(call, scorecard, work)
    Claim.objects.filter(call=call).delete()
    call.assignments.open().filter(is_audit=False).update(done_at=review.created_at)
    if before.review:
        review_changed.send(Review, call=call)
    return review


def preview_verdict(*, call: Call, reviewer: User, decisions: Decisions) -> StandingVerdict:
    """What would stand if a draft were saved. Undecided findings still count."""
    refuse_before_audit(call, reviewer)
    review = Review(call=call, scorecard=_scorecard(call, decisions), reviewer=reviewer)
    work = replace(work_on(call), review=review, findings=_findings(review, decisions))
    return standing_verdict(review.scorecard, work)


@transaction.atomic
def undo_review(*, review: Review, user: User) -> None:
    """Withdraw a review. It stays in the history, and what stood before it stands again."""
    require_role(user, Role.REVIEWER)
    if review.reviewer_id != user.pk and not user.is_admin:
        raise PermissionDenied("Only its author or an admin can undo a review.")
    call = lock_call(review.call)
    if not Review.objects.standing().filter(pk=review.pk).update(undone_at=timezone.now()):
        return
    reopen_assignment(review)
    flags = call.flags.order_by("id")
    if current := call.reviews.standing().first():
        flags = flags.filter(created_at__gte=current.created_at)
    call.flagged_at = flags.values_list("created_at", flat=True).last()
    call.save(update_fields=["flagged_at"])
    restate([call.pk])
    review_changed.send(Review, call=call)
    record_event(user=user, action="review.undone", subject=f"call {call.pk}", review=review.pk)


@transaction.atomic
def flag_call(*, call: Call, user: User, note: str = "") -> Flag:
    """Put a call at the head of the queue."""
    require_role(user, Role.REVIEWER)
    call.require_words()
    if call.kind != Call.Kind.LIVE:
        raise InputError("Only live calls go to the review queue.")
    call = lock_call(call)
    flag = Flag.objects.create(call=call, author=user, note=storable(note)[:MAX_NOTE_LENGTH])
    call.flagged_at = flag.created_at
    call.save(update_fields=["flagged_at"])
    restate([call.pk])
    return flag


def _unseen(work: Work, reviewer: User, decisions: Decisions, rubric: Rubric) -> Iterator[str]:
    """A sentence for each decision that this save would replace, and that is news to its author."""

    def is_news(author: User, at: datetime) -> bool:
        if "based_on" not in decisions.model_fields_set:
            return author != reviewer
        return decisions.based_on is None or at > decisions.based_on

    if (review := work.review) and is_news(review.reviewer, review.created_at):
        score = "" if review.score is None else f", at {review.score:.1f}"
        yield f"{review.reviewer} has saved a review of this call{score}."
    for mark in work.unreviewed_marks:
        audit = mark.audit
        if mark.label == Mark.Label.FAIL and is_news(audit.reviewer, audit.created_at):
            yield f"{audit.reviewer} has marked “{rubric.title_of(mark.criterion)}” in an audit."


def _scorecard(call: Call, decisions: Decisions) -> Scorecard:
    # Any of the call's scorecards will do: late evidence must not cost a reviewer their work.
    if not (found := scorecards_named(call=call.pk, pk=decisions.scorecard)):
        raise InputError("That scorecard does not belong to this call.")
    return found[0]


def _findings(review: Review, decisions: Decisions) -> list[Finding]:
    check_turns(review.call, [turn for added in decisions.added for turn in added.turns])
    findings = [
        _decided(review, deduction, decisions.deductions.get(deduction.pk, "unsure"))
        for deduction in review.scorecard.cited_deductions
    ]
    for added in decisions.added:
        if added.criterion not in review.scorecard.rubric_version.rubric.criteria:
            raise InputError(f"The rubric has no criterion {added.criterion!r}.")
        findings.append(
            Finding(
                review=review,
                criterion=added.criterion,
                decision=Finding.Decision.CONFIRMED,
                reason=added.reason.strip(),
                turns=sorted(set(added.turns)),
            )
        )
    return findings


def _decided(review: Review, deduction: Deduction, decision: str) -> Finding:
    return Finding(
        review=review,
        deduction=deduction,
        criterion=deduction.criterion,
        decision=decision,
        reason=deduction.reason,
        turns=sorted(deduction.turn_numbers),
        tool_calls=sorted(deduction.tool_call_numbers),
    )
