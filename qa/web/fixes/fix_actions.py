"""What people do to a fix."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from qa.accounts.models import Role
from qa.deployments.passes import baseline_to_edit
from qa.fixes import candidates, deployment_records, drafts, services, shipments, verdicts
from qa.fixes.models import Fix
from qa.insights.models import Pattern
from qa.insights.patterns import occurrences
from qa.scenarios.under_test import prompt_of
from qa.web.access import Request, acts_on, role_required
from qa.web.fixes.forms import CandidateForm, FixForm, IncludeForm, PromptForm
from qa.web.forms import showing_refusals
from scoring.errors import InputError


@role_required(Role.REVIEWER)
def start(request: Request, pk: int) -> HttpResponse:
    pattern = get_object_or_404(Pattern, pk=pk)
    if not occurrences(request.user).filter(pattern=pattern).exists():
        raise Http404
    initial = {"title": services.default_title(pattern), "owner": request.user}
    return _form_page(
        request,
        FixForm(pattern.agent, request.POST or None, initial=initial),
        lambda **typed: services.open_fix(pattern=pattern, user=request.user, **typed),
        heading="Start a fix",
        back=pattern.get_absolute_url(),
    )


@role_required(Role.REVIEWER)
def edit(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix.objects.select_related("agent"), pk=pk)
    initial = {name: getattr(fix, name) for name in ("title", "hypothesis", "owner")}
    return _form_page(
        request,
        FixForm(fix.agent, request.POST or None, initial=initial),
        lambda **typed: services.edit_fix(fix=fix, user=request.user, **typed),
        heading="Edit the fix",
        back=fix.get_absolute_url(),
    )


@role_required(Role.REVIEWER)
def edit_prompt(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    try:
        baseline = baseline_to_edit(fix.agent)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(fix)
    text = prompt_of(fix.candidate.under_test if fix.candidate else baseline)
    return _form_page(
        request,
        PromptForm(request.POST or None, initial={"prompt": text}),
        lambda prompt: drafts.save_edit(fix=fix, prompt=prompt, user=request.user).fix,
        heading="Edit the prompt",
        intro="Saving makes a candidate. Nothing reaches callers until it has passed the gate.",
        back=fix.get_absolute_url(),
    )


@acts_on(Fix)
def draft(request: Request, fix: Fix) -> None:
    drafts.request_draft(fix=fix, user=request.user)


@acts_on(Fix, Role.REVIEWER)
def choose(request: Request, fix: Fix) -> None:
    candidate = _chosen(CandidateForm(fix.agent, request.POST), "candidate")
    services.choose_candidate(fix=fix, candidate=candidate, user=request.user)


@acts_on(Fix)
def gate(request: Request, fix: Fix) -> None:
    candidates.send_to_gate(fix=fix, user=request.user, records_only="records_only" in request.POST)


@acts_on(Fix)
def deploy(request: Request, fix: Fix) -> None:
    shipments.deploy(fix=fix, user=request.user)


@acts_on(Fix, Role.ADMIN)
def include(request: Request, fix: Fix) -> None:
    deployment = _chosen(IncludeForm(fix.agent, request.POST), "deployment")
    deployment_records.include(deployment=deployment, fixes=[fix], user=request.user)
    verdicts.verify_fix(fix)


@acts_on(Fix)
def count_again(request: Request, fix: Fix) -> None:
    verdicts.count_again(fix=fix, user=request.user)


@acts_on(Fix)
def close(request: Request, fix: Fix) -> None:
    services.close_fix(fix=fix, user=request.user)


@acts_on(Fix)
def resume(request: Request, fix: Fix) -> None:
    services.reopen_fix(fix=fix, user=request.user)
    verdicts.verify_fix(fix)


def _chosen(form: forms.Form, name: str) -> Any:
    if not form.is_valid():
        raise InputError(f"Choose a {name} from the list.")
    return form.cleaned_data[name]


def _form_page(
    request: Request, form: forms.Form, save: Callable[..., Fix | None], *, back: str, **words: str
) -> HttpResponse:
    if form.is_valid():
        with showing_refusals(form):
            return redirect(save(**form.cleaned_data) or back)
    return render(request, "fixes/form.html", {"form": form, "back": back, **words})
