"""What the calibration pages share."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from qa.agents.judges import current_judge
from qa.agents.models import Agent, JudgeVersion
from qa.calls.models import Call
from qa.web.access import Request, current_agent
from qa.web.fields import whole_number

JUDGES = JudgeVersion.objects.select_related("agent")


def show(request: Request, name: str, agent: Agent, context: dict[str, Any]) -> HttpResponse:
    return render(request, f"calibration/{name}.html", {"agent": agent} | context)


def get_judge(pk: int) -> JudgeVersion:
    return get_object_or_404(JUDGES, pk=pk)


def chosen_judge(request: Request) -> tuple[JudgeVersion, bool]:
    """The version in `?judge=`, else the agent's current one; and whether it is current."""
    if "judge" not in request.GET:
        agent = current_agent(request)
        judge = current_judge(agent)
        judge.agent = agent
        return judge, True
    judge = get_judge(whole_number(request.GET, "judge"))
    return judge, judge == current_judge(judge.agent)


def blind_calls(request: Request, agent: Agent) -> set[int]:
    """The gold calls that this user must not be told about, because they await their audit."""
    blind = agent.gold_calls.filter(call__in=Call.objects.blind_to(request.user))
    return set(blind.values_list("call", flat=True))
