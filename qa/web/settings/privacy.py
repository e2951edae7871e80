"""Retention and erasure. A caller's number is only ever posted, so it stays out of addresses."""

from collections.abc import Iterator
from copy import copy

from django import forms
from django.contrib import messages
from django.db import models
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from qa.accounts.models import Role
from qa.agents.judges import current_judge
from qa.agents.models import Agent, JudgeVersion
from qa.calls.backlog import Count
from qa.calls.models import Call
from qa.ingest.models import Recording
from qa.privacy import cleanup, retention
from qa.privacy.erasure import erase_caller
from qa.privacy.models import EXEMPTIONS, PERIODS, Inspection, Retention, UncleanCall
from qa.privacy.related_calls import find_related
from qa.privacy.tasks import sweep_unclean_calls
from qa.privacy.traces import find_traces
from qa.web.access import Request, role_required
from scoring.figures import counted
from scoring.phones import is_phone
from scoring.privacy.mask import masks

CALLS_SHOWN = 20
MOST_COUNTED = 100_000


class RetentionForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Retention
        fields = (*PERIODS, *EXEMPTIONS)
        labels = {
            "audio_days": "Audio (days)",
            "delivery_days": "Raw deliveries (days)",
            "transcript_days": "Transcripts (days)",
        }
        help_texts = {
            "delivery_days": "Webhook bodies as they arrived.",
            "transcript_days": "A call then loses its words, audio and caller. Its scores, "
            "labels and counts stay.",
        }
        widgets = {name: forms.NumberInput({"placeholder": "For ever"}) for name in PERIODS}

    def periods(self) -> list[forms.BoundField]:
        return [self[name] for name in PERIODS]

    def exemptions(self) -> list[forms.BoundField]:
        return [self[name] for name in EXEMPTIONS]


@role_required(Role.ADMIN)
def index(request: Request) -> HttpResponse:
    current = Retention.current()
    form = RetentionForm(request.POST if request.method == "POST" else None, instance=copy(current))
    doomed = []
    if form.is_valid():
        doomed = _past_their_time(form.instance)
        # The button names the periods that it warned of, since the fields can be edited again.
        if not doomed or request.POST.get("confirmed") == str(form.instance.choices):
            retention.set_retention(retention=form.instance, user=request.user)
            messages.success(request, "Saved. What is past its time is deleted within the hour.")
            return redirect("settings:privacy")
    context = {
        "form": form,
        "doomed": doomed,
        "current": current,
        "is_inspecting": Inspection.objects.exists() and cleanup.inspect_batch(),
        "unclean": UncleanCall.objects.aggregate(
            found=models.Count("pk", filter=models.Q(is_to_be_cleaned=False)),
            waiting=models.Count("pk", filter=models.Q(is_to_be_cleaned=True)),
        ),
        "spared": [
            (Retention._meta.get_field(name), rows.model is Recording, count)
            for name, rows in retention.spared(current)
            if (count := Count.of(rows, MOST_COUNTED))
        ],
        "agents": _agents(),
        "masks_everywhere": masks(False),
    }
    return render(request, "settings/privacy.html", context)


@require_POST
@role_required(Role.ADMIN)
def clean(request: Request) -> HttpResponse:
    calls = counted(cleanup.ask_for_cleaning(user=request.user), "call")
    sweep_unclean_calls.enqueue()
    messages.success(request, f"The numbers are being removed from {calls}.")
    return redirect("settings:privacy")


@require_POST
@never_cache
@role_required(Role.ADMIN)
def erase(request: Request) -> HttpResponse:
    traces = find_traces(request.POST.get("caller", ""))
    related, is_done = find_related(traces), "confirmed" in request.POST
    counts = erase_caller(caller=traces.caller, user=request.user) if is_done else traces.counts()
    calls = Call.objects.sealed().filter(pk__in=traces.calls).select_related("agent")
    context = {
        "traces": traces,
        "is_done": is_done,
        "is_number": is_phone(traces.caller),
        "counts": [(name, count) for name, count in counts.items() if count],
        "calls": calls.order_by("-occurred_at")[:CALLS_SHOWN],
        "related": related,
    }
    return render(request, "settings/erase.html", context)


def _agents() -> Iterator[tuple[Agent, JudgeVersion | None]]:
    """Each with its judge, if that is a new version of a paid one that had been accepted."""
    paid = JudgeVersion.objects.filter(agent=models.OuterRef("pk")).exclude(kind="local")
    had_one = models.Exists(paid.exclude(accepted_at=None))
    for agent in Agent.objects.annotate(had_one=had_one):
        judge = current_judge(agent) if agent.had_one else None
        yield agent, judge if judge and judge.is_paid and not judge.is_accepted else None


def _past_their_time(periods: Retention) -> list[str]:
    counts = {
        ("recording", "recordings"): Count.of(retention.expired_audio(periods)),
        ("raw delivery", "raw deliveries"): Count.of(retention.expired_deliveries(periods)),
        ("transcript", "transcripts"): Count.of(retention.expired_calls(periods)),
    }
    return [count.some(*names) for names, count in counts.items() if count]
