"""Recurring faults, ranked by what they cost."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Literal

from django.db.models import OuterRef, QuerySet, Subquery

from qa.accounts.models import User
from qa.insights.counts import TENTHS
from qa.insights.figures import Figures, Prevalence
from qa.insights.follow_ups import EMERGENCY
from qa.insights.history import History, hides_audits
from qa.insights.models import Occurrence, Pattern
from qa.insights.periods import Period
from scoring.rubric import Rubric

DANGEROUS_CAP = 30
"""That of a missed emergency, unless a rubric moves it."""
Trend = Literal["rising", "falling", "no_clear_change", "not_seen_lately"]


@dataclass(frozen=True)
class Ranked:
    """One pattern over the period of a history."""

    pattern: Pattern
    history: History
    thirds: tuple[Figures, Figures]
    """The period's middle third and its last."""

    @property
    def lost_bookings(self) -> int:
        return self._count("lost_bookings")

    @property
    def points(self) -> float:
        """Points of overall score, summed over its calls."""
        return self._count("points") / TENTHS

    @property
    def calls(self) -> int:
        return self._count("calls")

    @property
    def confirmed(self) -> int:
        return self._count("confirmed")

    @property
    def last_seen(self) -> date | None:
        return self.history.last_day_with(f"pattern.{self.pattern.pk}.calls")

    @cached_property
    def prevalence(self) -> Prevalence:
        return self.prevalence_in(self.history.overall)

    @cached_property
    def trend(self) -> Trend:
        """It rises or falls only when the two thirds' intervals do not overlap."""
        before, lately = (self.prevalence_in(third).rate for third in self.thirds)
        if lately.total and not lately.count:
            return "not_seen_lately"
        if before.total and lately.total:
            if (lately.low or 0) > (before.high or 0):
                return "rising"
            if (lately.high or 0) < (before.low or 0):
                return "falling"
        return "no_clear_change"

    def prevalence_in(self, figures: Figures) -> Prevalence:
        """Among the calls of its intent."""
        pattern, counts = self.pattern, figures.counts
        found = counts[f"pattern.{pattern.pk}.calls"]
        unchecked = counts[f"unchecked.{pattern.criterion}.{pattern.intent}"]
        # A reviewer can find a fault where the machine did not look.
        others = max(0, counts[f"intent.{pattern.intent}"] - found)
        return Prevalence(found, max(0, others - unchecked), min(others, unchecked))

    def _count(self, name: str) -> int:
        return self.history.overall.counts[f"pattern.{self.pattern.pk}.{name}"]


def ranked_patterns(history: History, rubric: Rubric | None = None) -> list[Ranked]:
    """Those seen in the period: dangers first, then by lost bookings, then by points."""
    dangers = _dangers(rubric or history.agent.current_rubric().rubric)
    keys = {name.partition(".")[0] for name in history.overall.named("pattern")}
    thirds = _thirds(history)
    ranked = [Ranked(pattern, history, thirds) for pattern in Pattern.objects.filter(pk__in=keys)]
    ranked.sort(key=lambda item: (-item.lost_bookings, -item.points, -item.calls))
    return sorted(ranked, key=lambda item: item.pattern.criterion not in dangers)


def rank(pattern: Pattern, history: History) -> Ranked:
    return Ranked(pattern, history, _thirds(history))


def occurrences(user: User | None, period: Period | None = None) -> QuerySet[Occurrence]:
    """Newest first, and only those that `user`'s figures count. Filter it by pattern."""
    found = Occurrence.objects.order_by("-occurred_at", "-pk")
    if hides_audits(user):
        found = found.filter(awaits_audit=False)
    return found.filter(occurred_at__range=period.moments) if period else found


def latest_examples(patterns: list[Pattern], history: History) -> dict[int, Occurrence]:
    """The newest occurrence of each pattern in the period, by the pattern's key."""
    newest = occurrences(history.user, history.period).filter(pattern=OuterRef("pk"))
    chosen = Pattern.objects.filter(pk__in=[pattern.pk for pattern in patterns]).values(
        example=Subquery(newest.values("pk")[:1])
    )
    return {item.pattern_id: item for item in Occurrence.objects.filter(pk__in=chosen)}


def _dangers(rubric: Rubric) -> set[str]:
    """A missed emergency loses no booking, and is rare. So may be what a rubric holds as grave."""
    caps = {name: it.cap for name, it in rubric.criteria.items() if it.cap is not None}
    return {EMERGENCY, *(name for name, cap in caps.items() if cap <= DANGEROUS_CAP)}


def _thirds(history: History) -> tuple[Figures, Figures]:
    days = max(1, history.period.days // 3)
    last = Period.ending(history.period.last, days=days)
    middle = Period.ending(max(last.first, date.min + timedelta(1)) - timedelta(1), days=days)
    return history.during(middle), history.during(last)
