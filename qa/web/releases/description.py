"""Describing an agent in the browser: from an export, from its calls, or by pasting its prompt."""

from contextlib import suppress

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from qa.accounts.models import Role
from qa.agents.models import Agent
from qa.releases.baselines import first_baseline_obstacle, set_first_baseline
from qa.releases.live_agent import seen_tools, shared_instructions
from qa.scenarios.under_test import baseline_of, define
from qa.web.access import Request, acts_on_agent, current_agent, role_required
from qa.web.fields import Json
from qa.web.forms import showing_refusals
from qa.web.releases.changes import prompt_field
from scoring.llm import PROVIDERS
from scoring.scenarios.agents.imports import MAX_EXPORT_BYTES, read_export
from scoring.scenarios.agents.imports.imported_agent import IN_TEXT
from scoring.scenarios.agents.imports.models import UnknownModelError, model_keys


class ExportForm(forms.Form):
    export = forms.FileField(
        label="A Retell, Vapi or ElevenLabs export", widget=forms.FileInput({"accept": ".json"})
    )
    partial = forms.BooleanField(label="Leave out what cannot be carried over", required=False)


class AgentForm(forms.Form):
    prompt = prompt_field()
    name = forms.CharField(label="Name of this version", max_length=100)
    kind = forms.ChoiceField(
        label="Provider",
        choices={"": "Choose one"} | {name: it.title for name, it in PROVIDERS.items()},
    )
    model = forms.CharField(max_length=200, help_text="The one that answers your calls.")
    greeting = forms.CharField(required=False, help_text="Its fixed first words, if it has any.")
    carried = forms.JSONField(widget=forms.HiddenInput, required=False)
    """The tools, variables and notes. They are checked like anything else that is typed."""

    def clean_carried(self) -> Json:
        if not isinstance(carried := self.cleaned_data["carried"] or {}, dict):
            raise forms.ValidationError("Read the export again.")
        return carried

    @property
    def shown(self) -> Json:
        if not self.is_bound:
            return dict(self.initial["carried"])
        return dict(self.cleaned_data.get("carried", {}))

    @classmethod
    def of(cls, keys: Json) -> "AgentForm":
        typed = {name: keys.pop(name) for name in cls.base_fields if name in keys}
        return cls(initial=typed | {"carried": keys})


@require_http_methods(["GET", "POST"])
@role_required(Role.REVIEWER)
def describe(request: Request) -> HttpResponse:
    agent = current_agent(request)
    if request.method == "GET":
        return _page(request, agent, AgentForm.of(_known_of(agent)), ExportForm())
    form = AgentForm(request.POST)
    if form.is_valid():
        typed = dict(form.cleaned_data)
        prompt, keys = typed.pop("prompt").replace("\r\n", "\n"), typed.pop("carried") | typed
        with showing_refusals(form):
            if "baseline" in request.POST:
                made = set_first_baseline(agent=agent, keys=keys, prompt=prompt, user=request.user)
                messages.success(request, f"{made.under_test} is the baseline.")
                return redirect(agent.page_url("releases:list"))
            version = define(agent=agent, keys=keys, prompt=prompt, user=request.user)
            query = {"agent": agent.slug, "from": version.pk}
            return redirect(reverse("releases:change", query=query))
    return _page(request, agent, form, ExportForm())


@acts_on_agent(Role.REVIEWER)
def read(request: Request, agent: Agent) -> HttpResponse:
    """The file is only read into the form. It may hold secrets, so it is never stored."""
    upload = ExportForm(request.POST, request.FILES)
    keys = None
    if upload.is_valid():
        with showing_refusals(upload, "export"):
            keys = _exported(upload.cleaned_data)
    form = AgentForm.of(keys or _known_of(agent))
    return _page(request, agent, form, upload, is_read=bool(keys))


def _exported(upload: Json) -> Json:
    found = read_export(upload["export"].read(MAX_EXPORT_BYTES + 1))
    keys = found.carried(partial=upload["partial"]) | {"prompt": found.prompt}
    with suppress(UnknownModelError):  # Then the user names one.
        model = model_keys(found.model, found.seller)
        keys |= {name: model[name] for name in ("kind", "model")}
        if address := model.get("base_url"):
            keys["description"] += f"\nIts model is at {address}. Save that under Connections."
    return keys


def _known_of(agent: Agent) -> Json:
    if (baseline := baseline_of(agent)) and baseline.definition:
        return {**baseline.definition, "name": baseline.name, "prompt": baseline.prompt}
    rubric = agent.current_rubric().rubric
    prompt = shared_instructions(agent) or rubric.facts.instructions
    keys: Json = {"name": "live", "prompt": prompt, "description": IN_TEXT}
    return keys | ({"tools": tools} if (tools := seen_tools(agent, rubric)) else {})


def _page(
    request: Request, agent: Agent, form: AgentForm, upload: ExportForm, *, is_read: bool = False
) -> HttpResponse:
    context = {
        "agent": agent,
        "baseline": baseline_of(agent),
        "form": form,
        "upload": upload,
        "is_read": is_read,
        "may_be_baseline": not first_baseline_obstacle(agent),
    }
    return render(request, "releases/describe.html", context)
