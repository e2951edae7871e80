from datetime import datetime, timedelta

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header

from qa.accounts.models import Role
from qa.agents.models import Agent
from qa.agents.rubric_upgrades import has_newer_template, is_first_default
from qa.calls import rescoring
from qa.calls.backlog import backlog
from qa.calls.rescoring_plan import plan_rescore, rescore_progress
from qa.web.access import Request, acts_on_agent, current_agent, role_required
from qa.web.paging import keyset_page
from scoring.figures import counted

PERIODS = {
    "": "All calls",
    "90": "The last 90 days",
    "30": "The last 30 days",
    "7": "The last week",
}


def index(request: Request) -> HttpResponse:
    agent = current_agent(request)
    saved = agent.current_rubric()
    rubric = saved.rubric
    dimensions = [
        (
            name,
            rubric.weights[name] / sum(rubric.weights.values()),
            [item for item in rubric.criteria.items() if item[1].dimension == name],
        )
        for name in rubric.dimensions
    ]
    context = {
        "agent": agent,
        "saved": saved,
        "rubric": rubric,
        "dimensions": dimensions,
        # As pairs, since a template would take a key named "items" for the method.
        "intents": [(name, item, item.steps.values()) for name, item in rubric.intents.items()],
        "tools": sorted(rubric.tools.items()),
        "switched_off": [
            (key, criterion["title"])
            for key, criterion in saved.source.inherited.get("criteria", {}).items()
            if key not in rubric.criteria
        ],
        "is_first_default": is_first_default(saved.text) and not settings.CALLQA_DEMO,
        "has_newer_template": has_newer_template(saved),
    }
    return render(request, "rubric/index.html", context)


def history(request: Request) -> HttpResponse:
    agent = current_agent(request)
    versions = agent.rubric_versions.select_related("author").defer("text", "base")
    page = keyset_page(versions, "-number", request.GET)
    return render(request, "rubric/history.html", {"agent": agent, "page": page})


def version(request: Request, number: int) -> HttpResponse:
    agent = current_agent(request)
    saved = get_object_or_404(agent.rubric_versions, number=number)
    context = {
        "agent": agent,
        "saved": saved,
        "previous": agent.rubric_versions.filter(number__lt=number).first(),
        "is_current": saved == agent.current_rubric(),
    }
    return render(request, "rubric/version.html", context)


def download(request: Request, number: int) -> HttpResponse:
    agent = current_agent(request)
    saved = get_object_or_404(agent.rubric_versions, number=number)
    disposition = content_disposition_header(True, f"{agent.slug}-rubric-{number}.yaml")
    return HttpResponse(
        saved.text, "application/yaml; charset=utf-8", headers={"Content-Disposition": disposition}
    )


@role_required(Role.ADMIN)
def rescore_status(request: Request) -> HttpResponse:
    """Loaded after the page, since it counts every call of the agent."""
    agent = current_agent(request)
    period = request.GET.get("days", "")
    progress = rescore_progress(agent)
    context = {
        "agent": agent,
        "progress": progress,
        "is_held_up": progress and backlog(agent).over_limit,
        "plan": None if progress else plan_rescore(agent, _since(period)),
        "periods": PERIODS,
        "period": period,
        "was_running": "running" in request.GET,
    }
    return render(request, "rubric/rescore.html", context)


@acts_on_agent(Role.ADMIN)
def rescore(request: Request, agent: Agent) -> HttpResponse:
    since = _since(request.POST.get("days", ""))
    count = rescoring.rescore(agent=agent, user=request.user, since=since)
    messages.success(request, f"Queued {counted(count, 'call')}. Earlier scorecards are kept.")
    return redirect(agent.page_url("rubric:index"))


def _since(period: str) -> datetime | None:
    return timezone.now() - timedelta(days=int(period)) if period and period in PERIODS else None
