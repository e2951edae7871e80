"""Planting faults, and confirming each with one key."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from qa.accounts.models import Role
from qa.agents.acceptance import required_criteria
from qa.agents.judges import current_judge
from qa.agents.models import Agent
from qa.calls.rows import load_call
from qa.gold import planted_faults
from qa.gold.figure_cache import recall
from qa.gold.models import PlantedCase
from qa.web.access import Request, acts_on, acts_on_agent, current_agent, role_required
from qa.web.calibration.changes import changes
from qa.web.calibration.frame import show
from qa.web.fields import LinesField, whole_number
from qa.web.forms import showing_refusals
from scoring.call import Call
from scoring.errors import InputError
from scoring.figures import counted
from scoring.instructions import instructions_for
from scoring.judges.citations import QUOTED_SPEAKER
from scoring.rubric import Rubric

State = PlantedCase.State


class LinesForm(forms.Form):
    criterion = forms.ChoiceField()
    speaker = forms.ChoiceField(label="Said by", choices={"agent": "Agent", "caller": "Caller"})
    faults = LinesField(
        "Lines that fail it", 4, required=True, help_text="One a line, each worded differently."
    )
    look_alikes = LinesField("Lines that come close, and pass", 4)

    def __init__(self, request: Request, rubric: Rubric) -> None:
        criterion = request.GET.get("criterion", "")
        own = rubric.criteria.get(criterion)
        speaker = (own and own.speaker) or QUOTED_SPEAKER.get(criterion)
        data = request.POST if request.method == "POST" else None
        super().__init__(data, initial={"criterion": criterion, "speaker": speaker})
        titles = {name: rubric.title_of(name) for name in required_criteria(rubric)}
        self.fields["criterion"] = forms.ChoiceField(choices=titles)


def index(request: Request) -> HttpResponse:
    agent = current_agent(request)
    rubric = agent.current_rubric().rubric
    form = LinesForm(request, rubric)
    if form.is_valid():
        with showing_refusals(form):
            made = planted_faults.plant_lines(agent=agent, user=request.user, **form.cleaned_data)
            lines = len({*form.cleaned_data["faults"], *form.cleaned_data["look_alikes"]})
            messages.success(request, f"Found a call for {made} of {counted(lines, 'line')}.")
            return redirect("calibration:planted")
    calibration = recall(current_judge(agent))
    rows: dict[str, dict[str, Any]] = {
        each.name: {"measured": each} for each in calibration.required
    }
    for criterion, key, count in planted_faults.case_counts(agent):
        row = rows.setdefault(criterion, {})
        row |= {key: row.get(key, 0) + count, "made": row.get("made", 0) + count}
    context = {
        "rubric": rubric,
        "rows": rows,
        "form": form,
        "calibration": calibration,
        "plantable": planted_faults.plantable_criteria(rubric),
        "waiting": sum(row.get(State.WAITING, 0) for row in rows.values()),
        "sources": planted_faults.clean_calls(agent).count(),
    }
    return show(request, "planted", agent, context)


@acts_on_agent(Role.REVIEWER)
def plant(request: Request, agent: Agent) -> HttpResponse:
    criteria = request.POST.getlist("criteria")
    made = planted_faults.plant_cases(agent=agent, criteria=criteria, user=request.user)
    messages.success(request, f"Made {counted(made.total(), 'case')} to confirm.")
    rubric = agent.current_rubric().rubric
    if lacking := ", ".join(f"“{rubric.title_of(name)}”" for name in criteria if not made[name]):
        messages.warning(
            request,
            f"No unused clean call has a place for {lacking}. Review more calls, give the "
            "rubric its prices and rules, or plant your own lines.",
        )
    return redirect("calibration:planted")


@role_required(Role.REVIEWER)
def next_case(request: Request) -> HttpResponse:
    """The first waiting case past `?after=`, of one criterion if `?criterion=` names it."""
    agent = current_agent(request)
    rubric = agent.current_rubric().rubric
    waiting = agent.planted_cases.filter(state=State.WAITING)
    if criterion := request.GET.get("criterion", "").replace("\0", ""):
        waiting = waiting.filter(criterion=criterion)
    decided = agent.planted_cases.filter(decided_by=request.user).order_by("-decided_at", "-id")
    case = (
        waiting.filter(pk__gt=whole_number(request.GET, "after")).select_related("source").first()
    )
    context = {"rubric": rubric, "left": waiting.count(), "last": decided.defer("copy").first()}
    if case:
        copy = Call.model_validate(case.copy)
        context |= {
            "case": case,
            "call": copy,
            "facts": rubric.facts.for_call(copy),
            "instructions": instructions_for(copy, rubric.facts),
            "criterion": rubric.criteria.get(case.criterion),
            "changes": changes(load_call(case.source), copy),
        }
    return show(request, "planted_case", agent, context)


@acts_on(PlantedCase.objects.select_related("agent"), Role.REVIEWER)
def decide(request: Request, case: PlantedCase) -> HttpResponse:
    query = {"agent": case.agent.slug, "after": case.pk}
    match request.POST.get("decision"):
        case "confirm":
            planted_faults.confirm_cases(agent=case.agent, cases=[case], user=request.user)
        case "discard":
            planted_faults.discard_case(case=case, user=request.user)
        case "undo":
            planted_faults.reopen_case(case=case, user=request.user)
            query["after"] = case.pk - 1
        case _:
            raise InputError("Confirm or discard the case.")
    if request.GET.get("criterion"):
        query["criterion"] = case.criterion
    return redirect(reverse("calibration:planted_case", query=query))
