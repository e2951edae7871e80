from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from qa.accounts.models import Role
from qa.calls.models import Call
from qa.ingest import corrections
from qa.ingest.corrections import Wording
from qa.ingest.recordings import recording_of
from qa.ingest.silences import awaits_silence
from qa.web.access import Request, acts_on, get_call, role_required
from qa.web.fields import whole_number


@never_cache
@role_required(Role.REVIEWER)
def transcript(request: Request, pk: int) -> HttpResponse:
    call, sent = get_call(request, pk), request.POST
    if not corrections.is_transcribed(call):
        raise Http404
    originals, turns = corrections.originals(call), call.turns.all()
    if request.method != "POST":
        recording = recording_of(call)
        context = {
            "call": call,
            "turns": [(turn, originals.get(turn.number)) for turn in turns],
            "recording": recording,
            "can_play": recording and recording.file and not awaits_silence(recording, call),
        }
        return render(request, "recordings/transcript.html", context)
    wanted = {
        turn.number: Wording(sent.get(f"speaker-{turn.number}", ""), sent[f"text-{turn.number}"])
        for turn in turns
        if f"text-{turn.number}" in sent
    }
    if "undo" in sent and (number := whole_number(sent, "undo")) in originals:
        wanted[number] = originals[number]
    corrections.correct_turns(call=call, turns=wanted, seen=sent.get("seen", ""), user=request.user)
    if "undo" in sent:
        return redirect("recordings:transcript", pk)
    messages.success(request, "The transcript is saved. If it changed, the call is scored again.")
    return redirect(call)


@acts_on(get_call, Role.REVIEWER)
def swap(request: Request, call: Call) -> HttpResponse:
    swapped = request.POST.get("swapped") == "true"
    corrections.swap_speakers(call=call, swapped=swapped, user=request.user)
    return HttpResponseClientRefresh()
