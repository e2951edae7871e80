"""A period's main figures for each value of one of the calls' own fields."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import BigIntegerField, Count, F, Q, Sum
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast

from qa.calls.fields import value_of
from qa.insights.conversion import BOOKED
from qa.insights.figures import Figures
from qa.insights.history import History, hides_audits

MOST_VALUES = 30
_SUMMED = (
    *("status.scored", "score.calls", "score.lost", "score.squares", "caps.capped"),
    *("partly_checked", "checks.calls", "checks.made", "checks.applicable"),
)


@dataclass(frozen=True)
class Breakdown:
    values: dict[str, Figures]
    """The commonest first. "" stands for the calls without the field."""
    other_calls: int


def break_down(history: History, name: str) -> Breakdown:
    """No total is kept for a field, so this reads each of the period's calls."""
    counted = Q(counted__day__range=(history.period.first, history.period.last))
    if hides_audits(history.user):
        counted &= Q(counted__awaits_audit=False)
    calls = history.agent.calls.filter(counted, occurred_at__range=history.period.moments)
    sums = {
        "calls": Count("pk"),
        f"booking.{BOOKED}": Count("pk", filter=Q(counted__booking=BOOKED)),
        "booking.missed": Count("pk", filter=~Q(counted__booking__in=("", BOOKED))),
        **{
            key: Sum(Cast(KeyTextTransform(key, "counted__counts"), BigIntegerField()), default=0)
            for key in _SUMMED
        },
    }
    columns = {f"sum_{place}": total for place, total in enumerate(sums.values())}
    rows = calls.values(value=value_of(name)).annotate(**columns)
    commonest = rows.order_by(F("sum_0").desc(), "value")
    values = {
        value: Figures(Counter(dict(zip(sums, map(int, counts), strict=True))))
        for value, *counts in commonest.values_list("value", *columns)[:MOST_VALUES]
    }
    shown = sum(figures.calls for figures in values.values())
    return Breakdown(values, history.overall.calls - shown if len(values) == MOST_VALUES else 0)
