"""Editing a rubric: the text, then what would change, then saving."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from qa.accounts.models import Role
from qa.agents.editing import judge_change
from qa.agents.models import Agent, RubricVersion
from qa.agents.services import save_rubric
from qa.web.access import Request, current_agent, role_required
from qa.web.fields import whole_number
from qa.web.rubric.views import rubric_url
from scoring.domains import TEMPLATES
from scoring.rubric_text import RubricText
from scoring.typed_yaml import Problem, YamlError


class RubricForm(forms.Form):
    text = forms.CharField(strip=False, required=False)
    note = forms.CharField(max_length=200, required=False)
    based_on = forms.IntegerField()

    def clean_text(self) -> str:
        return str(self.cleaned_data["text"]).replace("\r\n", "\n")


@role_required(Role.ADMIN)
def edit(request: Request) -> HttpResponse:
    agent = current_agent(request)
    current = agent.current_rubric()
    context = {"agent": agent, "current": current, "shipped": TEMPLATES}
    if request.method != "POST":
        text, note = _starting_point(request, agent, current)
        context |= {"text": text, "note": note, "based_on": current.number}
        if "restore" in request.GET and not _problems(current, text):
            return _preview(request, agent, text, context)
        return render(request, "rubric/edit.html", context)

    form = RubricForm(request.POST)
    is_readable = form.is_valid()
    text = form.cleaned_data.get("text", request.POST.get("text", ""))
    context |= form.cleaned_data | {
        "text": text,
        "form": form,
        "problems": _problems(current, text),
    }
    if not is_readable or context["problems"] or "back" in request.POST:
        return render(request, "rubric/edit.html", context)
    was_overtaken = form.cleaned_data["based_on"] != current.number
    if "save" not in request.POST or was_overtaken:
        return _preview(request, agent, text, context | {"was_overtaken": was_overtaken})
    saved = save_rubric(agent=agent, user=request.user, **form.cleaned_data)
    messages.success(request, f"Saved as version {saved.number}. New calls are scored with it.")
    return redirect(rubric_url(agent))


def _problems(current: RubricVersion, text: str) -> list[Problem]:
    try:
        _ = current.source.with_text(text).rubric
    except YamlError as error:
        return error.problems
    return []


def _preview(request: Request, agent: Agent, text: str, context: dict[str, object]) -> HttpResponse:
    change = judge_change(agent, agent.current_rubric().source.with_text(text).rubric)
    return render(request, "rubric/preview.html", context | {"judge_change": change})


def _starting_point(request: Request, agent: Agent, current: RubricVersion) -> tuple[str, str]:
    """The text to edit, and a note that says where it came from."""
    if name := request.GET.get("shipped"):
        if name not in TEMPLATES:
            raise Http404
        return RubricText.extending(name).text, f"Started from {name}"
    if number := whole_number(request.GET, "restore"):
        earlier = get_object_or_404(agent.rubric_versions, number=number)
        return earlier.text, f"Restored version {earlier.number}"
    return current.text, ""
