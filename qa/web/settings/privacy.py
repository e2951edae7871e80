"""Retention and erasure. A caller's number is only ever posted, so it stays out of addresses."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from qa.accounts.models import Role
from qa.agents.models import Agent
from qa.calls.backlog import Count
from qa.calls.models import Call
from qa.privacy import retention
from qa.privacy.erasure import erase_caller
from qa.privacy.models import PERIODS, Retention
from qa.privacy.traces import find_traces
from qa.web.access import Request, role_required

CALLS_SHOWN = 20


class RetentionForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Retention
        fields = PERIODS
        labels = {
            "audio_days": "Audio (days)",
            "delivery_days": "Raw deliveries (days)",
            "transcript_days": "Transcripts (days)",
        }
        help_texts = {
            "audio_days": "Kept longer while its call awaits an audit.",
            "delivery_days": "Webhook bodies as they arrived. Unprocessed ones are kept.",
            "transcript_days": "The whole call goes, with its reviews. Daily totals stay. Calls "
            "that await an audit, have gold labels or gave rise to a scenario are kept.",
        }
        widgets = {name: forms.NumberInput({"placeholder": "For ever"}) for name in PERIODS}


@role_required(Role.ADMIN)
def index(request: Request) -> HttpResponse:
    from scoring.judges.claude.judge import masks_everywhere

    form = RetentionForm(request.POST or None, instance=Retention.current())
    doomed = []
    if form.is_valid():
        doomed = _past_their_time(form.instance)
        # The button names the periods that it warned of, since the fields can be edited again.
        if not doomed or request.POST.get("confirmed") == str(form.instance.periods):
            retention.set_retention(retention=form.instance, user=request.user)
            messages.success(request, "Saved. What is past its time is deleted within the hour.")
            return redirect("settings:privacy")
    context = {
        "form": form,
        "doomed": doomed,
        "agents": Agent.objects.defer("judge_examples"),
        "masks_everywhere": masks_everywhere(),
    }
    return render(request, "settings/privacy.html", context)


@require_POST
@never_cache
@role_required(Role.ADMIN)
def erase(request: Request) -> HttpResponse:
    caller = request.POST.get("caller", "")
    if "confirmed" in request.POST:
        counts = erase_caller(caller=caller, user=request.user)
        erased = Count(counts["calls"]).some("call", "calls")
        messages.success(request, f"The caller is erased, with {erased}.")
        return redirect("settings:privacy")
    traces = find_traces(caller)
    calls = Call.objects.filter(pk__in=traces.calls).select_related("agent")
    context = {
        "traces": traces,
        "counts": [(name, count) for name, count in traces.counts().items() if count],
        "calls": calls.order_by("-occurred_at")[:CALLS_SHOWN],
    }
    return render(request, "settings/erase.html", context)


def _past_their_time(periods: Retention) -> list[str]:
    counts = {
        ("recording", "recordings"): Count.of(retention.expired_audio(periods)),
        ("raw delivery", "raw deliveries"): Count.of(retention.expired_deliveries(periods)),
        ("call", "calls"): Count.of(retention.expired_calls(periods)),
    }
    return [count.some(*names) for names, count in counts.items() if count]
