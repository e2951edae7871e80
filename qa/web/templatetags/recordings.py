from typing import Any

from django import template

from qa.accounts.models import User
from qa.calls.models import Call
from qa.ingest.recording_files import origins
from qa.ingest.recordings import mistranscribed_turns, recording_of
from qa.ingest.silences import awaits_silence
from scoring.formats.audio_files import MAX_MB

register = template.Library()


@register.inclusion_tag("recordings/player.html")
def player(call: Call, user: User) -> dict[str, Any]:
    recording = recording_of(call)
    may_fetch = user.can_review and not (recording and recording.file)
    return {
        "call": call,
        "user": user,
        "recording": recording,
        "awaits_silence": recording and awaits_silence(recording, call),
        "origins": origins(call) if may_fetch else [],
        "max_mb": MAX_MB,
    }


@register.inclusion_tag("recordings/tagging.html")
def tagging(call: Call, user: User) -> dict[str, Any]:
    return {"call": call, "user": user, "tagged": mistranscribed_turns(call=call.pk)}


@register.inclusion_tag("recordings/origin.html")
def origin(call: Call, user: User) -> dict[str, Any]:
    numbers = list(call.corrections.order_by("turn__number").values_list("turn__number", flat=True))
    return {
        "call": call,
        "user": user,
        "is_swapped": None in numbers,
        "corrected": [number for number in numbers if number],
    }
