"""What is holding calls up, for the notices above the list."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet, Value
from django.utils import timezone

from qa.agents.judges import judge_kind
from qa.agents.models import Agent
from qa.calls.models import Call, SourceEvent


@dataclass(frozen=True)
class Count:
    """A count that stops at a limit, since counting a million rows takes longer than a page."""

    value: int
    is_more: bool = False

    @classmethod
    def of(cls, rows: QuerySet[Any], limit: int = 1000) -> "Count":
        found = rows.order_by().values("pk")[: limit + 1].count()
        return cls(min(found, limit), found > limit)

    @classmethod
    def of_each(cls, *sets: QuerySet[Any], limit: int = 1000) -> list["Count"]:
        """In one statement."""
        first, *others = (
            rows.order_by().values_list(Value(index), flat=True)[: limit + 1]
            for index, rows in enumerate(sets)
        )
        found = Counter(first.union(*others, all=True))
        return [cls(min(found[index], limit), found[index] > limit) for index in range(len(sets))]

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
    scope = {"agent": agent} if agent else {}
    spent = Agent.objects.filter(
        spend__day=timezone.now().date(), spend__cost_usd__gte=F("daily_spend_limit_usd")
    )
    stopped = (spent | Agent.objects.filter(daily_spend_limit_usd=0)).distinct()
    return Backlog(
        waiting=Count.of(Call.objects.filter(scoring_due_at__isnull=False, **scope)),
        conflicts=Count.of(SourceEvent.objects.filter(kind=SourceEvent.Kind.CONFLICT, **scope)),
        over_limit=[one for one in stopped if judge_kind(one) != "local" and agent in (None, one)],
    )
