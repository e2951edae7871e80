"""Keeping the totals in step: a changed call's old counts come off, and its new ones go on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from django.db import connection, transaction
from django.db.models import Model
from psycopg.types.json import Jsonb

from qa.agents.models import Agent
from qa.calls.bulk import copy_rows
from qa.insights.counts import count_calls
from qa.insights.days import follow_zone, has_changed_zone
from qa.insights.models import ChangedCall, CountedCall, DayTotal, Occurrence

BATCH = 1000
COUNTED_WHILE_WAITING = 1000
"""A page counts up to this many changes itself. More are left to the worker, and it says so."""


def catch_up(agent: Agent) -> bool:
    """Count what has changed, unless that would keep a reader waiting. True if up to date."""
    if has_changed_zone(agent.pk):
        with transaction.atomic():
            _take_turn(agent.pk)
            follow_zone(agent.pk)
    changes = ChangedCall.objects.filter(agent_id=agent.pk).order_by("pk")
    waiting = changes.values("pk")[: COUNTED_WHILE_WAITING + 1].count()
    if 0 < waiting <= COUNTED_WHILE_WAITING:
        count_changes(agent.pk)
    return waiting <= COUNTED_WHILE_WAITING


def count_all_changes(agent: Agent) -> None:
    while count_changes(agent.pk):
        pass


@transaction.atomic
def count_changes(agent_id: int) -> int:
    """Count one batch and return its size. A call that changes meanwhile is queued afresh."""
    _take_turn(agent_id)
    if has_changed_zone(agent_id):
        follow_zone(agent_id)
    queued = ChangedCall.objects.filter(agent_id=agent_id).order_by("pk")
    changes = dict(queued.values_list("pk", "call_id")[:BATCH])
    if not changes:
        return 0
    ChangedCall.objects.filter(pk__in=list(changes)).delete()
    pks = sorted(set(changes.values()))
    before = CountedCall.objects.filter(pk__in=pks)
    after = count_calls(agent_id, pks)
    _adjust_totals(agent_id, list(before), after.calls)
    before.delete()
    Occurrence.objects.filter(call__in=pks).delete()
    _insert(CountedCall, after.calls)
    _insert(Occurrence, after.occurrences)
    return len(changes)


def _take_turn(agent_id: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('insights'), %s::int)", [agent_id])


def _adjust_totals(
    agent_id: int, before: Sequence[CountedCall], after: Sequence[CountedCall]
) -> None:
    sums: dict[tuple[date, str, bool], Counter[str]] = defaultdict(Counter)
    for calls, apply in ((before, Counter.subtract), (after, Counter.update)):
        for call in calls:
            apply(sums[call.day, call.agent_version, call.awaits_audit], call.counts)

    stale = []
    for total in DayTotal.objects.filter(agent=agent_id, day__in={day for day, _, _ in sums}):
        if (key := (total.day, total.agent_version, total.awaits_audit)) in sums:
            sums[key].update(total.counts)
            stale.append(total.pk)
    DayTotal.objects.filter(pk__in=stale).delete()
    DayTotal.objects.bulk_create(
        DayTotal(
            agent_id=agent_id, day=day, agent_version=version, awaits_audit=awaits, counts=+counts
        )
        for (day, version, awaits), counts in sums.items()
        if counts["calls"]
    )


def _insert(model: type[Model], rows: Sequence[Model]) -> None:
    columns = [field.attname for field in model._meta.concrete_fields if field.name != "id"]
    values = ((getattr(row, column) for column in columns) for row in rows)
    copy_rows(
        model,
        columns,
        ([Jsonb(value) if isinstance(value, dict) else value for value in row] for row in values),
    )
