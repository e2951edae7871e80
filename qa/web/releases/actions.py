from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from qa.releases import baselines
from qa.releases.models import GateRun
from qa.releases.runner import cancel_gate_run, queue_gate_run
from qa.web.access import Request
from scoring.storable import storable


class OverrideForm(forms.Form):
    reason = forms.CharField(
        label="What is given up, and what is gained for it?",
        widget=forms.Textarea({"rows": 3}),
        help_text="It is kept with the release and in the audit log. Leave out callers’ details.",
    )


@require_POST
def resume(request: Request, pk: int) -> HttpResponse:
    gate_run = get_object_or_404(GateRun, pk=pk)
    queue_gate_run(gate_run=gate_run, user=request.user)
    return redirect(gate_run)


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    gate_run = get_object_or_404(GateRun, pk=pk)
    cancel_gate_run(gate_run=gate_run, user=request.user)
    return redirect(gate_run)


@require_POST
def promote(request: Request, pk: int) -> HttpResponse:
    gate_run = get_object_or_404(GateRun, pk=pk)
    release = baselines.release_candidate(gate_run=gate_run, user=request.user)
    messages.success(request, f"{release.under_test} is the baseline: release {release.number}.")
    return redirect(gate_run)


@require_POST
def override(request: Request, pk: int) -> HttpResponse:
    gate_run = get_object_or_404(GateRun, pk=pk)
    reason = storable(request.POST.get("reason", ""))
    baselines.override(gate_run=gate_run, reason=reason, user=request.user)
    messages.success(request, "The override is recorded.")
    return redirect(gate_run)
