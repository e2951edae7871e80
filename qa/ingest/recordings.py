"""What people do with a call's audio: ask for it, upload it, and say where the text is wrong."""

from contextlib import suppress
from typing import IO

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.calls.models import Call
from qa.ingest.models import Mistranscription, Recording
from qa.ingest.recording_files import fetch_recording, origins, store_recording
from qa.queries import prepared
from scoring.errors import InputError
from scoring.formats import audio_files as audio


def recording_of(call: Call) -> Recording | None:
    return next(iter(_recordings(agent=call.agent_id, external_id=call.external_id)), None)


@prepared
def _recordings(*, agent: int, external_id: str) -> QuerySet[Recording]:
    return Recording.objects.filter(agent=agent, external_id=external_id)


@prepared
def mistranscribed_turns(*, call: int) -> QuerySet[Mistranscription, int]:
    return Mistranscription.objects.filter(turn__call=call).values_list("turn__number", flat=True)


@transaction.atomic
def request_recording(*, call: Call, user: User) -> None:
    """Most calls are never listened to, so audio is fetched only when someone asks."""
    require_role(user, Role.REVIEWER)
    if not (known := origins(call)):
        raise InputError("No connected provider holds a recording of this call.")
    key = {"agent": call.agent, "external_id": call.external_id}
    wanted = {"source": known[0].source, "status": Recording.Status.FETCHING, "cause": ""}
    failed = Recording.objects.filter(status=Recording.Status.FAILED, **key)
    if (
        failed.update(created_at=timezone.now(), **wanted)
        or Recording.objects.get_or_create(defaults=wanted, **key)[1]
    ):
        fetch_recording.enqueue(call.pk)


@transaction.atomic
def upload_recording(*, call: Call, file: IO[bytes], user: User) -> None:
    require_role(user, Role.ADMIN)
    content_type, stored = audio.content_type_of(file), recording_of(call)
    if stored and stored.file:
        with suppress(FileNotFoundError), stored.file.open("rb") as whole:
            if audio.is_start_of(file, whole):
                raise InputError(audio.CUT_SHORT)
    store_recording(
        agent=call.agent,
        external_id=call.external_id,
        source=Recording.Source.UPLOAD,
        content=file,
        content_type=content_type,
    )
    record_event(user=user, action="recording.uploaded", subject=call.agent.slug, call=call.pk)


def tag_mistranscribed(*, call: Call, number: int, tagged: bool, user: User) -> None:
    """The tag is for whoever tunes speech recognition. It changes no text and no score."""
    require_role(user, Role.REVIEWER)
    if (turn := call.turns.filter(number=number).first()) is None:
        raise InputError(f"This call has no turn {number}.")
    if tagged:
        Mistranscription.objects.get_or_create(turn=turn, defaults={"user": user})
    else:
        Mistranscription.objects.filter(turn=turn).delete()
