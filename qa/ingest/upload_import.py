"""The worker's part in an upload: reading the stored file."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from qa.calls.imports import import_records
from qa.ingest.models import Upload
from scoring.formats import read_calls

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
STRANDED_AFTER = timedelta(minutes=5)
PROGRESS_EVERY_S = 0.5


def import_upload(pk: int) -> None:
    """Harmless twice: one worker claims the row, and a call that is stored again is one call."""
    row = Upload.objects.filter(pk=pk)
    claim = {"status": Upload.Status.RUNNING, "touched_at": timezone.now()}
    if (
        not unclaimed_uploads()
        .filter(pk=pk)
        .update(attempts=F("attempts") + 1, bytes_read=0, **claim)
    ):
        return
    upload = row.select_related("agent").get()
    if upload.attempts > MAX_ATTEMPTS:
        row.update(status=Upload.Status.FAILED, summary="The worker stopped on it each time.")
        return
    try:
        with upload.file.open("rb") as file:
            report = import_records(
                agent=upload.agent,
                records=read_calls(
                    file,
                    upload.name,
                    progress=_progress_of(row),
                    agent_speaker=upload.agent_speaker,
                ),
                audit_rate=upload.audit_rate,
            )
    except Exception as error:
        logger.exception("Could not import upload %s", pk)
        summary = f"The import stopped ({type(error).__name__}). See the worker's log."
        row.update(status=Upload.Status.FAILED, summary=summary)
        return
    row.update(
        status=Upload.Status.DONE,
        file="",
        bytes_read=upload.size,
        summary=str(report),
        problems=report.problems,
        problem_count=report.bad_records + report.counts["conflict"],
    )
    upload.file.delete(save=False)


def unclaimed_uploads() -> QuerySet[Upload]:
    """Those not begun, and those whose worker has died."""
    silent = Q(status=Upload.Status.RUNNING, touched_at__lt=timezone.now() - STRANDED_AFTER)
    return Upload.objects.filter(Q(status=Upload.Status.WAITING) | silent, has_recordings=False)


def _progress_of(row: QuerySet[Upload]) -> Callable[[int], None]:
    noted = time.monotonic()

    def note(bytes_read: int) -> None:
        nonlocal noted
        if time.monotonic() - noted >= PROGRESS_EVERY_S:
            row.update(bytes_read=bytes_read, touched_at=timezone.now())
            noted = time.monotonic()

    return note
