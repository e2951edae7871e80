"""Each reviewer's progress and agreement on one agent. Rates count calls, which are independent."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from itertools import permutations

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from calibration.rates import Rate
from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.reviews.models import Assignment, Audit, Finding, Mark, Review

PERIOD = timedelta(days=30)


@dataclass(frozen=True)
class Workload:
    reviewer: User
    waiting: int
    finished: int
    """Of the calls that were assigned to them."""
    audits: int
    with_machine: Rate
    """Of the calls that they reviewed, those whose findings they all confirmed, adding none."""
    with_colleagues: Rate
    """Of the calls that two audited, those on which neither failed what the other passed."""

    @property
    def assigned(self) -> int:
        return self.waiting + self.finished


def workloads(agent: Agent, user: User) -> list[Workload]:
    """What was done on a call that is blind to `user` is left out of both rates."""
    since = timezone.now() - PERIOD
    blind = Call.objects.blind_to(user)
    assigned = Assignment.objects.filter(call__agent=agent)
    waiting, finished = _tally(assigned.open()), _tally(assigned.filter(done_at__gte=since))
    audits = Audit.objects.filter(call__agent=agent, created_at__gte=since)

    reviews = Review.objects.open_to(user).standing().filter(call__agent=agent)
    later = Review.objects.standing().filter(
        call=OuterRef("call"), reviewer=OuterRef("reviewer"), pk__gt=OuterRef("pk")
    )
    reviews = reviews.filter(~Exists(later), created_at__gte=since)
    differing = Finding.objects.filter(
        Q(deduction=None) | ~Q(decision=Finding.Decision.CONFIRMED), review=OuterRef("pk")
    )
    reviewed, upheld = _tally(reviews), _tally(reviews.exclude(Exists(differing)))

    audited, (paired, agreed) = _tally(audits), _pairs(audits.exclude(call__in=blind))
    return [
        Workload(
            reviewer=one,
            waiting=waiting[one.pk],
            finished=finished[one.pk],
            audits=audited[one.pk],
            with_machine=Rate.of(upheld[one.pk], reviewed[one.pk]),
            with_colleagues=Rate.of(agreed[one.pk], paired[one.pk]),
        )
        for one in User.objects.reviewers_of(agent.pk)
    ]


def _tally(rows: QuerySet[Assignment] | QuerySet[Audit] | QuerySet[Review]) -> Counter[int]:
    return Counter(dict(rows.order_by().values_list("reviewer").annotate(Count("pk"))))


def _pairs(audits: QuerySet[Audit]) -> tuple[Counter[int], Counter[int]]:
    other = Audit.objects.filter(call=OuterRef("call")).exclude(pk=OuterRef("pk"))
    marks = Mark.objects.filter(audit__call__in=audits.filter(Exists(other)).values("call"))
    sure = marks.exclude(label=Mark.Label.UNSURE)
    calls: dict[int, dict[int, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for call, reviewer, criterion, label in sure.values_list(
        "audit__call", "audit__reviewer", "criterion", "label"
    ):
        calls[call][reviewer][criterion] = label
    paired, agreed = Counter[int](), Counter[int]()
    for labels in calls.values():
        for (reviewer, own), (_, theirs) in permutations(labels.items(), 2):
            if both := own.keys() & theirs.keys():
                paired[reviewer] += 1
                agreed[reviewer] += all(own[name] == theirs[name] for name in both)
    return paired, agreed
