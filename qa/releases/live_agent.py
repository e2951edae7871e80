"""What an agent's calls show of it, to start a first baseline from."""

import re
from typing import Any

from django.db.models import CharField, Count, Max, Value
from django.db.models.functions import Cast, Coalesce, NullIf

from qa.agents.models import Agent
from qa.calls.models import SharedText
from qa.calls.survey import RECENT_CALLS
from qa.scenarios.tool_samples import tool_samples
from scoring.checks.records import tool_uses
from scoring.drafting.scenario.shapes import schema_of
from scoring.rubric import Rubric
from scoring.scenarios.agents.model import TOOL_NAME

_HANG_UPS = ("end_call", "endCall")
_WHO = Coalesce(NullIf("caller", Value("")), Cast("pk", CharField()))


def shared_instructions(agent: Agent) -> str:
    """The latest that two callers had. Those of one caller may hold details to be erased."""
    recent = agent.calls.live().sealed().order_by("-pk").values("pk")[:RECENT_CALLS]
    calls = agent.calls.sealed().filter(pk__in=recent, instructions__isnull=False)
    by_text = calls.values("instructions").annotate(
        callers=Count(_WHO, distinct=True), last=Max("occurred_at")
    )
    latest = by_text.filter(callers__gt=1).order_by("-last").values("instructions")[:1]
    return SharedText.objects.filter(pk__in=latest).values_list("text", flat=True).first() or ""


def seen_tools(agent: Agent, rubric: Rubric) -> list[dict[str, Any]]:
    """Those that its calls list or use, with the arguments that they were seen to take."""
    calls = tool_samples(agent)
    uses = [use for call in calls for use in tool_uses(call, rubric).values()]
    listed = {tool.name: tool.description for call in reversed(calls) for tool in call.tools}
    return [
        {
            "name": name,
            "description": listed.get(name, ""),
            "parameters": schema_of([use for use in uses if use.name == name]),
            "hangs_up": name in _HANG_UPS,
        }
        for name in sorted({*listed, *(use.name for use in uses)})
        if re.fullmatch(TOOL_NAME, name)
    ]
