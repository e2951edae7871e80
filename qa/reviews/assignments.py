"""Giving calls to people. A call that is someone's is in nobody else's queue."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.calls.models import Call, CallQuerySet
from qa.queries import prepared
from qa.reviews.models import Assignment, Claim, Review
from scoring.errors import InputError

MOST_AT_ONCE = 1000


def assignable(calls: CallQuerySet) -> CallQuerySet:
    """None that awaits an audit: being picked would hint at its verdict, and tilt the sample."""
    return calls.filter(audits_due=0, expired_at=None, scorecard__isnull=False)


@transaction.atomic
def assign(*, calls: CallQuerySet, reviewers: Sequence[User], user: User) -> int:
    """Deal the calls out evenly, whoever had them, and count them. No reviewers hands back."""
    require_role(user, Role.REVIEWER)
    found = list(assignable(calls).values_list("pk", "agent_id")[: MOST_AT_ONCE + 1])
    if len(found) > MOST_AT_ONCE:
        raise InputError(f"At most {MOST_AT_ONCE:,} calls are assigned at once. Narrow the list.")
    for reviewer in reviewers:
        if not (reviewer.can_review and all(reviewer.may_see(agent) for _, agent in found)):
            raise InputError(f"{reviewer} cannot review all of these calls, so none was assigned.")
    pks = [pk for pk, _ in found]
    handed_back, _ = Assignment.objects.open().filter(call__in=pks, is_audit=False).delete()
    if reviewers:
        dealt = (
            Assignment(call_id=pk, reviewer=reviewers[place % len(reviewers)], assigned_by=user)
            for place, pk in enumerate(pks)
        )
        Assignment.objects.bulk_create(dealt, ignore_conflicts=True)
    count = len(pks) if reviewers else handed_back
    record_event(
        user=user,
        action="calls.assigned" if reviewers else "calls.handed_back",
        subject=f"call {pks[0]}" if len(pks) == 1 else f"{count} calls",
        to=[reviewer.username for reviewer in reviewers],
    )
    return count


def top_up(
    agent_id: int, calls: CallQuerySet, reviewers: Sequence[User], *, is_audit: bool, to: int
) -> None:
    """Give the first calls that are nobody's to whoever holds fewest, until each holds `to`.

    Audits are counted apart, so that who gets one owes nothing to any verdict.
    """
    held = Assignment.objects.open().filter(is_audit=is_audit)
    # By agent, or one agent's backlog would keep every other's calls from being shared out.
    loads = Counter(held.filter(call__agent=agent_id).values_list("reviewer", flat=True))
    room = sum(max(to - loads[reviewer.pk], 0) for reviewer in reviewers)
    free = calls.exclude(Exists(held.filter(call=OuterRef("pk"))))
    short = [reviewer for reviewer in reviewers if loads[reviewer.pk] < to]
    if is_audit and len(short) == 1:  # Or their own second audits would hold up the line.
        free = free.exclude(audits__reviewer=short[0])
    dealt = []
    for call in free.only("pk").prefetch_related("audits")[:room]:
        auditors = {audit.reviewer_id for audit in call.audits.all() if is_audit}
        able = [one.pk for one in reviewers if loads[one.pk] < to and one.pk not in auditors]
        if able:
            reviewer_id = min(able, key=loads.__getitem__)
            loads[reviewer_id] += 1
            dealt.append(Assignment(call=call, reviewer_id=reviewer_id, is_audit=is_audit))
    Assignment.objects.bulk_create(dealt, ignore_conflicts=True)


def assignee(call: Call) -> User | None:
    return next((assignment.reviewer for assignment in _open_on(call=call.pk)), None)


@prepared
def _open_on(*, call: int) -> QuerySet[Assignment]:
    return Assignment.objects.open().filter(call=call, is_audit=False).select_related("reviewer")


def reopen_assignment(review: Review) -> None:
    """Undoing the review that finished an assignment gives the call back to whoever had it."""
    own = Assignment.objects.filter(call=review.call_id, is_audit=False)
    able = User.objects.reviewers_of(review.call.agent_id)
    if not own.open().exists():
        own.filter(done_at=review.created_at, reviewer__in=able).update(done_at=None)


def hand_back_calls_of(user: User) -> None:
    """Those that they can no longer review, with any that they have open."""
    kept: Iterable[int] | None = user.agent_ids if user.can_review else ()
    if kept is not None:
        Assignment.objects.open().filter(reviewer=user).exclude(call__agent__in=kept).delete()
        Claim.objects.filter(reviewer=user).exclude(call__agent__in=kept).delete()
