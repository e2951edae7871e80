from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from qa.calls.backlog import Count
from qa.insights.patterns import ranked_patterns
from qa.web.access import Request
from qa.web.overview import attention, panels, versions
from qa.web.scope import Scope

TOP_FIXES = 4


@require_safe
def index(request: Request) -> HttpResponse:
    scope = Scope.of(request)
    waiting = Count.of(scope.agent.calls.live().filter(scoring_due_at__isnull=False))
    context = {"scope": scope, "waiting": waiting}
    if not scope.versions:
        return render(request, "overview/first_run.html", context)
    return render(
        request,
        "overview/index.html",
        context
        | {
            "figures": scope.history.overall,
            "tasks": attention.tasks_for(scope.agent, request.user),
            "top_fixes": ranked_patterns(scope.history)[:TOP_FIXES],
            "panels": panels.Panels(scope),
            "by_version": versions.comparison(scope),
        },
    )
