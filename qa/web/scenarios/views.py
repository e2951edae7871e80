"""Reading the suite: the list, one scenario, its history and its runs."""

from collections import Counter
from itertools import zip_longest
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from qa.accounts.services import record_event
from qa.scenarios.approval import promotion_of, proof_obstacle, replay_source, tests_handling
from qa.scenarios.coverage import near_duplicates
from qa.scenarios.edits import editing_role
from qa.scenarios.lifecycle import MAX_QUARANTINE_DAYS, stability
from qa.scenarios.models import Run, Scenario
from qa.scenarios.prompt_cases import latest_request
from qa.scenarios.proof import fields_in_doubt, proof_of
from qa.scenarios.results import results_of, with_latest_run
from qa.scenarios.under_test import baseline_of
from qa.web.access import Request, current_agent
from qa.web.scenarios.wording import expectations, faults
from qa.web.scenarios.world import shown_world
from scoring.errors import InputError
from scoring.rubric import Rubric
from scoring.storable import storable

SCENARIOS_A_PAGE = 50
VERSIONS_SHOWN = 30
RUNS_SHOWN = 50
STATE_NOTES = {
    "protected": "gate every release",
    "open": "reproduce a failure",
    "quarantined": "run, but do not gate",
    "draft": "not in the suite yet",
    "retired": "kept as history",
}


def get_scenario(request: Request, pk: int) -> Scenario:
    scenarios = Scenario.objects.open_to(request.user).select_related(
        "agent", "source_call", "source_finding"
    )
    return get_object_or_404(scenarios, pk=pk)


@require_safe
def scenario_list(request: Request) -> HttpResponse:
    agent = current_agent(request)
    scenarios = agent.scenarios.open_to(request.user)
    counts = Counter(scenarios.values_list("state", flat=True))
    state, text = (storable(request.GET.get(key, "")).strip() for key in ("state", "q"))
    shown = scenarios.filter(state=state) if state else scenarios.exclude(state="retired")
    if text:
        labelled = Q(intent=text) | Q(tags__contains=[text])
        shown = shown.filter(labelled | Q(name__icontains=text) | Q(description__icontains=text))
    baseline = baseline_of(agent)
    rows = with_latest_run(shown.defer("text"), baseline)
    rows = rows.alias(is_settled=Q(state=Scenario.State.PROTECTED)).order_by("is_settled", "name")
    context = {
        "agent": agent,
        "baseline": baseline,
        "states": [(name, counts[name], note) for name, note in STATE_NOTES.items()],
        "is_empty": not counts,
        "state": state,
        "q": text,
        "page": Paginator(rows, SCENARIOS_A_PAGE).get_page(request.GET.get("page")),
        "from_prompt": state == Scenario.State.DRAFT and latest_request(agent),
    }
    return render(request, "scenarios/list.html", context)


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    scenario = get_scenario(request, pk)
    rubric = scenario.agent.current_rubric().rubric
    baseline = baseline_of(scenario.agent)
    context = _results(scenario) | proof_context(scenario, rubric)
    context |= {
        "similar": near_duplicates(scenario, rubric, request.user),
        "document": scenario.document,
        "rubric": rubric,
        "expectations": expectations(scenario.document, rubric),
        "world": scenario.document.world and shown_world(scenario.document.world, rubric),
        "faults": faults(scenario.document),
        "baseline": baseline,
        "stability": baseline and stability(scenario, baseline),
        "last_change": scenario.changes.select_related("user").first(),
        "may_edit": request.user.has_role(editing_role(scenario)),
        "max_days": MAX_QUARANTINE_DAYS,
    }
    return render(request, "scenarios/detail.html", context)


@require_safe
def results(request: Request, pk: int) -> HttpResponse:
    """Polled while the worker runs. Its last result may have changed the scenario's state."""
    context = _results(get_scenario(request, pk))
    if request.htmx and not context["is_running"]:
        return HttpResponseClientRefresh()
    return render(request, "scenarios/results.html", context)


@require_safe
def history(request: Request, pk: int) -> HttpResponse:
    scenario = get_scenario(request, pk)
    versions = list(scenario.versions.select_related("author", "approved_by")[: VERSIONS_SHOWN + 1])
    runs = scenario.runs.select_related("under_test").defer("result", "under_test__prompt")
    context = {
        "scenario": scenario,
        "versions": list(zip_longest(versions, versions[1:]))[:VERSIONS_SHOWN],
        "changes": scenario.changes.select_related("user"),
        "runs": runs[:RUNS_SHOWN],
        "varied": scenario.varied_fingerprints,
    }
    return render(request, "scenarios/history.html", context)


@require_safe
def download(request: Request, pk: int) -> HttpResponse:
    scenario = get_scenario(request, pk)
    if not Scenario.objects.shareable().filter(pk=pk).exists():
        raise PermissionDenied("A scenario made from a call stays here until its text is approved.")
    record_event(user=request.user, action="scenario.exported", subject=scenario.name)
    disposition = content_disposition_header(True, f"{scenario.name}.yaml")
    return HttpResponse(
        scenario.text,
        content_type="application/yaml; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


@require_safe
def run_detail(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("under_test"), pk=pk)
    scenario, failures = get_scenario(request, run.scenario_id), run.plain.failures
    context = {
        "run": run,
        "played": run.plain,
        "scenario": scenario,
        "rubric": scenario.agent.current_rubric().rubric,
        "turns": {turn for failure in failures for turn in failure.turns},
        "tool_calls": {number for failure in failures for number in failure.tool_calls},
    }
    return render(request, "scenarios/run.html", context)


@require_safe
def proof(request: Request, pk: int) -> HttpResponse:
    scenario = get_scenario(request, pk)
    context = proof_context(scenario, scenario.agent.current_rubric().rubric)
    return render(request, "scenarios/proof.html", context)


def proof_context(scenario: Scenario, rubric: Rubric) -> dict[str, Any]:
    context = {"scenario": scenario, "doubts": fields_in_doubt(scenario)}
    if (promotion := promotion_of(scenario)) is None:
        return context
    context |= {
        "promotion": promotion,
        "proof": proof_of(scenario),
        "tests_handling": tests_handling(scenario),
    }
    try:
        replayed = replay_source(scenario, promotion, rubric)
    except InputError as error:
        return context | {"obstacle": str(error)}
    return context | {
        "replay_failures": [result for result in replayed if result.failed],
        "obstacle": proof_obstacle(scenario, replayed),
    }


def _results(scenario: Scenario) -> dict[str, Any]:
    found = results_of(scenario)
    is_running = any(result.trial and result.trial.is_waiting for result in found)
    return {"scenario": scenario, "results": found, "is_running": is_running}
