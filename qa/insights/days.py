"""An agent's days begin and end in its rubric's time zone, and the totals follow a change of it."""

from zoneinfo import ZoneInfo

from django.db.models import F

from qa.agents.models import RubricVersion
from qa.calls.bulk import copy_rows
from qa.insights.models import Calendar, ChangedCall, CountedCall
from scoring.facts import Facts


def facts_of(agent_id: int) -> Facts:
    return RubricVersion.objects.filter(agent=agent_id).latest().rubric.facts


def zone_of(agent_id: int) -> ZoneInfo:
    return ZoneInfo(facts_of(agent_id).time_zone)


def has_changed_zone(agent_id: int) -> bool:
    versions = RubricVersion.objects.filter(agent=agent_id)
    current = versions.annotate(counted_in=F("agent__calendar__time_zone")).latest()
    return current.rubric.facts.time_zone != (current.counted_in or "UTC")


def follow_zone(agent_id: int) -> None:
    """Queue the calls that now fall on another day."""
    facts = facts_of(agent_id)
    counted = CountedCall.objects.filter(agent=agent_id).values_list("pk", "occurred_at", "day")
    moved = [(agent_id, pk) for pk, at, day in counted.iterator() if facts.local(at).date() != day]
    copy_rows(ChangedCall, ("agent_id", "call_id"), moved)
    Calendar.objects.update_or_create(agent_id=agent_id, defaults={"time_zone": facts.time_zone})
