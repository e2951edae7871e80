"""The calibration page: where the judge stands, and what the labels say about the agent."""

from collections import Counter
from statistics import fmean

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import reverse

from qa.agents.acceptance import judge_standing
from qa.calls.models import Call
from qa.gold import figures
from qa.gold.figure_cache import recall
from qa.gold.measurement import Calibration
from qa.gold.misses import confirmed_misses
from qa.gold.models import Evidence
from qa.web.access import Request, current_agent
from qa.web.calibration.frame import chosen_judge, show
from qa.web.charts import LineChart, Point, Series
from scoring.scorecard import BANDS

ROWS = 50
UNFOLDED = 10


def index(request: Request) -> HttpResponse:
    judge, is_current = chosen_judge(request)
    agent, calibration = judge.agent, recall(judge)
    criteria = calibration.criteria.values()
    bodies = {
        evidence: [(each, each.bodies[evidence]) for each in criteria] for evidence in Evidence
    }
    labelled = [name for name, rows in bodies.items() if any(body.pairs for _, body in rows)]
    asked = request.GET.get("evidence", "")
    evidence = Evidence(asked if asked in Evidence.values else [*labelled, Evidence.AUDIT][0])
    rows = [(each, body) for each, body in bodies[evidence] if body.pairs]
    capping = [(each, body) for each, body in rows if each.is_required]
    shown = rows if "all" in request.GET or len(rows) <= UNFOLDED else capping or rows
    caps = [each.name for each in calibration.required]
    context = {
        "judge": judge,
        "is_current": is_current,
        "calibration": calibration,
        "standing": judge_standing(judge, calibration.rubric),
        "latest": judge.acceptances.defer("figures").first(),
        "has_labels": any(each.has_labels for each in criteria),
        "suggested_rate": figures.SUGGESTED_AUDIT_RATE,
        "evidence": evidence,
        "evidences": list(Evidence),
        "rows": shown,
        "folded": len(rows) - len(shown),
        "audits": figures.audit_counts(agent),
        "failure_rate": figures.failure_rate(calibration, caps),
        "trend": _trend(calibration, caps),
        **_bands(figures.score_pairs(judge, request.user)),
    }
    return show(request, "index", agent, context)


def scores(request: Request) -> HttpResponse:
    """The reviews behind the table of bands, with the largest correction first."""
    judge, is_current = chosen_judge(request)
    machine, reviewed = request.GET.get("machine"), request.GET.get("reviewed")
    pairs = [
        pair
        for pair in figures.score_pairs(judge, request.user)
        if machine in (None, pair.machine_band) and reviewed in (None, pair.reviewed_band)
    ]
    pairs.sort(key=lambda pair: -abs(pair.difference))
    context = {
        "judge": judge,
        "is_current": is_current,
        "machine": machine,
        "reviewed": reviewed,
        "page": Paginator(pairs, ROWS).get_page(request.GET.get("page")),
    }
    return show(request, "scores", judge.agent, context)


def misses(request: Request) -> HttpResponse:
    agent = current_agent(request)
    found = confirmed_misses(agent=agent)
    calls = Call.objects.open_to(request.user).filter(pk__in=[miss.call.pk for miss in found])
    visible = set(calls.values_list("pk", flat=True))
    shown = [miss for miss in found if miss.call.pk in visible]
    context = {
        "rubric": agent.current_rubric().rubric,
        "page": Paginator(shown, ROWS).get_page(request.GET.get("page")),
    }
    return show(request, "misses", agent, context)


def _trend(calibration: Calibration, caps: list[str]) -> LineChart:
    weeks = figures.weekly_failure_rates(calibration, caps)
    query = {"agent": calibration.judge.agent.slug, "evidence": Evidence.AUDIT, "capping": "on"}
    url = reverse("calibration:labels", query=query)
    points = [Point.of_rate(rate, f"{url}&week={week}") for week, rate in weeks.items()]
    return LineChart(
        "Corrected failure rate by week",
        [f"{week.day} {week:%b}" for week in weeks],
        [Series("Audited calls with a cap", points)],
        heading="Week of",
    )


def _bands(pairs: list[figures.ScorePair]) -> dict[str, object]:
    counts = Counter((pair.machine_band, pair.reviewed_band) for pair in pairs)
    return {
        "reviews": len(pairs),
        "mean_correction": fmean(pair.difference for pair in pairs) if pairs else None,
        "bands": {row: {column: counts[row, column] for column in BANDS} for row in BANDS},
    }
