"""What is holding calls up, for the notices above the list."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from qa.agents.judges import judge_kind
from qa.agents.models import Agent
from qa.calls.models import Call, SourceEvent
from qa.queries import counts, prepared, prepared_counts

LIMIT = 1000


@dataclass(frozen=True)
class Count:
    """A count that stops at a limit, since counting a million rows takes longer than a page."""

    value: int
    is_more: bool = False

    @classmethod
    def of(cls, rows: QuerySet[Any], limit: int = LIMIT) -> "Count":
        return cls.of_each(rows, limit=limit)[0]

    @classmethod
    def of_each(cls, *sets: QuerySet[Any], limit: int = LIMIT) -> list["Count"]:
        """In one statement."""
        return cls.up_to(limit, counts(_just_past(limit, rows) for rows in sets))

    @classmethod
    def up_to(cls, limit: int, numbers: list[int]) -> list["Count"]:
        return [cls(min(number, limit), number > limit) for number in numbers]

    def __bool__(self) -> bool:
        return self.value > 0

    def __str__(self) -> str:
        return f"{self.value:,}{'+' if self.is_more else ''}"

    def some(self, one: str, many: str) -> str:
        return f"{self} {one if self.value == 1 else many}"


@dataclass(frozen=True)
class Backlog:
    waiting: Count
    conflicts: Count
    over_limit: list[Agent]


def backlog(agent: Agent | None = None) -> Backlog:
    """Of one agent, or of all."""
    waiting, conflicts = Count.up_to(LIMIT, _held_up(agent.pk if agent else None))
    stopped = _out_of_money(day=timezone.now().date())
    over_limit = [one for one in stopped if judge_kind(one) != "local" and agent in (None, one)]
    return Backlog(waiting, conflicts, over_limit)


def _just_past(limit: int, rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.order_by().values("pk")[: limit + 1]


@prepared_counts
def _held_up(agent: int | None) -> list[QuerySet[Any]]:
    waiting = Call.objects.filter(scoring_due_at__isnull=False)
    conflicts = SourceEvent.objects.filter(kind=SourceEvent.Kind.CONFLICT)
    scope = Q(agent=agent) if agent else Q()
    return [_just_past(LIMIT, rows.filter(scope)) for rows in (waiting, conflicts)]


@prepared
def _out_of_money(*, day: date) -> QuerySet[Agent]:
    spent = Q(spend__day=day, spend__cost_usd__gte=F("daily_spend_limit_usd"))
    return Agent.objects.filter(spent | Q(daily_spend_limit_usd=0)).distinct()
