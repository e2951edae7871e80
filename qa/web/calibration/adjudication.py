"""Settling unsure and disputed labels, and how far the reviewers agree."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from qa.accounts.models import Role
from qa.agents.models import Agent
from qa.calls.rows import load_call
from qa.gold.figures import reviewers_agreement
from qa.gold.labels import adjudicate, stale_labels, unsettled_labels
from qa.gold.models import Evidence, GoldLabel, GoldLabelQuerySet
from qa.reviews.models import Mark
from qa.web.access import Request, acts_on, current_agent, role_required
from qa.web.calibration.frame import show
from qa.web.fields import whole_number
from qa.web.paging import keyset_page
from scoring.instructions import instructions_for


def index(request: Request) -> HttpResponse:
    agent = current_agent(request)
    rubric = agent.current_rubric().rubric
    waiting = unsettled_labels(agent).open_to(request.user).select_related("call", "author")
    context = {
        "rubric": rubric,
        "page": keyset_page(waiting, "id", request.GET),
        "agreement": reviewers_agreement(agent, rubric.criteria),
    }
    return show(request, "adjudication", agent, context)


@role_required(Role.REVIEWER)
def next_label(request: Request) -> HttpResponse:
    """The oldest waiting label past `?after=`. The judge's verdict is left off the screen."""
    agent = current_agent(request)
    waiting = _waiting(request, agent)
    onward = waiting.filter(pk__gt=whole_number(request.GET, "after")).order_by("pk")
    if (label := onward.select_related("call", "author").first()) is None:
        return redirect("calibration:adjudication")
    rubric, call = agent.current_rubric().rubric, load_call(label.call)
    marks = Mark.objects.filter(audit__call=label.call, criterion=label.criterion)
    context = {
        "label": label,
        "call": call,
        "rubric": rubric,
        "facts": rubric.facts.for_call(call),
        "instructions": instructions_for(call, rubric.facts),
        "criterion": rubric.criteria[label.criterion],
        "marks": marks.select_related("audit__reviewer")
        if label.evidence == Evidence.AUDIT
        else [],
        "left": waiting.count(),
    }
    return show(request, "adjudicate", agent, context)


@acts_on(GoldLabel.objects.select_related("call__agent"), Role.REVIEWER)
def rule(request: Request, label: GoldLabel) -> HttpResponse:
    ruled = adjudicate(
        label=label,
        user=request.user,
        ruling=request.POST.get("ruling", ""),
        note=request.POST.get("note", ""),
    )
    messages.success(request, f"{label.call}: settled as {ruled.get_label_display().lower()}.")
    query = {"agent": label.call.agent.slug, "after": label.pk}
    if stale := request.GET.get("stale"):
        query["stale"] = stale
    return redirect(reverse("calibration:adjudicate", query=query))


def _waiting(request: Request, agent: Agent) -> GoldLabelQuerySet:
    """With `?stale=CRITERION`, its labels from an earlier wording instead."""
    criterion = request.GET.get("stale", "").replace("\0", "")
    labels = stale_labels(agent, criterion) if criterion else unsettled_labels(agent)
    return labels.open_to(request.user)
