"""What people do to a fix."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from qa.accounts.models import Role
from qa.deployments.passes import baseline_to_edit, prompt_of
from qa.fixes import candidates, deployment_records, drafts, services, shipments, verdicts
from qa.fixes.models import Fix
from qa.insights.models import Pattern
from qa.insights.patterns import occurrences
from qa.web.access import Request, role_required
from qa.web.fixes.forms import CandidateForm, FixForm, IncludeForm, PromptForm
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


@require_POST
def draft(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    drafts.request_draft(fix=fix, user=request.user)
    return redirect(fix)


@require_POST
@role_required(Role.REVIEWER)
def choose(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    candidate = _chosen(CandidateForm(fix.agent, request.POST), "candidate")
    services.choose_candidate(fix=fix, candidate=candidate, user=request.user)
    return redirect(fix)


@require_POST
def gate(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    candidates.send_to_gate(fix=fix, user=request.user, records_only="records_only" in request.POST)
    return redirect(fix)


@require_POST
def deploy(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    shipments.deploy(fix=fix, user=request.user)
    return redirect(fix)


@require_POST
@role_required(Role.ADMIN)
def include(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    deployment = _chosen(IncludeForm(fix.agent, request.POST), "deployment")
    deployment_records.include(deployment=deployment, fixes=[fix], user=request.user)
    verdicts.verify_fix(fix)
    return redirect(fix)


@require_POST
def count_again(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    verdicts.count_again(fix=fix, user=request.user)
    return redirect(fix)


@require_POST
def close(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    services.close_fix(fix=fix, user=request.user)
    return redirect(fix)


@require_POST
def resume(request: Request, pk: int) -> HttpResponse:
    fix = get_object_or_404(Fix, pk=pk)
    services.reopen_fix(fix=fix, user=request.user)
    verdicts.verify_fix(fix)
    return redirect(fix)


def _chosen(form: forms.Form, name: str) -> Any:
    if not form.is_valid():
        raise InputError(f"Choose a {name} from the list.")
    return form.cleaned_data[name]


def _form_page(
    request: Request, form: forms.Form, save: Callable[..., Fix | None], *, back: str, **words: str
) -> HttpResponse:
    if form.is_valid():
        try:
            return redirect(save(**form.cleaned_data) or back)
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "fixes/form.html", {"form": form, "back": back, **words})
