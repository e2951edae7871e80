from collections.abc import Iterator
from typing import Any

from django.db.models import Count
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
from qa.web.releases.divergence import Entry, parting
from qa.web.timeline import timeline
from scoring.gate.evidence import writes_only_in
from scoring.gate.report import Report
from scoring.gate.thresholds import exceeds
from scoring.gate.wording import MEASURES
from scoring.rubric import Rubric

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
    run = get_object_or_404(_DETAILED.annotate(made=Count("entries")), pk=pk)
    report = run.report if run.verdict else None
    release = run.releases.select_related("author").first()
    context: dict[str, Any] = {
        "run": run,
        "report": report,
        "rubric": run.rubric_version.rubric,
        "release": release,
        "override": Override.objects.filter(gate_run=run).select_related("author").first(),
        "evaluations": run.evaluations.all()[:10],
        "job": None if report else run.job,
    }
    if report:
        has_errors = run.entries.filter(run__status=Run.Status.ERROR).exists()
        context |= {
            "dimensions": list(_dimensions(report)),
            "scenarios": sorted(report.scenarios, key=lambda s: (not s.outcome, s.difference or 0)),
            "broken": [it.name for it in report.scenarios if run.blocks and it.outcome == "block"],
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
    run = get_object_or_404(GateRun.objects.for_lists().annotate(made=Count("entries")), pk=pk)
    if not run.is_under_way:
        return HttpResponseClientRefresh()
    context = {"run": run, "job": run.job}
    return render(request, "releases/progress.html", context)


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
    rubric, other = run.rubric_version.rubric, run.pinned if against == "pinned" else run.baseline
    sides = [
        _side(against, other, before, after, rubric),
        _side("candidate", run.candidate, after, before, rubric),
    ]
    place = parting(sides[0]["entries"], sides[1]["entries"]) if before and after else None
    if place is not None:
        sides = [each | _divided(each["entries"], place) for each in sides]
    context = {
        "run": run,
        "rubric": rubric,
        "do_part": place is not None,
        "scenario": run.plan.scenarios[name],
        "scenario_id": run.scenario_ids[name],
        "against": against,
        "pairs": pairs,
        "number": number,
        "sides": sides,
    }
    return render(request, "releases/scenario.html", context)


def _divided(entries: list[Entry], place: int) -> dict[str, list[Entry]]:
    start = max(place - 1, 0)  # What was said just before stays in sight.
    return {"alike": entries[:start], "entries": entries[start:place], "rest": entries[place:]}


def _gap(pair: dict[str, Any]) -> float:
    scores = [row["run__score"] or 0 for row in pair.values()]
    return float(max(scores) - min(scores))


def _side(
    role: str, name: object, row: Run | None, other: Run | None, rubric: Rubric
) -> dict[str, Any]:
    deductions = row.plain.scorecard.deductions if row and row.plain.scorecard else ()
    own = writes_only_in(row.plain, other.plain) if row and other else ()
    turns = {turn for each in deductions for turn in each.turns}
    tool_calls = {number for each in deductions for number in each.tool_calls}
    call = row.plain.call if row else None
    return {
        "role": role,
        "name": name,
        "row": row,
        "entries": timeline(call, rubric, turns, tool_calls) if call else [],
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
