"""One criterion: each body of evidence, and the calls in each cell."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from calibration.confusion import Pair
from qa.accounts.models import Role
from qa.agents.models import Agent
from qa.agents.wordings import outdated_teaching
from qa.gold import figures
from qa.gold.figure_cache import recall
from qa.gold.labels import keep_labels
from qa.gold.measurement import Body, Calibration
from qa.gold.models import Evidence, GoldLabel
from qa.web.access import Request, acts_on_agent
from qa.web.calibration.frame import blind_calls, chosen_judge, show
from qa.web.charts import Limit, LineChart, Point, Series

ROWS = 50
CELLS = {
    "fn": "False pass",
    "fp": "False alarm",
    "tp": "Caught",
    "abstained": "No verdict",
    "tn": "Both pass",
    "not_applicable": "Not applicable",
}
"""In the order in which calls are listed."""


def detail(request: Request, name: str) -> HttpResponse:
    judge, is_current = chosen_judge(request)
    calibration = recall(judge)
    if (measured := calibration.criteria.get(name)) is None:
        raise Http404
    body = measured.bodies.get(request.GET.get("evidence", ""), measured.leading)
    cell = request.GET.get("cell", "")
    context = {
        "judge": judge,
        "is_current": is_current,
        "measured": measured,
        "is_untaught": name in outdated_teaching(judge.agent, calibration.rubric),
        "chosen": body,
        "cell": CELLS.get(cell),
        "failure_rate": figures.failure_rate(calibration, [name]),
        "reviewers": figures.reviewers_agreement(judge.agent, [name]).get(name),
        "trend": _trend(calibration, measured.bodies[Evidence.AUDIT]),
        **_calls(request, judge.agent, name, body, [cell] if cell in CELLS else list(CELLS)),
    }
    return show(request, "criterion", judge.agent, context)


@acts_on_agent(Role.ADMIN)
def keep(request: Request, agent: Agent, name: str) -> HttpResponse:
    keep_labels(agent=agent, criterion=name, user=request.user)
    messages.success(request, "The earlier labels count again.")
    return redirect(reverse("calibration:criterion", args=[name]))


def _calls(
    request: Request, agent: Agent, name: str, body: Body, cells: list[str]
) -> dict[str, object]:
    found = [(call, cell) for call, pair in body.pairs.items() if (cell := _cell(pair)) in cells]
    found.sort(key=lambda row: (cells.index(row[1]), -row[0]))
    blind = blind_calls(request, agent)
    shown = [row for row in found if row[0] not in blind]
    page = Paginator(shown, ROWS).get_page(request.GET.get("page"))
    labels = GoldLabel.objects.standing().filter(
        call__in=[call for call, _ in page], criterion=name, evidence=body.evidence
    )
    by_call = {label.call_id: label for label in labels.select_related("author", "call")}
    return {
        "page": page,
        "rows": [(by_call[call], cell, CELLS[cell]) for call, cell in page if call in by_call],
        # Of every cell, since "one call is hidden" under False pass would be that call's verdict.
        "hidden": len(blind.intersection(body.pairs)),
    }


def _cell(pair: Pair) -> str:
    return pair.cell or ("not_applicable" if pair.human == "not_applicable" else "abstained")


def _trend(calibration: Calibration, body: Body) -> LineChart:
    weeks = figures.weekly_confusions(calibration, body)
    missed = [Point.of_rate(week.false_pass()) for week in weeks.values()]
    agreed = [Point.of_rate(week.agreement()) for week in weeks.values()]
    return LineChart(
        "Blind audits by week",
        [f"{week.day} {week:%b}" for week in weeks],
        [Series("False-pass rate", missed, "orange"), Series("Agreement", agreed)],
        limits=[Limit(body.limits.false_pass, "False-pass limit")],
        heading="Week of",
    )
