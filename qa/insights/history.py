"""An agent's totals over a period, as one person may see them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, tzinfo
from functools import cached_property

from django.db.models import Max, Min, QuerySet

from qa.accounts.models import User
from qa.agents.models import Agent, JudgeVersion
from qa.insights.days import zone_of
from qa.insights.figures import Figures
from qa.insights.models import CountedCall, DayTotal
from qa.insights.periods import Period

WEEK = 7
STRAY_CALLS = 20
"""Fewer than this may be late arrivals or trials, and not the agent's traffic."""
FULL_ENOUGH = 0.75


def hides_audits(user: User | None) -> bool:
    """Reviewers' figures leave out calls that await an audit.

    A total of one call is that call's verdict, and so is the change in any total when a call
    arrives. The draw is random, so what remains is still a fair picture.
    """
    return user is not None and user.can_review


def version_periods(agent: Agent, zone: tzinfo | None = None) -> dict[str, Period]:
    """From each version's first day with a call to its last, oldest first. "" is no version."""
    zone = zone or zone_of(agent.pk)
    days = DayTotal.objects.filter(agent=agent).values("agent_version")
    spans = days.annotate(first=Min("day"), last=Max("day"))
    return {
        span["agent_version"]: Period(span["first"], span["last"], zone)
        for span in spans.order_by("first", "last", "agent_version")
    }


@dataclass(frozen=True)
class History:
    agent: Agent
    period: Period
    user: User | None
    totals: Sequence[DayTotal]
    withheld: int
    """The calls left out because they await an audit."""

    @cached_property
    def overall(self) -> Figures:
        return Figures.sum(figures.counts for _, figures in self.steps)

    @cached_property
    def steps(self) -> list[tuple[Period, Figures]]:
        return [(step, self.during(step)) for step in self.period.steps()]

    @cached_property
    def versions(self) -> dict[str, Figures]:
        parts = defaultdict(list)
        for total in self.totals:
            parts[total.agent_version].append(total.counts)
        return {version: Figures.sum(counts) for version, counts in parts.items()}

    @cached_property
    def is_provisional(self) -> bool:
        judges = JudgeVersion.objects.filter(pk__in=list(self.overall.named("judge")))
        return not all(judge.is_accepted for judge in judges)

    def during(self, period: Period) -> Figures:
        return Figures.sum(total.counts for total in self.totals if total.day in period)

    def latest_week(self) -> Period:
        """A few calls that come long after the others do not take the week with them."""
        calls = Counter[date]()
        for total in self.totals:
            calls[total.day] += total.counts.get("calls", 0)
        weeks, later = {}, 0
        for day in sorted(calls, reverse=True) or [self.period.last]:
            if later >= STRAY_CALLS:
                break
            week = Period.ending(day, days=WEEK, zone=self.period.zone)
            weeks[week] = sum(count for other, count in calls.items() if other in week)
            later += calls[day]
        return next(week for week in weeks if weeks[week] >= FULL_ENOUGH * max(weeks.values()))

    def last_day_with(self, count: str) -> date | None:
        return max((total.day for total in self.totals if count in total.counts), default=None)


def load_history(agent: Agent, period: Period, user: User | None) -> History:
    """Call `totals.catch_up` first. `user` is None where no reviewer will see the figures."""
    return History(agent, period, user, *_totals(agent, period, hides_audits(user)))


def load_shared_history(agent: Agent, period: Period) -> History:
    """For a message that anyone may read, a reviewer included. Take only figures from it."""
    return History(agent, period, None, *_totals(agent, period, without_audits=True))


def _totals(agent: Agent, period: Period, without_audits: bool) -> tuple[list[DayTotal], int]:
    rows = DayTotal.objects.filter(agent=agent, day__range=(period.first, period.last))
    shown, withheld = [], 0
    for total in rows.order_by("day", "agent_version"):
        if total.awaits_audit and without_audits:
            withheld += total.counts["calls"]
        else:
            shown.append(total)
    return shown, withheld


def eligible_calls(history: History) -> QuerySet[CountedCall]:
    """The calls behind its booking conversion."""
    calls = CountedCall.objects.filter(
        agent=history.agent, occurred_at__range=history.period.moments
    ).exclude(booking="")
    return calls.filter(awaits_audit=False) if hides_audits(history.user) else calls
