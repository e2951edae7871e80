"""Which call a reviewer sees next: the worst flagged ones, with the random audits mixed in."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from operator import attrgetter
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now, TruncDay

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.models import Agent
from qa.calls.models import Call, CallQuerySet
from qa.calls.models.call import REVIEW_BELOW
from qa.queries import counts, prepared, prepared_counts
from qa.reviews.models import Assignment, Audit, Claim, Review, Skip
from scoring.rubric import Rubric

CLAIM_LASTS = timedelta(minutes=10)
SKIP_LASTS = timedelta(hours=12)
AUDIT_EVERY = 3
COUNT_LIMIT = 1000
"""Nobody needs to know how far past this a queue goes, and counting it would take long."""
NEEDS_REVIEW = ~Q(review_state=Call.ReviewState.REVIEWED)

# One statement: the ORM has no conditional upsert, and needs five for this on every call opened.
_CLAIM = """
    WITH taken AS (
        INSERT INTO reviews_claim AS claim (call_id, reviewer_id, expires_at)
        VALUES (%(call)s, %(reviewer)s, statement_timestamp() + %(lasts)s::interval)
        ON CONFLICT (call_id)
        DO UPDATE SET reviewer_id = %(reviewer)s, expires_at = excluded.expires_at
        WHERE claim.reviewer_id = %(reviewer)s OR claim.expires_at <= statement_timestamp()
        RETURNING call_id
    ), let_go AS (
        DELETE FROM reviews_claim USING taken
        WHERE reviewer_id = %(reviewer)s AND reviews_claim.call_id <> taken.call_id
    )
    SELECT call_id FROM taken
"""


@dataclass(frozen=True)
class Queue:
    """One reviewer's work, over every agent or just one, of both sorts or `only` one.

    `only="mine"` is what is assigned to them. `within` takes the place of the flagged calls.
    """

    reviewer: User
    agent: Agent | None = None
    only: str = ""
    within: CallQuerySet | None = None

    def audits(self) -> CallQuerySet:
        """In order of arrival, which owes nothing to the score: a part is still a fair sample."""
        # Audits picked by a filter would be no fair sample.
        if self.only == "flagged" or self.within is not None:
            return Call.objects.none()
        calls = self._calls.filter(self._audit_is_owed, self._is_theirs(is_audit=True))
        return calls.with_blindness(self.reviewer).order_by("id")

    def flagged(self) -> CallQuerySet:
        """Calls that await this reviewer's audit are left out: their place would tell the score."""
        if self.only == "audits":
            return Call.objects.none()
        calls = self._calls.filter(self._is_theirs(is_audit=False)).exclude(self._audit_is_owed)
        calls = calls.open_to(self.reviewer)
        if self.within is not None:
            return calls.filter(NEEDS_REVIEW, expired_at=None, scorecard__isnull=False)
        if self.only != "mine":
            calls = calls.filter(severity__isnull=False)
        return calls.order_by("severity", "-id")

    def progress(self) -> "Progress":
        if self.within is None:
            return Progress(*_progress(self.reviewer, self.agent, self.only))
        return Progress(*counts(self._counted()))

    def take_next(self, done: int) -> Call | None:
        """Claim the next call for a reviewer who has `done` so many today."""
        require_role(self.reviewer, Role.REVIEWER)
        return next((call for call in self._offers(done) if claim(call, self.reviewer)), None)

    def likely_after(self, pk: int) -> Call | None:
        """What `take_next` would give once that call is saved, as things stand. Claims nothing."""
        [done] = _done(self.reviewer)
        return next(self._offers(done + 1, but=pk), None)

    def assigned(self) -> int:
        own = Assignment.objects.open().filter(reviewer=self.reviewer)
        return (own.filter(call__agent=self.agent) if self.agent else own).count()

    def _counted(self) -> list[QuerySet[Any, Any]]:
        """In the order of `Progress`."""
        left = (calls.order_by().values("pk") for calls in (self.flagged(), self.audits()))
        skipped = self._skipped().values("call").distinct()
        return [self._reviewed_today(), skipped, *(calls[:COUNT_LIMIT] for calls in left)]

    def _skipped(self) -> QuerySet[Skip]:
        waiting = Q(call__severity__isnull=False) | Q(call__audits_due__gt=0)
        if self.only == "mine" or self.within is not None:
            waiting |= ~Q(call__review_state=Call.ReviewState.REVIEWED)
        return self._skips().filter(waiting)

    def _reviewed_today(self) -> QuerySet[Review, Any]:
        own = Review.objects.standing().filter(reviewer=self.reviewer)
        return own.filter(created_at__gte=TruncDay(Now())).order_by().values("call").distinct()

    def _offers(self, done: int, but: int = 0) -> Iterator[Call]:
        is_audits_turn = done % AUDIT_EVERY == AUDIT_EVERY - 1
        for is_audit in (is_audits_turn, not is_audits_turn):
            # A lost race shows as another's claim the next time that we look.
            while found := self._first(is_audit, but):
                yield found[0]

    def _first(self, is_audit: bool, but: int) -> list[Call]:
        if self.within is None:
            return _first(self.reviewer, self.agent, self.only, is_audit, but=but)
        return list(self._free(is_audit, but))

    def _free(self, is_audit: bool, but: int) -> CallQuerySet:
        held = _live_claims().filter(call=OuterRef("pk")).exclude(reviewer=self.reviewer)
        calls = self.audits() if is_audit else self.flagged()
        return calls.exclude(Exists(held)).exclude(pk=but).select_related("agent")[:1]

    def _is_theirs(self, *, is_audit: bool) -> Q:
        """Assigned to this reviewer or, outside "mine", to nobody."""
        held = Assignment.objects.filter(done_at=None, is_audit=is_audit)
        if self.only == "mine":
            return Q(pk__in=held.filter(reviewer=self.reviewer).values("call"))
        return ~Q(Exists(held.filter(call=OuterRef("pk")).exclude(reviewer=self.reviewer)))

    @cached_property
    def _calls(self) -> CallQuerySet:
        calls = Call.objects.all() if self.within is None else self.within
        calls = calls.exclude(status=Call.Status.PENDING)
        calls = calls.exclude(Exists(self._skips().filter(call=OuterRef("pk"))))
        return calls.filter(agent=self.agent) if self.agent else calls

    def _skips(self) -> QuerySet[Skip]:
        return Skip.objects.filter(reviewer=self.reviewer, created_at__gt=Now() - SKIP_LASTS)

    @cached_property
    def _audit_is_owed(self) -> Q:
        given = Audit.objects.filter(call=OuterRef("pk"), reviewer=self.reviewer)
        return Q(audits_due__gt=0) & ~Q(Exists(given))


@prepared
def _first(user: User, agent: Agent | None, only: str, is_audit: bool, *, but: int) -> CallQuerySet:
    return Queue(user, agent, only)._free(is_audit, but)


@prepared_counts
def _progress(user: User, agent: Agent | None, only: str) -> list[QuerySet[Any, Any]]:
    return Queue(user, agent, only)._counted()


@prepared_counts
def _done(user: User) -> list[QuerySet[Any, Any]]:
    return [Queue(user)._reviewed_today()]


@dataclass(frozen=True)
class Progress:
    done: int
    skipped: int
    flagged: int
    audits: int

    @property
    def left(self) -> int:
        return self.flagged + self.audits

    @property
    def total(self) -> int:
        return self.done + self.skipped + self.left

    @property
    def is_capped(self) -> bool:
        return COUNT_LIMIT in (self.flagged, self.audits)


def claim(call: Call, reviewer: User) -> bool:
    """Take or renew a call, and let go of any other. False if someone else has it."""
    with connection.cursor() as cursor:
        cursor.execute(
            _CLAIM, {"call": call.pk, "reviewer": reviewer.pk, "lasts": str(CLAIM_LASTS)}
        )
        return cursor.fetchone() is not None


def with_holder(calls: CallQuerySet) -> CallQuerySet:
    """Set `held_by` on each call: the name of the reviewer who has it open, if anyone does."""
    held = _live_claims().filter(call=OuterRef("pk"))
    return calls.annotate(held_by=held.values("reviewer__username"))


def _live_claims() -> QuerySet[Claim]:
    return Claim.objects.filter(expires_at__gt=Now())


def holder(call: Call) -> User | None:
    return next((claim.reviewer for claim in _claims_on(call=call.pk)), None)


@prepared
def _claims_on(*, call: int) -> QuerySet[Claim]:
    return _live_claims().filter(call=call).select_related("reviewer")


@transaction.atomic
def skip(*, call: Call, reviewer: User) -> None:
    require_role(reviewer, Role.REVIEWER)
    Skip.objects.create(call=call, reviewer=reviewer)
    Claim.objects.filter(call=call, reviewer=reviewer).delete()


def bring_back_skipped(*, reviewer: User) -> None:
    """The skips stay on record, since calibration reports how many audits were passed over."""
    require_role(reviewer, Role.REVIEWER)
    Queue(reviewer)._skips().update(created_at=Now() - SKIP_LASTS)


def reasons(call: Call, rubric: Rubric) -> list[str]:
    """Why a call is flagged. This tells its verdict, so never show it for a blind call."""
    if call.severity is None:
        return []
    found = []
    if call.flagged_at:
        flag = max(call.flags.all(), key=attrgetter("pk"))
        found.append(f"Flagged by {flag.author}" + (f": {flag.note}" if flag.note else ""))
    elif call.review_state == Call.ReviewState.REOPENED:
        found.append("Gained a cap after it was reviewed")
    marked = [name for name in call.standing_caps if name not in call.caps]
    for words, caps in (("Capped", call.caps), ("A person found a cap", marked)):
        if caps:
            found.append(f"{words}: {', '.join(map(rubric.title_of, caps))}")
    scores = [score for score in (call.score, call.standing_score) if score is not None]
    if not (call.caps or marked) and min(scores, default=100) < REVIEW_BELOW:
        found.append(f"Scored under {REVIEW_BELOW}")
    if call.status == Call.Status.INCOMPLETE:
        found.append("The judge could not finish")
    elif call.status == Call.Status.NOT_SCORABLE and call.criteria:
        found.append("Has no score, but its records show a fault")
    return found
