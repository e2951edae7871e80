"""Capped calls. They come in runs when something breaks, and only a run's start is news."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from qa.agents.models import Agent
from qa.alerts.models import Alert, Topic
from qa.calls.models import Call, CallQuerySet
from scoring.rubric import Rubric

RECENT = timedelta(days=2)
"""An older call is history that someone imported or rescored."""
RUN_ENDS_AFTER = timedelta(hours=1)
REMIND_AFTER = timedelta(days=1)
MOST_NAMED = 5


def settled_calls(agent: Agent, since: datetime) -> CallQuerySet:
    """Live calls, less those of an import or a rescoring that is still being scored."""
    calls = Call.objects.live().filter(agent=agent, occurred_at__gte=since)
    waiting = agent.calls.filter(scoring_is_bulk=True, scoring_due_at__isnull=False)
    if waiting.filter(scoring_failures=0).exists():
        return calls.filter(scoring_is_bulk=False)
    return calls


def notice_capped_calls(agent: Agent, now: datetime) -> None:
    """The rubric's lowest cap has runs of its own, so that an outage hides no emergency."""
    noticed = Alert.objects.filter(agent=agent, kind=Topic.CAPPED_CALL)
    calls = settled_calls(agent, now - RECENT).exclude(caps=[])
    rubric = agent.current_rubric().rubric
    gravest = _gravest_caps(rubric)
    earlier = noticed.filter(call=OuterRef("pk"))
    # A call that records capped can turn out, once the judge has answered, to be far worse.
    is_worse = Q(caps__overlap=list(gravest)) & ~Exists(earlier.filter(key__startswith="gravest"))
    unnoticed = calls.filter(~Exists(earlier) | is_worse)
    runs: dict[str, list[Call]] = {"gravest": [], "other": []}
    for call in unnoticed.only("caps", "occurred_at").order_by("occurred_at"):
        runs["gravest" if gravest.intersection(call.caps) else "other"].append(call)

    for run, found in runs.items():
        is_news = found and not _is_under_way(noticed.filter(key__startswith=run), now)
        named = found[-MOST_NAMED:] if is_news else []
        Alert.objects.bulk_create(
            Alert(
                agent=agent,
                kind=Topic.CAPPED_CALL,
                key=f"{run}:{call.pk}",
                text=f"Call {call.pk} was capped: {', '.join(map(rubric.title_of, call.caps))}.",
                path=call.get_absolute_url(),
                call=call,
                state=Alert.State.NEW if call in named else Alert.State.QUIET,
                created_at=now,
            )
            for call in found
        )


def _gravest_caps(rubric: Rubric) -> set[str]:
    caps = {name: rubric.criteria[name].cap or 0 for name in rubric.cap_criteria}
    return {name for name, cap in caps.items() if cap == min(caps.values())}


def _is_under_way(run: QuerySet[Alert], now: datetime) -> bool:
    return (
        run.filter(created_at__gt=now - RUN_ENDS_AFTER).exists()
        and run.filter(state=Alert.State.TOLD, created_at__gt=now - REMIND_AFTER).exists()
    )
