"""What people do to a scenario. A refusal returns to the page as a message."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from qa.scenarios import lifecycle
from qa.scenarios.models import Scenario, Trial
from qa.scenarios.trials import request_trial
from qa.web.access import Request, acts_on
from qa.web.fields import whole_number
from qa.web.scenarios.views import get_scenario


@acts_on(get_scenario)
def run(request: Request, scenario: Scenario) -> None:
    request_trial(
        scenario=scenario,
        under_test=get_object_or_404(
            scenario.agent.under_test, pk=whole_number(request.POST, "under_test")
        ),
        purpose=Trial.Purpose.STABILITY if "stability" in request.POST else Trial.Purpose.RUN,
        user=request.user,
    )


@acts_on(get_scenario)
def protect(request: Request, scenario: Scenario) -> None:
    lifecycle.protect_unchecked(scenario=scenario, user=request.user)


@acts_on(get_scenario)
def quarantine(request: Request, scenario: Scenario) -> None:
    reason, days = request.POST.get("reason", ""), whole_number(request.POST, "days")
    lifecycle.quarantine(scenario=scenario, reason=reason, days=days, user=request.user)


@acts_on(get_scenario)
def end_quarantine(request: Request, scenario: Scenario) -> None:
    lifecycle.end_quarantine(scenario=scenario, user=request.user)


@acts_on(get_scenario)
def retire(request: Request, scenario: Scenario) -> None:
    lifecycle.retire(scenario=scenario, reason=request.POST.get("reason", ""), user=request.user)


@acts_on(get_scenario)
def restore(request: Request, scenario: Scenario) -> None:
    lifecycle.restore(scenario=scenario, user=request.user)


@acts_on(get_scenario)
def delete(request: Request, scenario: Scenario) -> HttpResponse:
    lifecycle.delete_draft(scenario=scenario, user=request.user)
    messages.success(request, f"Deleted the draft {scenario}.")
    return redirect("scenarios:list")
