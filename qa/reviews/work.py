"""The reviews, audits and rulings that bear on a call now."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Prefetch, prefetch_related_objects

from qa.calls.models import Call
from qa.reviews.models import Audit, Finding, Mark, Review, Ruling


@dataclass
class Work:
    review: Review | None = None
    """The current one."""
    findings: list[Finding] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    """Of every audit."""
    rulings: dict[str, Ruling] = field(default_factory=dict)
    """The latest on each criterion."""

    @property
    def decided_at(self) -> datetime | None:
        acts: list[Review | Audit | Ruling | None] = [self.review, *self.rulings.values()]
        acts += (mark.audit for mark in self.marks)
        return max((act.created_at for act in acts if act), default=None)

    @property
    def unreviewed_marks(self) -> list[Mark]:
        """The marks that no review has followed."""
        since = self.review and self.review.created_at
        return [mark for mark in self.marks if not since or mark.audit.created_at > since]


def work_on(call: Call, history: Sequence[Review] | None = None) -> Work:
    """A caller that has the call's reviews, the newest first, saves a query by giving them."""
    current = history and [review for review in history if not review.undone_at][:1]
    return work_on_each([call], current)[call.pk]


def work_on_each(calls: Sequence[Call], current: Sequence[Review] | None = None) -> dict[int, Work]:
    """By call. One that nobody has decided anything about costs no query."""
    work = {call.pk: Work() for call in calls}
    decided = [call for call in calls if call.decided_at]
    if not decided:
        return work
    findings = Prefetch("findings", Finding.objects.select_related("deduction"))
    if current is None:
        current = list(Review.objects.current().filter(call__in=decided).select_related("reviewer"))
    prefetch_related_objects(current, findings)
    for review in current:
        work[review.call_id] = Work(review, list(review.findings.all()))
    drawn = [call for call in decided if call.drawn_for_audit]
    for mark in Mark.objects.filter(audit__call__in=drawn).select_related("audit__reviewer"):
        work[mark.audit.call_id].marks.append(mark)
    for ruling in Ruling.objects.standing().filter(call__in=decided).select_related("author"):
        work[ruling.call_id].rulings[ruling.criterion] = ruling
    return work
