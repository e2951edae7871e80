"""Pasting a new prompt, reading its diff and cost, and sending it to the gate."""

from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from qa.accounts.models import Role
from qa.agents.acceptance import judge_standing
from qa.agents.judges import current_judge
from qa.agents.models import Agent
from qa.releases.candidates import MAX_HYPOTHESIS
from qa.releases.changes import Change, gate_change
from qa.scenarios.models import AgentUnderTest
from qa.scenarios.under_test import baseline_of
from qa.web.access import Request, current_agent, role_required
from qa.web.fields import LONGEST_PROMPT
from scoring.errors import InputError
from scoring.scenarios.manners import VARIATIONS


def prompt_field(**options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": 18, "class": "gate-prompt", "spellcheck": "false"})
    return forms.CharField(max_length=LONGEST_PROMPT, strip=False, widget=widget, **options)


class ChangeForm(forms.Form):
    prompt = prompt_field(help_text="Paste the whole new prompt, or edit this one.")
    rules = prompt_field()
    name = forms.CharField(label="Name of this version", max_length=100)
    hypothesis = forms.CharField(
        label="What should it improve?", required=False, max_length=MAX_HYPOTHESIS
    )
    variations = forms.MultipleChoiceField(
        label="Also try other callers",
        choices=VARIATIONS,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    records_only = forms.BooleanField(
        label="Use no judge",
        required=False,
        help_text="Only each scenario’s assertions and the record checks count.",
    )

    def __init__(self, data: QueryDict | None, base: AgentUnderTest, is_new: bool) -> None:
        name = base.name if is_new else f"change-{base.agent.candidates.count() + 1}"
        super().__init__(data, initial={"prompt": base.prompt, "rules": base.rules, "name": name})
        self._base = base
        for text in ("prompt", "rules"):
            if not getattr(base, text):
                del self.fields[text]

    def change(self) -> Change:
        typed: dict[str, Any] = {"prompt": "", "rules": ""} | self.cleaned_data
        return Change(self._base, **typed)


@require_http_methods(["GET", "POST"])
@role_required(Role.REVIEWER)
def change(request: Request) -> HttpResponse:
    agent = current_agent(request)
    if not (baseline := baseline_of(agent)):
        return redirect(agent.page_url("releases:describe"))
    asked = request.GET.get("from", "")
    is_chosen = asked.isdecimal() and len(asked) < 10
    base = get_object_or_404(agent.under_test, pk=int(asked)) if is_chosen else baseline
    is_new = base != baseline and not hasattr(base, "candidate")
    form = ChangeForm(request.POST or None, base, is_new)
    context = {"agent": agent, "baseline": baseline, "base": base, "form": form}
    context["address"] = reverse("releases:change", query={"agent": agent.slug, "from": base.pk})
    if form.is_valid() and "edit" not in request.POST:
        asked_for = form.change()
        try:
            estimate = asked_for.estimate()
            if "run" in request.POST:
                return redirect(gate_change(change=asked_for, user=request.user))
        except InputError as refusal:
            form.add_error(None, str(refusal))
        else:
            context |= {"change": asked_for, "estimate": estimate}
            context["judge_obstacle"] = "" if asked_for.records_only else _judge_obstacle(agent)
            return render(request, "releases/compare.html", context)
    context["has_suite"] = agent.scenarios.gating().exists()
    return render(request, "releases/change_form.html", context)


def _judge_obstacle(agent: Agent) -> str:
    return judge_standing(current_judge(agent), agent.current_rubric().rubric).obstacle
