from django import forms
from django.contrib import messages

from qa.releases import baselines
from qa.releases.models import GateRun
from qa.releases.runner import cancel_gate_run, queue_gate_run
from qa.web.access import Request, acts_on
from scoring.storable import storable


class OverrideForm(forms.Form):
    reason = forms.CharField(
        label="What is given up, and what is gained for it?",
        widget=forms.Textarea({"rows": 3}),
        help_text="It is kept with the release and in the audit log. Leave out callers’ details.",
    )


@acts_on(GateRun)
def resume(request: Request, gate_run: GateRun) -> None:
    queue_gate_run(gate_run=gate_run, user=request.user)


@acts_on(GateRun)
def cancel(request: Request, gate_run: GateRun) -> None:
    cancel_gate_run(gate_run=gate_run, user=request.user)


@acts_on(GateRun)
def promote(request: Request, gate_run: GateRun) -> None:
    release = baselines.release_candidate(gate_run=gate_run, user=request.user)
    messages.success(request, f"{release.under_test} is the baseline: release {release.number}.")


@acts_on(GateRun)
def override(request: Request, gate_run: GateRun) -> None:
    reason = storable(request.POST.get("reason", ""))
    baselines.override(gate_run=gate_run, reason=reason, user=request.user)
    messages.success(request, "The override is recorded.")
