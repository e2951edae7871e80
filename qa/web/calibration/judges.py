"""Judge versions: adding a candidate, running it, comparing it and making it current."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, F, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from qa.accounts.models import Role
from qa.agents.acceptance import required_criteria
from qa.agents.judges import current_judge, usable_rubric
from qa.agents.models import Agent, JudgeVersion
from qa.calls.models import Call
from qa.gold import candidates, comparison, runs, shadows
from qa.gold.figure_cache import recall
from qa.gold.figures import versions_seen
from qa.gold.models import JudgeRun
from qa.web.access import Request, acts_on, current_agent
from qa.web.calibration.frame import JUDGES, get_judge, show
from qa.web.calibration.side_by_side import side_by_side
from qa.web.fields import whole_number
from qa.web.forms import showing_refusals
from scoring.errors import InputError
from scoring.judges import judge_kinds
from scoring.llm import FIRST_PROVIDER

EXAMPLES_OFFERED = 60
RUNS_SHOWN = 10


class ExampleField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Any) -> str:
        failed = ", ".join(sorted(set(obj.failed))).replace("_", " ")
        return f"{obj} ({failed or 'passes'})"


class CandidateForm(forms.Form):
    kind = forms.ChoiceField(label="Judge", choices=judge_kinds)
    model = forms.CharField(
        max_length=100, required=False, help_text="If blank: the provider's default."
    )
    examples = ExampleField(
        Call.objects.none(),
        label="Few-shot examples",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Gold calls of the examples split, shown to a model with their labels. A version "
        "with examples is never tested on that split.",
    )

    def __init__(self, request: Request, agent: Agent, judge: JudgeVersion) -> None:
        calls = candidates.example_calls(agent).open_to(request.user)
        wanted = Q(external_id__in=candidates.example_ids(judge.examples))
        wanted |= Q(pk=whole_number(request.GET, "example"))
        ticked = list(calls.filter(wanted).values_list("pk", flat=True))
        kind = judge.kind if judge.is_paid else FIRST_PROVIDER
        initial = {"kind": kind, "model": judge.model, "examples": ticked}
        super().__init__(request.POST or None, initial=initial)
        if not self.is_bound:
            offered = calls.order_by(F("failed__len").desc(), "-pk")[:EXAMPLES_OFFERED]
            calls = calls.filter(pk__in=(pks := [*ticked, *offered.values_list("pk", flat=True)]))
            if not pks:
                self.fields[
                    "examples"
                ].help_text = "None yet. Some gold calls will be offered here."
        self.fields["examples"].queryset = calls  # type: ignore[attr-defined]


def index(request: Request) -> HttpResponse:
    agent = current_agent(request)
    current = current_judge(agent)
    form = CandidateForm(request, agent, current)
    if form.is_valid():
        with showing_refusals(form):
            judge = candidates.add_candidate(agent=agent, user=request.user, **form.cleaned_data)
            return redirect("calibration:judge", judge.pk)
    context = {
        "current": current,
        "judges": agent.judge_versions.annotate(Count("runs")).order_by("-created_at"),
        "form": form,
        "versions_seen": versions_seen(agent),
    }
    return show(request, "judges", agent, context)


def detail(request: Request, pk: int) -> HttpResponse:
    judge = get_judge(pk)
    current, calibration = current_judge(judge.agent), recall(judge)
    try:
        usable_rubric(judge)
    except InputError as error:
        obstacle = str(error)
    else:
        obstacle = ""
    context = {
        "judge": judge,
        "current": current,
        "calibration": calibration,
        "obstacle": obstacle,
        "estimate": runs.estimate_run(judge),
        "examples": candidates.example_ids(judge.examples),
        "lessons": judge.lessons,
        "shadow": shadows.latest_shadow(judge, request.user),
        "improvement": judge.improvements.first(),
        **side_by_side(request, calibration, current),
        "steadiness": comparison.self_agreement(judge, required_criteria(calibration.rubric)),
        **_runs(judge),
    }
    return show(request, "judge", judge.agent, context)


def progress(request: Request, pk: int) -> HttpResponse:
    """Polled while a run is under way. Its end changes every figure on the page."""
    judge = get_judge(pk)
    context = _runs(judge)
    if not context["is_running"]:
        return HttpResponseClientRefresh()
    return render(request, "calibration/runs.html", {"judge": judge} | context)


@acts_on(JUDGES, Role.ADMIN)
def run(request: Request, judge: JudgeVersion) -> HttpResponse:
    runs.start_run(judge=judge, user=request.user)
    return redirect("calibration:judge", judge.pk)


@acts_on(JudgeRun, Role.ADMIN)
def stop(request: Request, stopped: JudgeRun) -> HttpResponse:
    runs.stop_run(run=stopped, user=request.user)
    return redirect("calibration:judge", stopped.judge_id)


@acts_on(JUDGES, Role.ADMIN)
def make_current(request: Request, judge: JudgeVersion) -> HttpResponse:
    candidates.make_current(judge=judge, user=request.user)
    caveat = "" if judge.is_accepted else " Its scores are provisional until it is accepted."
    messages.success(request, f"{judge} scores new calls from now on.{caveat}")
    return redirect("calibration:judge", judge.pk)


def _runs(judge: JudgeVersion) -> dict[str, object]:
    counted = (
        judge.runs.filter(is_shadow=False)
        .select_related("author")
        .annotate(
            calls=Count("results"),
            done=Count("results", filter=~Q(results__status=Call.Status.PENDING)),
        )
    )
    latest = list(counted.order_by("-id")[:RUNS_SHOWN])
    return {"runs": latest, "is_running": any(run.state == run.State.RUNNING for run in latest)}
