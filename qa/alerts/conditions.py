"""Trouble that lasts. Each condition is raised when it begins, and not again until it has ended.

Each is harder to begin than to continue, so that a figure near its limit does not flap.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median_low

from calibration.rates import Rate
from qa.agents.models import Agent
from qa.alerts.capped_calls import settled_calls
from qa.alerts.models import Alert, Topic
from qa.calls.backlog import Count
from qa.calls.models import Call
from qa.insights.history import load_shared_history
from qa.insights.periods import Period
from scoring.figures import percent

SCORING_WAIT = timedelta(minutes=30)
REVIEW_WAIT = timedelta(days=3)
REVIEW_LOOK_BACK = timedelta(days=14)
REVIEW_PILE, REVIEW_PILE_CLEARED = 25, 10
LATEST_CALLS = 30
LEAST_USUAL_UNSCORABLE = 0.05
# It is looked at every minute, so one look must be far stricter than the usual 5%.
RISE_ALPHA, RISE_CONTINUES_ALPHA = 0.0001, 0.2
SHORTEST_SILENCE = timedelta(hours=1)
CALLS_EXPECTED = 8
"""A stretch that usually holds so many calls is empty by chance once in 3,000 times."""
USUAL_WEEKS = 4
UNSCORABLE = [Call.Status.INCOMPLETE.value, Call.Status.NOT_SCORABLE.value]


@dataclass(frozen=True)
class Trouble:
    text: str
    path: str


def notice_conditions(agent: Agent, now: datetime) -> None:
    ongoing = {alert.kind: alert for alert in ongoing_alerts(agent)}
    for kind, check in CONDITIONS.items():
        alert = ongoing.get(kind)
        trouble = check(agent, now, alert)
        if trouble and alert:
            Alert.objects.filter(pk=alert.pk).update(text=trouble.text)
        elif alert:
            Alert.objects.filter(pk=alert.pk).update(is_ongoing=False)
        elif trouble:
            Alert.objects.create(
                agent=agent,
                kind=kind,
                key=now.isoformat(),
                text=trouble.text,
                path=trouble.path,
                is_ongoing=True,
                created_at=now,
            )


def ongoing_alerts(agent: Agent) -> list[Alert]:
    return list(Alert.objects.filter(agent=agent, is_ongoing=True).order_by("pk"))


def _scoring_backlog(agent: Agent, now: datetime, ongoing: Alert | None) -> Trouble | None:
    """An import is expected to queue, so its calls do not count."""
    waiting = agent.calls.live().filter(status=Call.Status.PENDING, scoring_is_bulk=False)
    wait = SCORING_WAIT / 6 if ongoing else SCORING_WAIT
    if not waiting.filter(arrived_at__lte=now - wait).exists():
        return None
    calls = Count.of(waiting).some("call is", "calls are")
    return Trouble(
        f"Scoring has fallen behind: {calls} waiting.",
        agent.page_url("calls:list", status=Call.Status.PENDING),
    )


def _review_backlog(agent: Agent, now: datetime, ongoing: Alert | None) -> Trouble | None:
    flagged = agent.calls.filter(severity__isnull=False, audits_due=0, scoring_is_bulk=False)
    count = Count.of(flagged.filter(arrived_at__range=(now - REVIEW_LOOK_BACK, now - REVIEW_WAIT)))
    if count.value < (REVIEW_PILE_CLEARED if ongoing else REVIEW_PILE):
        return None
    return Trouble(
        f"{count} recent flagged calls have waited over {REVIEW_WAIT.days} days for review.",
        agent.page_url("calls:list", review="queued"),
    )


def _unscorable(agent: Agent, now: datetime, ongoing: Alert | None) -> Trouble | None:
    calls = settled_calls(agent, now - timedelta(weeks=1)).filter(audits_due=0)
    latest = calls.exclude(status=Call.Status.PENDING).order_by("-occurred_at")[:LATEST_CALLS]
    statuses = list(latest.values_list("status", flat=True))
    if not (count := sum(status in UNSCORABLE for status in statuses)):
        return None
    # The usual rate ends before the rise began, or a long outage would become the usual.
    began = (ongoing.created_at if ongoing else now).date()
    weeks = Period.ending(began - timedelta(days=2), days=7 * USUAL_WEEKS)
    before = load_shared_history(agent, weeks).overall
    usual = Rate.of(before.calls - before.scored, before.calls).value
    rate = Rate.of(count, len(statuses), alpha=RISE_CONTINUES_ALPHA if ongoing else RISE_ALPHA)
    if (rate.low or 0) <= max(usual or 0, LEAST_USUAL_UNSCORABLE):
        return None
    against = "" if usual is None else f", against {percent(usual)} in the weeks before"
    return Trouble(
        f"{count} of the latest {len(statuses)} calls could not be scored{against}.",
        agent.page_url("calls:list", status=UNSCORABLE),
    )


def _no_calls(agent: Agent, now: datetime, ongoing: Alert | None) -> Trouble | None:
    """Measured against the same hours of earlier weeks, so that nights and Sundays are quiet."""
    calls = agent.calls.live()
    if ongoing:
        has_resumed = calls.filter(arrived_at__gt=ongoing.created_at).exists()
        return None if has_resumed else Trouble(ongoing.text, ongoing.path)
    recent = calls.filter(occurred_at__range=(now - timedelta(weeks=USUAL_WEEKS), now))
    last = recent.order_by("-occurred_at").only("occurred_at", "arrived_at").first()
    if last is None or now - last.arrived_at < SHORTEST_SILENCE:
        return None
    if last.arrived_at - last.occurred_at > timedelta(days=1):
        return None  # Calls come by occasional upload, so a gap means nothing.
    shifts = (timedelta(weeks=week) for week in range(1, USUAL_WEEKS + 1))
    usual = [
        Count.of(calls.filter(occurred_at__range=(last.arrived_at - shift, now - shift)))
        for shift in shifts
        if calls.filter(occurred_at__lte=last.arrived_at - shift).exists()
    ]
    if not usual or (expected := median_low(count.value for count in usual)) < CALLS_EXPECTED:
        return None
    return Trouble(
        f"No call has arrived since {last.arrived_at:%a %d %b, %H:%M} UTC. "
        f"At least {expected:,} would usually have come.",
        agent.page_url("calls:list"),
    )


CONDITIONS: dict[str, Callable[[Agent, datetime, Alert | None], Trouble | None]] = {
    Topic.NO_CALLS: _no_calls,
    Topic.SCORING_BACKLOG: _scoring_backlog,
    Topic.UNSCORABLE: _unscorable,
    Topic.REVIEW_BACKLOG: _review_backlog,
}
