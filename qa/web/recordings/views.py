from datetime import timedelta

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from qa.accounts.models import Role
from qa.calls.models import Call
from qa.calls.rows import load_call
from qa.ingest import recordings
from qa.ingest.recording_measures import measure_recording
from qa.ingest.silences import awaits_silence
from qa.web.access import Request, acts_on, get_call
from qa.web.fields import whole_number
from qa.web.recordings.ranges import ranged_response
from qa.web.recordings.waveform import Waveform
from qa.web.templatetags import recordings as parts
from scoring.audio.loudness import Outline
from scoring.errors import InputError

WORTH_WAITING = timedelta(minutes=2)


@require_safe
@cache_control(private=True, no_store=True)
def audio(request: Request, pk: int) -> HttpResponseBase:
    recording = recordings.recording_of(call := get_call(request, pk))
    if recording is None or not recording.file or awaits_silence(recording, call):
        raise Http404
    try:
        file = recording.file.storage.open(recording.file.name or "", "rb")
    except FileNotFoundError:
        raise Http404 from None  # As after restoring a backup that was made without media.
    asked = request.headers.get("Range", "")
    return ranged_response(file, recording.size, recording.content_type, asked)


@require_safe
def player(request: Request, pk: int) -> HttpResponse:
    return _player(request, get_call(request, pk), autoplay="unasked" not in request.GET)


@require_safe
def waveform(request: Request, pk: int) -> HttpResponse:
    call = get_call(request, pk)
    drawn = Waveform(load_call(call), call.agent.current_rubric().rubric.latency)
    recording, is_coming = recordings.recording_of(call), False
    if recording and recording.file and recording.outline:
        drawn.outline, drawn.offset_s = Outline(**recording.outline), recording.offset_s
    elif recording and recording.created_at > timezone.now() - WORTH_WAITING:
        is_coming = measure_recording.jobs(recording.pk).under_way().exists()
    context = {"call": call, "waveform": drawn, "is_coming": is_coming}
    return render(request, "recordings/waveform.html", context)


@acts_on(get_call, Role.REVIEWER)
def fetch(request: Request, call: Call) -> HttpResponse:
    recordings.request_recording(call=call, user=request.user)
    return _player(request, call, autoplay=True)


@acts_on(get_call, Role.ADMIN)
def upload(request: Request, call: Call) -> HttpResponse:
    file = request.FILES.get("file")
    try:
        if file is None or file.file is None:
            raise InputError("Choose a file.")
        recordings.upload_recording(call=call, file=file.file, user=request.user)
    except InputError as error:
        return _player(request, call, problem=str(error))
    return _player(request, call)


@acts_on(get_call, Role.REVIEWER)
def tag(request: Request, call: Call) -> HttpResponse:
    recordings.tag_mistranscribed(
        call=call,
        number=whole_number(request.POST, "turn"),
        tagged=request.POST.get("tagged") == "true",
        user=request.user,
    )
    return render(request, "recordings/tagging.html", parts.tagging(call, request.user))


def _player(request: Request, call: Call, **extra: object) -> HttpResponse:
    return render(request, "recordings/player.html", parts.player(call, request.user) | extra)
