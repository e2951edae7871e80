from collections.abc import Iterator
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from qa.releases.baselines import Trade, override_obstacle, release_obstacle
from qa.releases.models import GateRun, Override
from qa.releases.results import is_out_of_date
from qa.scenarios.models import Run
from qa.scenarios.under_test import baseline_of
from qa.web.access import Request, current_agent
from qa.web.charts import ChangeBar
from qa.web.paging import keyset_page
from qa.web.releases.actions import OverrideForm
from scoring.gate.evidence import writes_only_in
from scoring.gate.report import Report
from scoring.gate.thresholds import exceeds
from scoring.gate.wording import MEASURES

MIN_CHART_POINTS = 6

_DETAILED = GateRun.objects.select_related(
    "agent", "candidate__under_test", "baseline", "pinned", "rubric_version", "judge", "author"
)


@require_safe
def gate_runs(request: Request) -> HttpResponse:
    agent = current_agent(request)
    rows = GateRun.objects.for_lists().filter(agent=agent).select_related("override")
    context = {
        "agent": agent,
        "baseline": baseline_of(agent),
        "page": keyset_page(rows.prefetch_related("releases"), "-id", request.GET),
    }
    return render(request, "releases/list.html", context)


@require_safe
def baselines(request: Request) -> HttpResponse:
    agent = current_agent(request)
    rows = agent.releases.select_related("under_test", "author")
    context = {
        "agent": agent,
        "baseline": baseline_of(agent),
        "page": keyset_page(rows, "-number", request.GET),
    }
    return render(request, "releases/baselines.html", context)


@require_safe
def gate_run(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(_DETAILED, pk=pk)
    report = run.report if run.verdict else None
    release = run.releases.select_related("author").first()
    context: dict[str, Any] = {
        "run": run,
        "report": report,
        "rubric": run.rubric_version.rubric,
        "release": release,
        "override": Override.objects.filter(gate_run=run).select_related("author").first(),
        "evaluations": run.evaluations.all()[:10],
        "made": run.entries.count(),
    }
    if report:
        has_errors = run.entries.filter(run__status=Run.Status.ERROR).exists()
        context |= {
            "dimensions": list(_dimensions(report)),
            "scenarios": sorted(report.scenarios, key=lambda s: (not s.outcome, s.difference or 0)),
            "measure": MEASURES[report.measure],
            "trade": Trade.of(report),
            "is_out_of_date": not release and is_out_of_date(run),
            "may_resume": not run.blocks and (has_errors or run.state == GateRun.State.STOPPED),
            "release_obstacle": "" if release else release_obstacle(run),
            "override_obstacle": override_obstacle(run),
            "override_form": OverrideForm(),
        }
    return render(request, "releases/run.html", context)


@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(GateRun.objects.for_lists(), pk=pk)
    if not run.is_under_way:
        return HttpResponseClientRefresh()
    return render(request, "releases/progress.html", {"run": run, "made": run.entries.count()})


@require_safe
def side_by_side(request: Request, pk: int, name: str) -> HttpResponse:
    run = get_object_or_404(_DETAILED, pk=pk)
    against = "pinned" if run.pinned and request.GET.get("against") == "pinned" else "baseline"
    entries = run.entries.filter(scenario=name, side__in=[against, "candidate"]).order_by("number")
    pairs: dict[int, dict[str, Any]] = {}
    for row in entries.values("number", "side", "run_id", "run__status", "run__score"):
        side = "after" if row["side"] == "candidate" else "before"
        pairs.setdefault(row["number"], {})[side] = row
    if not pairs:
        raise Http404("This gate run has no runs of that scenario.")
    asked = {str(number): number for number in pairs}.get(request.GET.get("run", ""))
    number = asked or max(pairs, key=lambda each: _gap(pairs[each]))
    stored = Run.objects.in_bulk([row["run_id"] for row in pairs[number].values()])
    before, after = (
        stored[entry["run_id"]] if (entry := pairs[number].get(side)) else None
        for side in ("before", "after")
    )
    context = {
        "run": run,
        "rubric": run.rubric_version.rubric,
        "scenario": run.plan.scenarios[name],
        "scenario_id": run.scenario_ids[name],
        "against": against,
        "pairs": pairs,
        "number": number,
        "sides": [
            _side(against, run.pinned if against == "pinned" else run.baseline, before, after),
            _side("candidate", run.candidate, after, before),
        ],
    }
    return render(request, "releases/scenario.html", context)


def _gap(pair: dict[str, Any]) -> float:
    scores = [row["run__score"] or 0 for row in pair.values()]
    return float(max(scores) - min(scores))


def _side(role: str, name: object, row: Run | None, other: Run | None) -> dict[str, Any]:
    deductions = row.plain.scorecard.deductions if row and row.plain.scorecard else ()
    own = writes_only_in(row.plain, other.plain) if row and other else ()
    return {
        "role": role,
        "name": name,
        "row": row,
        "turns": {turn for each in deductions for turn in each.turns},
        "tool_calls": {number for each in deductions for number in each.tool_calls},
        "ledger": [(entry, str(entry) in own) for entry in row.plain.ledger] if row else [],
    }


def _dimensions(report: Report) -> Iterator[dict[str, Any]]:
    results = report.dimensions.values()
    sizes = [abs(size or 0) for each in results for size in (each.difference, each.allowance)]
    most = 1.05 * max([MIN_CHART_POINTS, *sizes])
    for name, each in report.dimensions.items():
        change = each.difference or 0
        is_over = each.allowance is not None and exceeds(-change, each.allowance)
        yield {
            "name": name,
            "result": each,
            "bar": ChangeBar(change, most, each.allowance),
            "tone": "bad" if is_over else "good" if change > 0 else "",
            "is_over": is_over,
        }
