"""Counting a fix's failure before and after its deployment, with one detector.

Only the machine's findings count. Reviews reach some weeks and not others, so counting them would
measure the reviewing.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from django.db.models import Exists, Min, OuterRef, Q, QuerySet

from qa.agents.models import RubricVersion
from qa.calls.models import Call, Deduction
from qa.fixes.models import Comparison, Fix, Observation
from qa.fixes.services import scenarios_of
from scoring.fingerprint import fingerprint
from scoring.gate.verification import Plan

CALLS_BEFORE = 200
CALLS_AFTER = 1500
"""The last look, and 1,000 more. The chance of a false `regressed` grows with longer watching."""
LOOKS_BACK = timedelta(days=365)
WAITS_FOR_LATE_CALLS = timedelta(days=60)


def freeze(fix: Fix, live_at: datetime, upsets: Sequence[datetime]) -> Comparison | None:
    """Fix the detector and the earlier window. None until there are scored calls to go by.

    `upsets` are the times of the changes that would confound the comparison.
    """
    earlier = Q(occurred_at__gte=live_at - LOOKS_BACK, occurred_at__lt=live_at)
    if _unscored(fix).filter(earlier).exists():
        return None
    promoted = Q(scenarios__in=scenarios_of(fix, None), occurred_at__lt=live_at)
    fix.calls.add(*Call.objects.filter(promoted).only("pk"))
    eligible = _eligible(fix).exclude(pk__in=fix.calls.all())
    before = eligible.filter(earlier).order_by("-occurred_at", "-pk")[:CALLS_BEFORE]
    later = eligible.filter(occurred_at__gte=live_at).order_by("occurred_at", "pk")
    if not (seen := _observe(fix, before) or _observe(fix, later[:1])):
        return None

    detector = seen[0][0]
    window = [item for by, item in seen if by == detector and item.placed_at < live_at]
    if upset := max((at for at in upsets if at < live_at), default=None):
        since = [item for item in window if item.placed_at >= upset]
        window = since if len(since) >= Plan().looks[0] else window
    comparison = Comparison.objects.create(
        fix=fix, detector=detector, plan=Plan().model_dump(mode="json")
    )
    _save(comparison, window[::-1], is_after=False)
    return comparison


def observe_new_calls(comparison: Comparison, live_at: datetime, until: datetime | None) -> None:
    """Add the calls not yet counted, and note if another detector has taken over."""
    fix, counted = comparison.fix, comparison.observations.filter(is_after=True)
    latest = counted.values_list("placed_at", flat=True).last() or live_at
    span = Q(occurred_at__gte=max(live_at, latest - WAITS_FOR_LATE_CALLS))
    # Calls are scored in any order, and the looks take them in order of start.
    waiting = _unscored(fix).filter(occurred_at__gte=latest).aggregate(at=Min("occurred_at"))["at"]
    for end in filter(None, (waiting, until)):
        span &= Q(occurred_at__lt=end)
    new = _eligible(fix).filter(span).exclude(pk__in=counted.values("call"))
    new = new.exclude(pk__in=fix.calls.all()).order_by("occurred_at", "pk")

    seen = _observe(fix, new[: CALLS_AFTER - counted.count()])
    alike = [item for _, item in takewhile(lambda pair: pair[0] == comparison.detector, seen)]
    for item in alike:
        # A late call joins the end, so that it cannot reopen a look that has been taken.
        item.placed_at = max(item.placed_at, latest)
    _save(comparison, alike, is_after=True)
    if len(alike) < len(seen):
        comparison.detector_changed_at = max(seen[len(alike)][1].placed_at, latest)


def _unscored(fix: Fix) -> QuerySet[Call]:
    return Call.objects.live().filter(agent=fix.agent_id, status=Call.Status.PENDING)


def _eligible(fix: Fix) -> QuerySet[Call]:
    """A call that awaits its audit joins afterwards, or the count would tell its verdict."""
    criterion = [fix.pattern.criterion]
    was_checked = Q(criteria__contains=criterion) | ~Q(scorecard__unchecked__contains=criterion)
    return Call.objects.live().filter(
        was_checked,
        agent=fix.agent_id,
        intent=fix.pattern.intent,
        status=Call.Status.SCORED,
        audits_due=0,
    )


def _observe(fix: Fix, calls: QuerySet[Call]) -> list[tuple[str, Observation]]:
    """Each call as an unsaved observation, beside the detector that scored it."""
    target = fix.pattern
    found = Deduction.objects.filter(
        scorecard=OuterRef("scorecard"), criterion=target.criterion, step=target.step
    )
    scored_by = ("scorecard__judge__version", "scorecard__rubric_version")
    rows = list(calls.values_list("pk", "occurred_at", "caps", Exists(found), *scored_by))
    versions = RubricVersion.objects.in_bulk({row[-1] for row in rows})
    meanings = {
        pk: fingerprint(version.rubric.definitions, version.rubric.latency)[:8]
        for pk, version in versions.items()
    }
    return [
        (
            f"{judge}/{meanings[version]}",
            Observation(
                call_id=pk,
                placed_at=at,
                failed=failed,
                other_failure=any(cap != target.criterion for cap in caps),
                after_hours=versions[version].rubric.facts.is_open(at) is False,
            ),
        )
        for pk, at, caps, failed, judge, version in rows
    ]


def _save(comparison: Comparison, observations: Sequence[Observation], *, is_after: bool) -> None:
    for item in observations:
        item.comparison, item.is_after = comparison, is_after
    Observation.objects.bulk_create(observations)
