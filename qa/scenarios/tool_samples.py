"""The calls that show a draft what the agent's tools are, and how each replies."""

from django.db.models import F, Window
from django.db.models.functions import RowNumber

from qa.agents.models import Agent
from qa.calls.models import ToolCall
from qa.calls.rows import load_calls
from qa.calls.survey import RECENT_CALLS
from scoring import call as plain

USES_OF_A_TOOL = 5
"""A platform says `ok` of a refusal too, so one use would not be sure to show a success."""
MOST_CALLS = 100


def tool_samples(agent: Agent) -> list[plain.Call]:
    recent = agent.calls.live().sealed().order_by("-pk").values("pk")[:RECENT_CALLS]
    uses = ToolCall.objects.filter(call__in=recent, status="ok").annotate(
        place=Window(RowNumber(), partition_by=F("name"), order_by="-call_id")
    )
    latest = uses.filter(place__lte=USES_OF_A_TOOL).order_by("place").values_list("call", "place")
    pks = list(dict.fromkeys(pk for pk, _ in latest))[:MOST_CALLS]
    return load_calls(list(agent.calls.sealed().filter(pk__in=pks).order_by("-pk")))
