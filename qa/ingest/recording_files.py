"""Putting a call's audio in storage, whether it was sent to us or we go and get it."""

import os
from base64 import b64encode
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from qa.agents import elevenlabs
from qa.agents.models import Agent
from qa.agents.secrets import ELEVENLABS_KEY, get_secret
from qa.calls.models import Call, SourceEvent
from qa.ingest.files import delete_on_commit, save_durably
from qa.ingest.models import Recording, Sender
from qa.ingest.providers import PROVIDERS
from qa.ingest.recording_measures import measure_recording
from qa.ingest.silences import check_recordings
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from qa.queries import prepared
from scoring import evidence
from scoring.errors import InputError
from scoring.formats import audio_files
from scoring.vendors.client import VendorClient, VendorError, path


class _Twilio(VendorClient):
    name = "Twilio"


@dataclass(frozen=True)
class Origin:
    """Where a recording can be fetched. The host is the configured one, never a payload's."""

    source: Recording.Source
    path: str
    account: str = ""
    offset_s: float = 0

    def client(self, agent: Agent) -> VendorClient:
        if self.source == Recording.Source.ELEVENLABS:
            return elevenlabs.elevenlabs_client(agent)
        login = b64encode(f"{self.account}:{_twilio_token(agent)}".encode()).decode()
        return _Twilio(settings.CALLQA_TWILIO_URL, {"Authorization": f"Basic {login}"})


def origins(call: Call) -> list[Origin]:
    """The platform's copy comes first, since the transcript's times were taken from it."""
    found = []
    is_hosted = call.details.get("metadata", {}).get("source") == Sender.ELEVENLABS
    if is_hosted and get_secret(call.agent, ELEVENLABS_KEY):
        audio = path("conversations", call.external_id, "audio")
        found.append(Origin(Recording.Source.ELEVENLABS, audio))
    if (held := _held_by_twilio(call)) and held.account_sid and _twilio_token(call.agent):
        audio = path("2010-04-01", "Accounts", held.account_sid, "Recordings", held.sid) + ".mp3"
        late = held.started_at - call.started_at if held.started_at and call.started_at else None
        offset_s = late.total_seconds() if late else 0
        found.append(Origin(Recording.Source.TWILIO, audio, held.account_sid, offset_s))
    return found


def _recording(call_pk: int, status: str = Recording.Status.FETCHING) -> QuerySet[Recording]:
    return Recording.objects.of_calls(Call.objects.filter(pk=call_pk)).filter(status=status)


def _fail(problem: str, call_pk: int) -> None:
    _recording(call_pk).update(status=Recording.Status.FAILED, cause=problem)


def _reopen(call_pk: int) -> None:
    _recording(call_pk, Recording.Status.FAILED).update(status=Recording.Status.FETCHING, cause="")


@job("Fetch a recording", Queue.JUDGE, on_stop=_fail, on_retry=_reopen)
def fetch_recording(attempt: Attempt, call_pk: int) -> None:
    call = Call.objects.select_related("agent").filter(pk=call_pk).first()
    wanted = _recording(call_pk)
    if call is None or not wanted.exists():
        return
    causes = []
    for origin in origins(call):
        try:
            with origin.client(call.agent) as client, TemporaryFile() as audio:
                client.download(origin.path, audio, limit=audio_files.MAX_MB * 10**6)
                with transaction.atomic():
                    # Unless the call was erased, or another copy came, in the meantime.
                    if wanted.select_for_update(of=["self"]).first():
                        store_recording(
                            agent=call.agent,
                            external_id=call.external_id,
                            source=origin.source,
                            content=audio,
                            offset_s=origin.offset_s,
                        )
                return
        except InputError as error:
            is_gone = isinstance(error, VendorError) and error.status == 404
            causes.append(
                f"{origin.source.label} has no recording of it." if is_gone else str(error)
            )
    _fail(" ".join(causes), call_pk)


@transaction.atomic
def store_recording(
    *,
    agent: Agent,
    external_id: str,
    source: str,
    content: IO[bytes],
    content_type: str = "audio/mpeg",
    offset_s: float = 0,
) -> None:
    """A call has one recording. Only an upload replaces one that is already stored."""
    size = content.seek(0, os.SEEK_END)
    if size > audio_files.MAX_MB * 10**6:
        raise InputError(audio_files.TOO_LARGE)
    if not size:
        raise InputError("The recording is empty.")
    recording, _ = Recording.objects.select_for_update().get_or_create(
        agent=agent, external_id=external_id, defaults={"status": Recording.Status.FETCHING}
    )
    if recording.file and source != Recording.Source.UPLOAD:
        return
    delete_on_commit(recording.file)
    save_durably(recording.file, content)
    recording.source, recording.status, recording.cause = source, Recording.Status.STORED, ""
    recording.content_type, recording.size, recording.offset_s = content_type, size, offset_s
    recording.created_at = timezone.now()  # Retention counts from this file, not an earlier try.
    recording.check_due_at, recording.silenced = recording.created_at, []
    recording.outline = None
    recording.save()
    measure_recording.enqueue(recording.pk)
    check_recordings.enqueue()


def _twilio_token(agent: Agent) -> str:
    return get_secret(agent, PROVIDERS[Sender.TWILIO].secret_name)


def _held_by_twilio(call: Call) -> evidence.Recording | None:
    """The longest, since a short one is a voicemail or the leg after a transfer."""
    held = map(evidence.Recording.model_validate, _reported(call=call.pk))
    return max(held, key=lambda one: (one.duration_s or 0, one.sid), default=None)


@prepared
def _reported(*, call: int) -> QuerySet[SourceEvent, object]:
    return SourceEvent.objects.filter(
        call=call, kind=SourceEvent.Kind.EVIDENCE, payload__recording__status="completed"
    ).values_list("payload__recording", flat=True)
