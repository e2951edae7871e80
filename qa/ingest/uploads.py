"""Files of calls from the browser: stored at once, and imported by a worker."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.ingest.models import Upload
from qa.ingest.tasks import queue_upload
from scoring.errors import InputError

MAX_UPLOAD_MB = 250


@transaction.atomic
def accept_uploads(
    *,
    agent: Agent,
    user: User,
    files: Sequence["UploadedFile[bytes]"],
    audit_rate: float | None = None,
) -> list[Upload]:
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
            audit_rate=agent.audit_rate if audit_rate is None else audit_rate,
        )
        for file in files
    ]
    record_event(user=user, action="calls.uploaded", subject=agent.slug, files=len(uploads))
    for upload in uploads:
        queue_upload(upload.pk)
    return uploads


@transaction.atomic
def retry_upload(*, upload: Upload, user: User) -> None:
    require_role(user, Role.ADMIN)
    failed = Upload.objects.filter(pk=upload.pk, status=Upload.Status.FAILED).exclude(file="")
    if not failed.update(status=Upload.Status.WAITING, attempts=0, summary=""):
        raise InputError("This file cannot be tried again. Upload it afresh.")
    queue_upload(upload.pk)
