from django.core.cache import cache
from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from qa.calls.backlog import Count
from qa.insights.history import hides_audits
from qa.insights.patterns import ranked_patterns
from qa.web.access import Request
from qa.web.overview import attention, breakdown, coverage, panels, topics, versions
from qa.web.scope import Scope

TOP_FIXES = 4


@require_safe
def index(request: Request) -> HttpResponse:
    scope = Scope.of(request)
    waiting = Count.of(scope.agent.calls.sealed().live().filter(scoring_due_at__isnull=False))
    context = {"scope": scope, "waiting": waiting}
    if not scope.versions:
        breakdowns = list(attention.breakdowns(scope.agent, request.user))
        return render(request, "overview/first_run.html", context | {"breakdowns": breakdowns})
    return render(
        request,
        "overview/index.html",
        context
        | {
            "figures": scope.history.overall,
            "tasks": attention.tasks_for(scope.agent, request.user),
            "obstacles": coverage.obstacles(scope, request.user),
            "top_fixes": ranked_patterns(scope.history, scope.rubric)[:TOP_FIXES],
            "panels": panels.Panels(scope),
            "unmet": topics.unmet_requests(scope, request),
            "by_field": breakdown.by_field(scope, request.GET.get("by", "")),
            "charts": _charts(scope),
        },
    )


def _charts(scope: Scope) -> SafeString:
    """Half of the page's work, so it is kept until anything that it is drawn from changes."""
    history = scope.history
    key = f"overview/{scope.agent.slug}/{scope.choice}/{hides_audits(history.user)}"
    # A day's total is replaced, never edited, so its key stands for its counts.
    totals = [total.pk for total in history.totals]
    drawn_from = totals, history.period, scope.versions, scope.markers, scope.rubric.version
    kept_for, charts = cache.get(key, (None, ""))
    if kept_for != drawn_from:
        context = {
            "scope": scope,
            "figures": history.overall,
            "panels": panels.Panels(scope),
            "by_version": versions.comparison(scope),
        }
        charts = render_to_string("overview/charts.html", context)
        cache.set(key, (drawn_from, charts), timeout=None)
    return SafeString(charts)
