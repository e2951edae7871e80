"""Writing and changing a scenario, in the form or as its file."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from qa.accounts.models import Role
from qa.accounts.services import require_role
from qa.calls.rows import load_call
from qa.scenarios.approval import promotion_of, source_values_in
from qa.scenarios.coverage import near_duplicates
from qa.scenarios.editing import create_scenario, edit_scenario, editing_role
from qa.scenarios.models import Scenario
from qa.scenarios.promoting import dismiss_guess, guesses, replace_leftover, start_proof
from qa.web.access import Request, current_agent, role_required
from qa.web.fields import whole_number
from qa.web.scenarios.form import ScenarioForm, one_a_line
from qa.web.scenarios.views import get_scenario, proof_context
from scoring.errors import InputError
from scoring.regression import scenario as plain
from scoring.regression.files import dump_scenario
from scoring.regression.promotion.draft import caller_lines
from scoring.regression.promotion.from_prompt import moment_of_call, stock_setting
from scoring.regression.promotion.leftovers import find_leftovers
from scoring.regression.promotion.replacing import Replacer
from scoring.rubric import Rubric
from scoring.storable import storable

LEFTOVERS_SHOWN = 40


@role_required(Role.REVIEWER)
def new(request: Request) -> HttpResponse:
    agent = current_agent(request)
    rubric = agent.current_rubric().rubric
    start = stock_setting(moment_of_call(timezone.now(), rubric), rubric) | {
        "name": "new-scenario",
        "conversation": {"lines": ["What are your opening hours?"]},
        "expect": {"writes": {"exactly": []}},
    }
    problem = ""
    with timezone.override(rubric.facts.time_zone):
        form = ScenarioForm(request.POST or None, plain.Scenario.model_validate(start), rubric)
        if request.method == "POST":
            try:
                text = dump_scenario(form.document())
                return _onward(request, create_scenario(agent=agent, text=text, user=request.user))
            except InputError as error:
                problem = str(error)
        context = {"form": form, "problem": problem, "agent": agent, "rubric": rubric}
        return render(request, "scenarios/edit.html", context)


@never_cache
def edit(request: Request, pk: int, *, as_file: bool = False) -> HttpResponse:
    scenario = get_scenario(request, pk)
    require_role(request.user, editing_role(scenario))
    rubric, problem = scenario.agent.current_rubric().rubric, ""
    version = (
        whole_number(request.POST, "version") if request.method == "POST" else scenario.version
    )
    text = storable(request.POST.get("text", scenario.text)).replace("\r\n", "\n")
    with timezone.override(rubric.facts.time_zone):
        form = None
        if not as_file:
            spare = _spare(scenario, rubric)
            form = ScenarioForm(request.POST or None, scenario.document, rubric, **spare)
        if request.method == "POST":
            try:
                if form and (document := form.document()) != scenario.document:
                    text = dump_scenario(document)
                return _save(request, scenario, text, version)
            except InputError as error:
                problem, scenario = str(error), get_scenario(request, pk)
        context = _privacy(scenario, rubric) | proof_context(scenario, rubric)
        context |= {
            "scenario": scenario,
            "similar": near_duplicates(scenario, rubric, request.user),
            "rubric": rubric,
            "form": form,
            "text": text,
            "version": version,
            "problem": problem,
        }
        return render(request, "scenarios/edit.html", context)


@transaction.atomic
def _save(request: Request, scenario: Scenario, text: str, version: int) -> HttpResponse:
    user, before = request.user, (scenario.fingerprint, scenario.awaits_approval)
    approve = "approve" in request.POST
    edit_scenario(scenario=scenario, text=text, user=user, based_on=version, approve=approve)
    if "replace" in request.POST:
        leftover = request.POST["replace"] or request.POST.get("leftover", "")
        replace_leftover(scenario=scenario, text=storable(leftover).strip(), user=user)
        return redirect(request.path)
    if "dismiss" in request.POST:
        dismiss_guess(scenario=scenario, text=request.POST["dismiss"], user=user)
        return redirect(request.path)
    if approve and before != (scenario.fingerprint, scenario.awaits_approval):
        start_proof(scenario=scenario, user=user)
    return _onward(request, scenario)


def _onward(request: Request, scenario: Scenario) -> HttpResponse:
    if "stay" not in request.POST:
        return redirect(scenario)
    messages.success(request, "Saved.")
    return redirect("scenarios:edit", scenario.pk)


def _spare(scenario: Scenario, rubric: Rubric) -> dict[str, str]:
    """The call's own words, ready for a switch to the other kind of caller."""
    if (promotion := promotion_of(scenario)) is None:
        return {}
    lines = caller_lines(Replacer(promotion.stand_ins, rubric).call(load_call(promotion.call)))
    return {"lines": one_a_line(lines), "goal": lines[0]}


def _privacy(scenario: Scenario, rubric: Rubric) -> dict[str, Any]:
    if (promotion := promotion_of(scenario)) is None:
        return {}
    leftovers = find_leftovers(scenario.document, promotion.stand_ins, rubric)
    return {
        "remaining": source_values_in(scenario, promotion, rubric),
        "guesses": guesses(promotion, rubric) if scenario.awaits_approval else [],
        "leftovers": leftovers[:LEFTOVERS_SHOWN],
        "more_leftovers": max(0, len(leftovers) - LEFTOVERS_SHOWN),
    }
