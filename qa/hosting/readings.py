"""What an operator watches. Each reading is bounded by an index and a limit, at any size."""

from dataclasses import dataclass

from django.db.models import Min, Q, Sum
from django.utils import timezone

from qa.agents.judges import spent_today
from qa.agents.models import Agent
from qa.calls.backlog import Count
from qa.calls.models import Call

MOST_COUNTED = 100_000
_OLDEST_AMONG = 1000


@dataclass(frozen=True)
class Readings:
    """Of one agent. Counts stop at 100,000."""

    agent: str
    backlog: dict[str, int]
    oldest_unscored_s: dict[str, float]
    judge_errors: dict[str, int]
    deliveries: dict[str, int]
    spend_today_usd: float
    spend_limit_usd: float
    spend_total_usd: float


def take_readings() -> list[Readings]:
    return [_readings(agent) for agent in Agent.objects.order_by("slug")]


def _readings(agent: Agent) -> Readings:
    backlog, oldest = {}, {}
    for queue in ("live", "bulk"):
        due = agent.calls.filter(scoring_is_bulk=queue == "bulk", scoring_due_at__isnull=False)
        backlog[queue] = Count.of(due, MOST_COUNTED).value
        # A call that is only being scored again has a score already, and is not late.
        unscored = Q(status__in=(Call.Status.PENDING, Call.Status.INCOMPLETE))
        next_up = due.order_by("scoring_due_at")[:_OLDEST_AMONG]
        since = next_up.aggregate(since=Min("arrived_at", filter=unscored))["since"]
        oldest[queue] = round((timezone.now() - since).total_seconds(), 1) if since else 0.0
    failed = agent.calls.filter(status=Call.Status.INCOMPLETE)
    return Readings(
        agent=agent.slug,
        backlog=backlog,
        oldest_unscored_s=oldest,
        judge_errors={
            "retrying": Count.of(failed.exclude(scoring_due_at=None), MOST_COUNTED).value,
            "gave_up": Count.of(failed.filter(scoring_due_at=None), MOST_COUNTED).value,
        },
        deliveries={
            state: Count.of(agent.deliveries.filter(status=state), MOST_COUNTED).value
            for state in ("waiting", "unreadable")
        },
        spend_today_usd=spent_today(agent),
        spend_limit_usd=float(agent.daily_spend_limit_usd),
        spend_total_usd=agent.spend.aggregate(total=Sum("cost_usd", default=0.0))["total"],
    )
