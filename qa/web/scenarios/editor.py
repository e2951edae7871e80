"""Writing and changing a scenario, in the form or as its file."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from qa.accounts.models import Role
from qa.accounts.services import require_role
from qa.calls.rows import load_call
from qa.scenarios.approval import promotion_of, replacer_for, source_values_in
from qa.scenarios.coverage import near_duplicates
from qa.scenarios.edits import create_scenario, edit_scenario, editing_role
from qa.scenarios.models import Scenario
from qa.scenarios.promotion import dismiss_guess, guesses, replace_leftover
from qa.scenarios.proof import start_proof
from qa.scenarios.tool_samples import tool_samples
from qa.web.access import Request, current_agent, role_required
from qa.web.fields import whole_number
from qa.web.scenarios.form import ScenarioForm, one_a_line
from qa.web.scenarios.views import get_scenario, proof_context
from scoring.drafting.prompt_cases import moment_of_call, stock_setting
from scoring.drafting.scenario.draft import caller_lines
from scoring.drafting.scenario.leftovers import find_leftovers
from scoring.errors import InputError
from scoring.rubric import Rubric
from scoring.scenarios import scenario as plain
from scoring.scenarios.files import dump_scenario, edit_text, parse_scenario
from scoring.storable import storable

LEFTOVERS_SHOWN = 40


@role_required(Role.REVIEWER)
def new(request: Request) -> HttpResponse:
    agent = current_agent(request)
    rubric = agent.current_rubric().rubric
    start = stock_setting(moment_of_call(timezone.now(), rubric), rubric, tool_samples(agent)) | {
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
    """The page carries the text being edited, so that no other save can change it underfoot."""
    scenario = get_scenario(request, pk)
    require_role(request.user, editing_role(scenario))
    rubric = scenario.agent.current_rubric().rubric
    text = storable(request.POST.get("text", scenario.text)).replace("\r\n", "\n")
    version = whole_number(request.POST, "version") if request.POST else scenario.version
    context: dict[str, Any] = {"text": text, "version": version, "form": None}

    def form_of(text: str, data: QueryDict | None = None) -> ScenarioForm:
        return ScenarioForm(data, parse_scenario(text), rubric, **_spare(scenario, rubric))

    with timezone.override(rubric.facts.time_zone):
        try:
            if not as_file:
                context["form"] = form = form_of(text, request.POST or None)
                text = edit_text(text, form.document()) if request.POST else text
            if "switch" in request.POST:
                context |= {"form": form_of(text) if as_file else None, "text": text}
            elif request.POST and version != scenario.version:
                latest = scenario.versions.select_related("author").get(number=scenario.version)
                context |= {"overtaken_by": latest, "version": latest.number, "mine": text}
            elif request.POST:
                return _save(request, scenario, text, version)
        except InputError as error:
            context["problem"], scenario = str(error), get_scenario(request, pk)
        leftover = request.POST.get("leftover", "")
        context |= _privacy(scenario, rubric) | proof_context(scenario, rubric)
        context |= {
            "similar": near_duplicates(scenario, rubric, request.user),
            "rubric": rubric,
            "leftover_typed": leftover,
            "is_unsaved": bool(request.POST)
            and (text != scenario.text or leftover or "problem" in context),
        }
        return render(request, "scenarios/edit.html", context)


@transaction.atomic
def _save(request: Request, scenario: Scenario, text: str, version: int) -> HttpResponse:
    user, before = request.user, (scenario.fingerprint, scenario.awaits_approval)
    approve = "approve" in request.POST
    edit_scenario(scenario=scenario, text=text, user=user, based_on=version, approve=approve)
    # A detail that was typed is replaced, whichever button was pressed.
    details = (storable(request.POST.get(name, "")).strip() for name in ("replace", "leftover"))
    for detail in dict.fromkeys(filter(None, details)):
        replace_leftover(scenario=scenario, text=detail, user=user)
    if "dismiss" in request.POST:
        dismiss_guess(scenario=scenario, text=request.POST["dismiss"], user=user)
    if scenario.is_from_a_call and before != (scenario.fingerprint, scenario.awaits_approval):
        start_proof(scenario=scenario, user=user)
    if "replace" in request.POST or "dismiss" in request.POST:
        return redirect(request.path)
    return _onward(request, scenario)


def _onward(request: Request, scenario: Scenario) -> HttpResponse:
    if "stay" not in request.POST:
        return redirect(scenario)
    messages.success(request, "Saved.")
    is_file = request.path == reverse("scenarios:edit_file", args=[scenario.pk])
    return redirect("scenarios:edit_file" if is_file else "scenarios:edit", scenario.pk)


def _spare(scenario: Scenario, rubric: Rubric) -> dict[str, str]:
    """The call's own words, ready for a switch to the other kind of caller."""
    if (promotion := promotion_of(scenario)) is None:
        return {}
    lines = caller_lines(replacer_for(promotion, rubric).call(load_call(promotion.call)))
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
