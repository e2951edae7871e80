"""Files of calls from the browser: stored at once, and imported by a worker."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.ingest.files import delete_on_commit
from qa.ingest.models import Upload
from qa.ingest.upload_import import import_upload, reopen_upload
from qa.ingest.upload_transcription import transcribe_upload
from scoring.audio.batches import holds_recordings
from scoring.errors import InputError
from scoring.storable import storable

MAX_UPLOAD_MB = 250


@transaction.atomic
def accept_uploads(
    *,
    agent: Agent,
    user: User,
    files: Sequence["UploadedFile[bytes]"],
    audit_rate: float | None = None,
    agent_channel: int | None = None,
    hold: bool = False,
) -> list[Upload]:
    """With `hold`, nothing but recordings is imported until `release_uploads`."""
    require_role(user, Role.ADMIN)
    if sum(file.size or 0 for file in files) > MAX_UPLOAD_MB * 10**6:
        raise InputError(
            f"These files come to more than {MAX_UPLOAD_MB} MB. Upload fewer at a time, "
            "or use callqa import_calls, which has no limit."
        )
    uploads = [
        Upload.objects.create(
            agent=agent,
            user=user,
            name=file.name or "upload",
            file=file,
            size=file.size or 0,
            status=Upload.Status.HELD if hold and not has_recordings else Upload.Status.WAITING,
            has_recordings=has_recordings,
            agent_channel=agent_channel,
            audit_rate=agent.audit_rate if audit_rate is None else audit_rate,
        )
        for file in files
        for has_recordings in [bool(file.file and holds_recordings(file.file, file.name or ""))]
    ]
    record_event(user=user, action="calls.uploaded", subject=agent.slug, files=len(uploads))
    for upload in uploads:
        if upload.status == Upload.Status.WAITING:
            _queue(upload)
    return uploads


def _queue(upload: Upload) -> None:
    if upload.has_recordings:
        transcribe_upload.enqueue(upload.pk)
    else:
        import_upload.enqueue(upload.pk)


def held_uploads() -> QuerySet[Upload]:
    return Upload.objects.filter(status=Upload.Status.HELD).order_by("pk")


@transaction.atomic
def release_uploads(*, uploads: Sequence[Upload], user: User, agent_speaker: str = "") -> None:
    require_role(user, Role.ADMIN)
    for upload in uploads:
        held = held_uploads().filter(pk=upload.pk)
        if held.update(status=Upload.Status.WAITING, agent_speaker=storable(agent_speaker)):
            import_upload.enqueue(upload.pk)


@transaction.atomic
def discard_upload(*, upload: Upload, user: User) -> None:
    require_role(user, Role.ADMIN)
    if held_uploads().filter(pk=upload.pk).delete()[0]:
        delete_on_commit(upload.file)


@transaction.atomic
def retry_upload(*, upload: Upload, user: User) -> None:
    require_role(user, Role.ADMIN)
    reopen_upload(upload.pk)
    _queue(upload)
