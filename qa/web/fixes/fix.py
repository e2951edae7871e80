"""The pages of a fix."""

from typing import Any

from django.db.models import Prefetch, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from calibration.rates import Rate
from qa.agents.judges import agent_model
from qa.calls.backlog import Count
from qa.calls.models import Call
from qa.deployments.passes import passing_run
from qa.deployments.routes import automation_of
from qa.deployments.services import can_roll_back
from qa.fixes.candidates import gate_runs_of
from qa.fixes.models import Comparison, Fix
from qa.fixes.services import findings_of, has_recurred, recurrences, scenarios_of
from qa.fixes.shipments import obstacle_to_deploying
from qa.fixes.verdicts import standing_comparison
from qa.insights.totals import catch_up
from qa.releases.models import Candidate
from qa.scenarios.models import AgentUnderTest
from qa.scenarios.under_test import baseline_of, prompt_of
from qa.web.access import Request, current_agent
from qa.web.fields import whole_number
from qa.web.fixes.forms import CandidateForm, IncludeForm
from qa.web.fixes.verdict import MEASURES, verdict_context
from qa.web.paging import keyset_page


@require_safe
def tracked(request: Request) -> HttpResponse:
    agent = current_agent(request)
    catch_up(agent)
    shows_closed = request.GET.get("show") == "closed"
    standing = Comparison.objects.filter(replaced_at=None)
    fixes = (
        agent.fixes.filter(closed_at__isnull=not shows_closed)
        .select_related("owner", "deployment__rollback")
        .prefetch_related(Prefetch("comparisons", standing, "standing"))
        .annotate(has_recurred=has_recurred(request.user))
    )
    page = keyset_page(fixes, "-id", request.GET)
    context = {
        "agent": agent,
        "shows_closed": shows_closed,
        "page": page,
        "rows": [(fix, _rates(getattr(fix, "standing", []))) for fix in page.rows],
    }
    return render(request, "fixes/tracked.html", context)


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    related = (
        "agent__calendar",
        "pattern",
        "owner",
        "candidate__under_test",
        "deployment__rollback",
    )
    fix = get_object_or_404(Fix.objects.select_related(*related), pk=pk)
    catch_up(fix.agent)
    again = recurrences(fix, request.user)
    prompting = findings_of(fix, request.user).filter(call__fixes=fix)
    context = {
        "fix": fix,
        "automation": automation_of(fix.agent),
        "findings": list(prompting.select_related("call")),
        "scenarios": scenarios_of(fix, request.user),
        "gate_runs": (runs := list(gate_runs_of(fix)[:5])),
        "is_gating": any(run.is_under_way for run in runs),
        "recurred": Count.of(again),
        "page": keyset_page(again.select_related("call"), "-occurred_at", request.GET, size=5),
        "can_roll_back": fix.deployment and can_roll_back(fix.deployment),
    } | _change(fix)
    if comparison := standing_comparison(fix):
        context |= verdict_context(fix, comparison)
    if fix.is_in_hand:
        context |= {
            "cannot_draft": agent_model(fix.agent).obstacle,
            "has_pass": fix.candidate and passing_run(fix.candidate),
            "obstacle": obstacle_to_deploying(fix),
            "candidate_form": CandidateForm(fix.agent),
            "include_form": IncludeForm(fix.agent),
        }
    return render(request, "fixes/fix.html", context)


@require_safe
def counted(request: Request, pk: int) -> HttpResponse:
    """The calls behind a figure. Those that have been erased still count, but are not listed."""
    fix = get_object_or_404(Fix.objects.select_related("agent__calendar"), pk=pk)
    if (comparison := standing_comparison(fix)) is None:
        raise Http404
    first, last = (whole_number(request.GET, name) for name in ("first", "last"))
    calls = comparison.observations.filter(call__in=Call.objects.open_to(request.user))
    if first and last:
        calls = calls.filter(pk__range=(first, last))
    only = request.GET.get("only", "")
    wanted = {"failed": Q(failed=True), "any": Q(failed=True) | Q(other_failure=True)}
    calls = calls.filter(wanted.get(only, Q())).select_related("call")
    context = {
        "fix": fix,
        "measures": MEASURES,
        "only": only if only in wanted else "",
        "page": keyset_page(calls, "id", request.GET),
    }
    return render(request, "fixes/counted.html", context)


def _rates(standing: list[Comparison]) -> list[Rate]:
    results = [comparison.verification for comparison in standing]
    windows = [window for result in results for window in (result.before, result.after)]
    return [Rate.of(window.failures, window.calls) for window in windows]


def _change(fix: Fix) -> dict[str, Any]:
    """The candidate's prompt, beside the one that it was drafted from or compared with."""
    drafts = fix.drafts.select_related("baseline", "author")
    change: dict[str, Any] = {"latest_draft": drafts.first()}
    if fix.candidate:
        draft = drafts.filter(candidate=fix.candidate).first()
        old = draft.baseline if draft else _compared_with(fix, fix.candidate)
        new = fix.candidate.under_test
        change |= {"draft": draft, "old": prompt_of(old or new), "new": prompt_of(new)}
    return change


def _compared_with(fix: Fix, candidate: Candidate) -> AgentUnderTest | None:
    """What the candidate replaced, or would. Once it is the baseline, it may be run on itself."""
    runs = gate_runs_of(fix).filter(candidate=candidate).exclude(baseline=candidate.under_test)
    released = runs.filter(pk=fix.deployment.gate_run_id or 0).first() if fix.deployment else None
    run = released or runs.first()
    return run.baseline if run else baseline_of(fix.agent)
