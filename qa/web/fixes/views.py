from collections.abc import Iterator
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from calibration.rates import Rate
from qa.fixes.services import fixes_for
from qa.insights.conversion import BOOKED, ELIGIBLE, NO_FAULT
from qa.insights.covering_scenarios import covering_scenarios
from qa.insights.history import eligible_calls
from qa.insights.models import Occurrence, Pattern
from qa.insights.patterns import Ranked, latest_examples, occurrences, rank, ranked_patterns
from qa.web.access import Request
from qa.web.charts import IntervalBar, LineChart, Point, Series, Sparkline
from qa.web.paging import keyset_page
from qa.web.scope import Scope
from qa.web.templatetags.components import criterion_title

PATTERNS_A_PAGE = 12


@require_safe
def ranked_list(request: Request) -> HttpResponse:
    scope = Scope.of(request)
    ranked = ranked_patterns(scope.history, scope.rubric)
    page = Paginator(ranked, PATTERNS_A_PAGE).get_page(request.GET.get("page"))
    patterns = [item.pattern for item in page]
    examples = latest_examples(patterns, scope.history)
    cover = covering_scenarios(scope.agent, patterns, request.user)
    rows = [
        {
            "ranked": item,
            "example": examples.get(item.pattern.pk),
            "urls": _urls(item, scope),
            "scenarios": cover[item.pattern.pk],
            "sparkline": Sparkline([point.value for point in _trend(item)]),
        }
        for item in page
    ]
    return render(request, "fixes/list.html", _conversion(scope) | {"page": page, "rows": rows})


@require_safe
def bookings(request: Request) -> HttpResponse:
    """The eligible calls behind the conversion rate: the booked, the missed or one cause's."""
    scope = Scope.of(request)
    chosen = request.GET.get("result", "")
    if chosen != BOOKED and chosen not in scope.history.overall.causes():
        chosen = ""
    calls = eligible_calls(scope.history)
    calls = calls.filter(booking=chosen) if chosen else calls.exclude(booking=BOOKED)
    cited = Prefetch("call__occurrences", Occurrence.objects.filter(lost_booking=True), "causes")
    page = keyset_page(
        calls.select_related("call").prefetch_related(cited), "-occurred_at", request.GET
    )
    points = scope.over_time(
        lambda f, url: Point.of_rate(f.conversion(), url), counted=f"booking.{BOOKED}"
    )
    title = scope.conversion_title
    context = {
        "chosen": chosen,
        "heading": _result_title(chosen, scope) if chosen else "Missed bookings",
        "page": page,
        "rows": [(row, _result_title(row.booking, scope)) for row in page.rows],
        "chart": LineChart(title, scope.labels, [Series(title, points)], markers=scope.markers),
    }
    return render(request, "fixes/bookings.html", _conversion(scope) | context)


@require_safe
def pattern_detail(request: Request, pk: int) -> HttpResponse:
    pattern = get_object_or_404(Pattern.objects.select_related("agent"), pk=pk)
    scope = Scope.of(request, pattern.agent)
    ranked = rank(pattern, scope.history)
    fixes = list(fixes_for(pattern).select_related("owner", "deployment__rollback"))
    has_calls = occurrences(request.user).filter(pattern=pattern).exists()
    # That a pattern exists at all could tell the verdict of a blind call. Totals and fixes
    # outlast the calls that retention deletes.
    if not (has_calls or ranked.calls or any(fix.pattern_id == pattern.pk for fix in fixes)):
        raise Http404
    found = occurrences(request.user, scope.history.period).filter(pattern=pattern)
    filters = {"counted": f"pattern.{pattern.pk}.calls"}
    points = [
        Point.of_rate(ranked.prevalence_in(figures).rate, scope.calls_url(step, **filters))
        for step, figures in scope.history.steps
    ]
    title = "Share of calls"
    context = {
        "scope": scope,
        "pattern": pattern,
        "fixes": fixes,
        "may_start_fix": has_calls and not any(fix.is_in_hand for fix in fixes),
        "ranked": ranked,
        "urls": _urls(ranked, scope),
        "scenarios": covering_scenarios(scope.agent, [pattern], request.user)[pattern.pk],
        "confirmed_example": found.filter(is_confirmed=True).first(),
        "criterion": scope.rubric.criteria.get(pattern.criterion),
        "chart": LineChart(title, scope.labels, [Series(title, points)], markers=scope.markers),
        "versions": [
            (version, prevalence, IntervalBar(prevalence.rate))
            for version, figures in scope.history.versions.items()
            if version and (prevalence := ranked.prevalence_in(figures)).rate.total
        ][-6:],
        "page": keyset_page(found.select_related("call"), "-occurred_at", request.GET, size=15),
    }
    return render(request, "fixes/pattern.html", context)


def _urls(ranked: Ranked, scope: Scope) -> dict[str, str]:
    return {
        name: scope.calls_url(counted=f"pattern.{ranked.pattern.pk}.{name}")
        for name in ("calls", "confirmed", "lost_bookings")
    }


def _trend(ranked: Ranked) -> Iterator[Rate]:
    return (ranked.prevalence_in(figures).rate for _, figures in ranked.history.steps)


def _conversion(scope: Scope) -> dict[str, Any]:
    figures = scope.history.overall
    conversion = figures.conversion()
    return {
        "scope": scope,
        "conversion": conversion,
        "missed": conversion.total - conversion.count,
        "unconfirmed": figures.counts["unconfirmed_bookings"],
        "definition": ELIGIBLE,
        "bookings_url": f"{reverse('fixes:bookings')}?{scope.query}",
        "causes": [
            {
                "key": key,
                "title": _result_title(key, scope),
                "dimension": key.partition(".")[0],
                "is_fault": key.partition(".")[2] not in NO_FAULT,
                "count": count,
            }
            for key, count in figures.causes().items()
        ],
    }


def _result_title(result: str, scope: Scope) -> str:
    name = result.rpartition(".")[2]
    return NO_FAULT.get(name) or criterion_title(name, scope.rubric)
