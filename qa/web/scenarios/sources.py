"""Where new scenarios come from: a call, the holes in coverage, or a proposed suite."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from qa.accounts.models import Role
from qa.reviews.models import Finding
from qa.scenarios import promotion, prompt_cases, proposed_suite
from qa.scenarios.coverage import FAILURE_DAYS, coverage_of, failures_since
from qa.scenarios.models import Scenario
from qa.web.access import Request, current_agent, get_call, role_required
from qa.web.fields import whole_number
from scoring.errors import InputError


def next_page(scenario: Scenario) -> str:
    """A fresh draft opens in the form."""
    page = "scenarios:edit" if scenario.state == Scenario.State.DRAFT else "scenarios:detail"
    return reverse(page, args=[scenario.pk])


@role_required(Role.REVIEWER)
def promote(request: Request, pk: int) -> HttpResponse:
    call = get_call(request, pk)
    if call.is_blind:
        return redirect(call)
    if request.method == "POST":
        finding = None
        if "finding" in request.POST:
            finding = get_object_or_404(
                Finding, review__call=call, pk=whole_number(request.POST, "finding")
            )
        return redirect(next_page(promotion.promote(call=call, finding=finding, user=request.user)))
    rubric = call.agent.current_rubric().rubric
    made = {scenario.criterion: scenario for scenario in call.scenarios.all()}
    findings = promotion.confirmed_findings(call, rubric)
    context = {
        "call": call,
        "rubric": rubric,
        "findings": [(finding, made.get(finding.criterion)) for finding in findings],
        "is_well_handled": promotion.is_well_handled(call),
        "protecting": made.get(""),
    }
    return render(request, "scenarios/promote.html", context)


@require_safe
def coverage(request: Request) -> HttpResponse:
    agent = current_agent(request)
    found = coverage_of(agent, agent.current_rubric().rubric, request.user)
    context = {"agent": agent, "coverage": found, "days": FAILURE_DAYS, "since": failures_since()}
    return render(request, "scenarios/coverage.html", context)


@role_required(Role.REVIEWER)
def propose(request: Request) -> HttpResponse:
    agent = current_agent(request)
    proposals = proposed_suite.proposals_for(agent, request.user)
    if request.method != "POST":
        context = {
            "agent": agent,
            "proposals": proposals,
            "prompt_obstacle": prompt_cases.prompt_obstacle(agent),
            "fewest": proposed_suite.FEWEST,
            "most_from_prompt": prompt_cases.MOST_FROM_PROMPT,
        }
        return render(request, "scenarios/propose.html", context)

    drafts, problems = [], []
    for proposal in (item for item in proposals if item.key in request.POST.getlist("chosen")):
        try:
            drafts.append(
                proposed_suite.draft_proposal(agent=agent, proposal=proposal, user=request.user)
            )
        except InputError as error:
            problems.append(f"{proposal.title}: {error}")
    for problem in problems:
        messages.warning(request, problem)
    if drafts:
        messages.success(
            request, f"Drafted {len(drafts)}. Read each one before it joins the suite."
        )
    if "from_prompt" in request.POST:
        prompt_cases.request_cases(agent=agent, user=request.user)
    elif not drafts:
        raise InputError("Nothing was drafted.")
    return redirect(agent.page_url("scenarios:list", state="draft"))
