"""What the labels say about the audits, the reviewers and the agent, beside the judge's figures."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Count, Exists, OuterRef, Q

from calibration.confusion import Confusion, Pair
from calibration.rates import Rate
from calibration.reviewers import ReviewerAgreement, reviewer_agreement
from qa.accounts.models import User
from qa.agents.models import Agent, JudgeVersion
from qa.calls.models import Call, Scorecard
from qa.gold.measurement import Body, Calibration
from qa.gold.models import GoldCall, JudgeRun, RunResult
from qa.reviews.models import Audit, Mark, Review, Skip

WEEKS_SHOWN = 26
REVIEWS_SHOWN = 500
SUGGESTED_AUDIT_RATE = 0.5


@dataclass(frozen=True)
class AuditCounts:
    labelled: int
    revealed: int
    doubled: int
    waiting: int
    skipped: int
    """Draws that someone passed over and that still have no label."""


def audit_counts(agent: Agent) -> AuditCounts:
    audits = Audit.objects.filter(call__in=agent.gold_calls.values("call")).aggregate(
        all=Count("pk"),
        calls=Count("call", distinct=True),
        revealed=Count("call", distinct=True, filter=Q(was_revealed=True)),
    )
    waiting = agent.calls.filter(audits_due__gt=0)
    skipped = Skip.objects.filter(call__agent=agent, call__audits_due__gt=0).exclude(
        Exists(Audit.objects.filter(call=OuterRef("call")))
    )
    return AuditCounts(
        labelled=audits["calls"],
        revealed=audits["revealed"],
        doubled=audits["all"] - audits["calls"],
        waiting=waiting.count(),
        skipped=skipped.values("call").distinct().count(),
    )


def reviewers_agreement(agent: Agent, criteria: Collection[str]) -> dict[str, ReviewerAgreement]:
    """By criterion, over the calls that two people audited. An unsure mark is left out."""
    audits = Audit.objects.filter(call__in=agent.gold_calls.values("call")).order_by()
    doubled = audits.values("call").annotate(n=Count("pk")).filter(n__gt=1).values("call")
    marks = Mark.objects.filter(audit__call__in=doubled, criterion__in=criteria)
    sure = marks.exclude(label=Mark.Label.UNSURE)
    failed: dict[str, dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for criterion, call, label in sure.values_list("criterion", "audit__call", "label"):
        failed[criterion][call].append(label == "fail")
    return {
        criterion: reviewer_agreement((said[0], said[1]) for said in calls.values() if said[1:])
        for criterion, calls in failed.items()
    }


def versions_seen(agent: Agent) -> int:
    """How many judge versions have been measured on the test split. Each try flatters the next."""
    tested = agent.gold_calls.filter(split=GoldCall.Split.TEST).values("call")
    judges = Scorecard.objects.filter(call=OuterRef("call")).values("judge")
    scored = tested.values_list(ArraySubquery(judges), flat=True).distinct()
    run = (
        JudgeRun.objects.filter(results__call__in=tested).order_by().values_list("judge").distinct()
    )
    return len({judge for judges in (*scored, *run) for judge in judges})


def runs_seen(agent: Agent) -> int:
    """How many runs have been made on the test split."""
    tested = agent.gold_calls.filter(split=GoldCall.Split.TEST).values("call")
    results = RunResult.objects.filter(run=OuterRef("pk"), call__in=tested)
    return JudgeRun.objects.filter(Exists(results), judge__agent=agent).count()


def failure_rate(calibration: Calibration, criteria: Collection[str]) -> Rate:
    """The corrected share of live calls that fail any of these criteria, from the audits alone.

    It needs no verdict, so every split counts. An unsettled label counts as a failure.
    """
    return _share(calibration, _audited_failures(calibration, criteria).items())


def weekly_failure_rates(calibration: Calibration, criteria: Collection[str]) -> dict[date, Rate]:
    weeks = defaultdict(list)
    for call, failed in _audited_failures(calibration, criteria).items():
        weeks[_week(calibration, call)].append((call, failed))
    return {week: _share(calibration, weeks[week]) for week in _span(weeks)}


def weekly_confusions(calibration: Calibration, body: Body) -> dict[date, Confusion]:
    weeks = defaultdict(list)
    for call, pair in body.pairs.items():
        weeks[_week(calibration, call)].append(pair)
    lowest = body.lowest_probability
    return {week: Confusion.of(weeks[week], lowest_probability=lowest) for week in _span(weeks)}


class ScorePair(NamedTuple):
    call: int
    name: str
    machine: float
    machine_band: str
    reviewed: float
    reviewed_band: str

    @property
    def difference(self) -> float:
        return self.reviewed - self.machine


def score_pairs(judge: JudgeVersion, user: User) -> list[ScorePair]:
    """The latest reviews of this version's scorecards."""
    visible = Call.objects.filter(pk=OuterRef("call")).live().open_to(user)
    reviews = Review.objects.current().filter(
        Exists(visible), scorecard__judge=judge, score__isnull=False, scorecard__score__isnull=False
    )
    rows = reviews.values_list(
        "call", "call__external_id", "scorecard__score", "scorecard__band", "score", "band"
    )
    return [ScorePair._make(row) for row in rows[:REVIEWS_SHOWN]]


def _audited_failures(calibration: Calibration, criteria: Collection[str]) -> dict[int, bool]:
    """Calls that lack a label on one of the criteria are left out, failed or not."""
    answered: Counter[int] = Counter()
    failed: set[int] = set()
    for said, calls in calibration.audit_labels.items():
        if said.criterion in criteria:
            answered.update(calls)
            if said.label not in ("pass", "not_applicable"):
                failed |= calls
    return {call: call in failed for call, count in answered.items() if count == len(criteria)}


def _share(calibration: Calibration, calls: Iterable[tuple[int, bool]]) -> Rate:
    pairs = (
        Pair("fail" if failed else "pass", "pass", calibration.gold[call].probability)
        for call, failed in calls
    )
    return Confusion.of(pairs, lowest_probability=calibration.lowest_probability).failure_rate()


def _week(calibration: Calibration, call: int) -> date:
    day = calibration.gold[call].occurred_at.date()
    return day - timedelta(days=day.weekday())


def _span(weeks: Collection[date]) -> list[date]:
    """Every week up to the latest, so that one without audits shows as a gap."""
    if not weeks:
        return []
    count = min((max(weeks) - min(weeks)).days // 7 + 1, WEEKS_SHOWN)
    return [max(weeks) - timedelta(weeks=back) for back in reversed(range(count))]
