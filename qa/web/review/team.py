"""Who reviews what: assigning calls, the rules that share them out, and everyone's progress."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from qa.accounts.models import Role, User
from qa.agents.models import Agent
from qa.calls.backlog import Count
from qa.calls.models import Call
from qa.reviews import assignments
from qa.reviews.queue import NEEDS_REVIEW
from qa.reviews.workload import PERIOD, workloads
from qa.web.access import Request, acts_on, acts_on_agent, current_agent, get_call, role_required
from qa.web.fields import whole_number
from qa.web.way_back import list_url
from qa.worklists import share_rules
from qa.worklists.models import SavedView, ShareRule
from qa.worklists.saved_views import filter_of, without_paging
from scoring.errors import InputError


class ReviewersForm(forms.Form):
    def __init__(self, reviewers: QuerySet[User], *args: Any) -> None:
        super().__init__(*args)
        self.fields["reviewers"] = forms.ModelMultipleChoiceField(
            reviewers,
            label="Share evenly among",
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": "Tick at least one reviewer."},
        )


class RuleForm(ReviewersForm):
    def __init__(self, agent: Agent, user: User, *args: Any) -> None:
        super().__init__(User.objects.reviewers_of(agent.pk), *args)
        views = SavedView.objects.listed_for(user).filter(Q(agent=agent) | Q(agent=None))
        self.fields["view"] = forms.ModelChoiceField(
            views, label="Calls", required=False, empty_label="The whole queue, with its audits"
        )
        self.order_fields(["view"])


@require_safe
@role_required(Role.REVIEWER)
def index(request: Request) -> HttpResponse:
    agent = current_agent(request)
    return _show(request, agent, RuleForm(agent, request.user))


@acts_on_agent(Role.ADMIN)
def save_rule(request: Request, agent: Agent) -> HttpResponse:
    form = RuleForm(agent, request.user, request.POST)
    if not form.is_valid():
        return _show(request, agent, form)
    share_rules.save_rule(agent=agent, user=request.user, **form.cleaned_data)
    messages.success(request, "The calls are shared out, and new ones will be within a minute.")
    return redirect(agent.page_url("review:team"))


@acts_on(ShareRule, Role.ADMIN)
def remove_rule(request: Request, rule: ShareRule) -> HttpResponse:
    share_rules.remove_rule(rule=rule, user=request.user)
    messages.success(request, "The rule is removed, and its calls are handed back.")
    return redirect(rule.agent.page_url("review:team"))


@role_required(Role.REVIEWER)
def assign_list(request: Request) -> HttpResponse:
    """The calls of the list that the query string filters."""
    query = without_paging(request.GET.urlencode()).urlencode()
    listed = filter_of(query, request.user).qs
    calls = assignments.assignable(listed.filter(NEEDS_REVIEW))
    first = calls.values_list("agent", flat=True)[: assignments.MOST_AT_ONCE]
    reviewers = User.objects.all() if (agent_ids := set(first)) else User.objects.none()
    for agent_id in agent_ids:
        reviewers &= User.objects.reviewers_of(agent_id)
    form = ReviewersForm(reviewers, request.POST if request.method == "POST" else None)
    if "hand_back" in request.POST or form.is_valid():
        chosen = [] if "hand_back" in request.POST else list(form.cleaned_data["reviewers"])
        count = Count(assignments.assign(calls=calls, reviewers=chosen, user=request.user))
        done = f"assigned to {', '.join(map(str, chosen))}" if chosen else "handed back"
        messages.success(request, f"{count.some('call is', 'calls are')} {done}.")
        return redirect(list_url(query))
    context = {"section": "calls", "form": form, "count": Count.of(calls), "back": list_url(query)}
    return render(request, "review/assign_list.html", context)


@role_required(Role.REVIEWER)
def assign_call(request: Request, pk: int) -> HttpResponse:
    call = get_call(request, pk)
    reviewers = User.objects.reviewers_of(call.agent_id)
    if request.method != "POST":
        context = {"call": call, "reviewers": reviewers, "assignee": assignments.assignee(call)}
        return render(request, "review/assign_form.html", context)
    key = whole_number(request.POST, "reviewer")
    chosen = [get_object_or_404(reviewers, pk=key)] if key else []
    calls = Call.objects.open_to(request.user).filter(pk=pk)
    if not assignments.assign(calls=calls, reviewers=chosen, user=request.user) and chosen:
        raise InputError("Only a scored call that awaits no audit can be assigned by hand.")
    context = {"call": call, "assignee": assignments.assignee(call)}
    return render(request, "review/assignee.html", context)


def _show(request: Request, agent: Agent, form: RuleForm) -> HttpResponse:
    rules = ShareRule.objects.filter(agent=agent).select_related("view")
    rows = workloads(agent, request.user)
    able = {row.reviewer for row in rows}
    context = {
        "agent": agent,
        "workloads": rows,
        "days": PERIOD.days,
        "each_holds": share_rules.EACH_HOLDS,
        "rules": [
            (rule, [one for one in rule.reviewers.all() if one in able])
            for rule in rules.prefetch_related("reviewers")
        ],
        "form": form,
    }
    return render(request, "review/team.html", context)
