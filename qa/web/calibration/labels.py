"""Gold labels: the list, one call's history, retracting, and files."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import DateField
from django.db.models.functions import TruncWeek
from django.db.models.lookups import Exact
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header

from qa.accounts.models import Role
from qa.accounts.services import record_event
from qa.agents.acceptance import required_criteria
from qa.agents.models import Agent
from qa.gold import files
from qa.gold.candidates import example_calls
from qa.gold.labels import may_retract, retract_label
from qa.gold.models import Evidence, GoldCall, GoldLabel, GoldLabelQuerySet
from qa.web.access import Request, acts_on, acts_on_agent, current_agent
from qa.web.calibration.frame import blind_calls, show
from qa.web.forms import showing_refusals
from qa.web.paging import keyset_page
from scoring.rubric import Rubric


def _choice(anything: str, choices: Any, name: str) -> forms.ChoiceField:
    widget = forms.Select({"aria-label": name, "data-autosubmit": True})
    return forms.ChoiceField(choices=[("", anything), *choices], required=False, widget=widget)


class Filters(forms.Form):
    label = _choice("Any label", GoldLabel.Label.choices, "Label")
    evidence = _choice("Any evidence", Evidence.choices, "Evidence")
    split = _choice("Any split", GoldCall.Split.choices, "Split")
    state = _choice("Standing", [("ended", "Retracted or replaced")], "State")
    capping = forms.BooleanField(
        required=False, widget=forms.CheckboxInput({"data-autosubmit": True})
    )
    week = forms.DateField(required=False, widget=forms.HiddenInput)

    def __init__(self, rubric: Rubric, data: Any) -> None:
        super().__init__(data)
        self.rubric = rubric
        titles = [(name, criterion.title) for name, criterion in rubric.criteria.items()]
        self.fields["criterion"] = _choice("Any criterion", titles, "Criterion")

    def apply(self, labels: GoldLabelQuerySet) -> GoldLabelQuerySet:
        if not self.is_valid():
            return labels.none()
        given = self.cleaned_data
        exact = {name: given[name] for name in ("criterion", "label", "evidence") if given[name]}
        labels = labels.filter(ended_at__isnull=not given["state"], **exact)
        if given["split"]:
            labels = labels.filter(call__gold__split=given["split"])
        if given["capping"]:
            labels = labels.filter(
                criterion__in=required_criteria(self.rubric),
                label__in=(GoldLabel.Label.FAIL, *GoldLabel.UNSETTLED),
            )
        if week := given["week"]:
            monday = TruncWeek("call__occurred_at", output_field=DateField())
            labels = labels.filter(Exact(monday, week))
        return labels


class ImportForm(forms.Form):
    file = forms.FileField(
        help_text="CSV or Excel with the columns call_id, criterion and label (pass or fail), and "
        "optionally turns and author. The calls must be stored already."
    )
    challenge = forms.BooleanField(
        label="These failures were found without the judge",
        required=False,
        help_text="They then join the challenge set, and count towards accepting the judge.",
    )


def index(request: Request) -> HttpResponse:
    return _list(request, current_agent(request), ImportForm())


@acts_on_agent(Role.ADMIN)
def upload(request: Request, agent: Agent) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES)
    if form.is_valid():
        source, challenge = form.cleaned_data["file"], form.cleaned_data["challenge"]
        with showing_refusals(form, "file"):
            report = files.import_labels(
                agent=agent, source=source, challenge=challenge, user=request.user
            )
            messages.success(request, f"{report}.")
            return redirect("calibration:labels")
    return _list(request, agent, form)


def export(request: Request) -> StreamingHttpResponse:
    agent = current_agent(request)
    filters = Filters(agent.current_rubric().rubric, request.GET)
    labels = _filtered(request, agent, filters)
    as_history = bool(filters.cleaned_data.get("state"))
    if not as_history and not filters.cleaned_data.get("label"):
        labels = labels.settled()
    name = f"{agent.slug}-labels"
    if hidden := len(blind_calls(request, agent)):
        name += f"-without-{hidden}-awaiting-your-audit"
    record_event(user=request.user, action="labels.exported", subject=agent.slug)
    disposition = content_disposition_header(True, f"{name}.csv")
    return StreamingHttpResponse(
        files.export_lines(labels, as_history=as_history),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition or ""},
    )


def of_call(request: Request, pk: int) -> HttpResponse:
    gold = get_object_or_404(GoldCall.objects.select_related("call", "agent"), pk=pk)
    if gold.call.is_blind_to(request.user):
        return redirect(gold.call)
    labels = gold.call.gold_labels.select_related("author", "retracted_by").order_by("-id")
    standing = [label for label in labels if label.ended_at is None]
    standing.sort(key=lambda label: (label.label == GoldLabel.Label.PASS, label.pk))
    context = {
        "gold": gold,
        "rubric": gold.agent.current_rubric().rubric,
        "standing": [(label, may_retract(label, request.user)) for label in standing],
        "ended": [label for label in labels if label.ended_at],
        "may_be_example": example_calls(gold.agent).filter(pk=pk).exists(),
    }
    return show(request, "call_labels", gold.agent, context)


@acts_on(GoldLabel, Role.REVIEWER)
def retract(request: Request, label: GoldLabel) -> HttpResponse:
    retract_label(label=label, user=request.user, reason=request.POST.get("reason", ""))
    onward = (
        " It waits for adjudication." if label.evidence == Evidence.AUDIT or label.ruling_id else ""
    )
    messages.success(request, f"The label is retracted.{onward}")
    return redirect("calibration:call_labels", label.call_id)


def _filtered(request: Request, agent: Agent, filters: Filters) -> GoldLabelQuerySet:
    return filters.apply(GoldLabel.objects.of(agent).open_to(request.user))


def _list(request: Request, agent: Agent, form: ImportForm) -> HttpResponse:
    rubric = agent.current_rubric().rubric
    filters = Filters(rubric, request.GET)
    labels = _filtered(request, agent, filters).select_related("call__gold", "author")
    context = {
        "rubric": rubric,
        "filters": filters,
        "form": form,
        # Whatever the filters, since a count under one of them would tell those calls' labels.
        "hidden": len(blind_calls(request, agent)),
        "page": keyset_page(labels, "-id", request.GET, size=50),
    }
    return show(request, "labels", agent, context)
