"""Tools that calls use and the rubric does not know. Checks that depend on them are unchecked."""

from dataclasses import dataclass

from django.db.models import Count, Max

from qa.agents.models import Agent
from qa.calls.models import ToolCall
from scoring import call as plain
from scoring.inference import infer_tool
from scoring.rubric import Rubric, Tool

RECENT_CALLS = 2000
MOST_TOOLS = 50


@dataclass(frozen=True)
class UnknownTool:
    name: str
    calls: int
    sample: ToolCall
    suggestion: Tool


def unknown_tools(agent: Agent, rubric: Rubric) -> list[UnknownTool]:
    """Those of the calls that arrived last, the most used first."""
    recent = agent.calls.live().order_by("-pk").values("pk")[:RECENT_CALLS]
    uses = (
        ToolCall.objects.filter(call__in=recent)
        .exclude(name__in=rubric.tools)
        .values("name")
        .annotate(calls=Count("call", distinct=True), latest=Max("pk"))
        .order_by("-calls", "name")[:MOST_TOOLS]
    )
    samples = ToolCall.objects.in_bulk([use["latest"] for use in uses])
    return [
        UnknownTool(sample.name, use["calls"], sample, _suggestion(sample, rubric))
        for use in uses
        if (sample := samples.get(use["latest"]))
    ]


def _suggestion(sample: ToolCall, rubric: Rubric) -> Tool:
    seen = plain.ToolCall(name=sample.name, arguments=sample.arguments, result=sample.result)
    return infer_tool(sample.name, [seen], None, rubric.operations) or Tool(meaning="other")
