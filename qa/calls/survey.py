"""The calls that set-up learns from, and the tools in them that the rubric does not list."""

from django.db.models import QuerySet

from qa.agents.models import Agent
from qa.calls.models import Call, ToolCall
from qa.calls.rows import load_calls
from scoring import call as plain
from scoring.rubric import Rubric

SURVEYED_CALLS = 300
RECENT_CALLS = 2000
MOST_TOOLS = 100


def unlisted_tools(agent: Agent, rubric: Rubric) -> list[str]:
    """Their meaning is inferred, or unknown, until an admin confirms one."""
    uses = ToolCall.objects.filter(call__in=_latest(agent, RECENT_CALLS))
    names = uses.exclude(name__in=rubric.tools).values_list("name", flat=True)
    return list(names.order_by("name").distinct()[:MOST_TOOLS])


def surveyed_calls(agent: Agent) -> list[plain.Call]:
    """The latest calls, and for a tool that is used more rarely, the latest call that used it."""
    uses = ToolCall.objects.filter(call__in=_latest(agent, RECENT_CALLS))
    rare = uses.order_by("name", "-call_id").distinct("name").values_list("call_id", flat=True)
    pks = {*_latest(agent, SURVEYED_CALLS), *rare[:MOST_TOOLS]}
    return load_calls(list(agent.calls.filter(pk__in=pks).order_by("-pk")))


def _latest(agent: Agent, count: int) -> QuerySet[Call, int]:
    return agent.calls.live().order_by("-pk").values_list("pk", flat=True)[:count]
