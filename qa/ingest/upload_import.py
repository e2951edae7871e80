"""The worker's part in an upload: reading the stored file."""

import time
from collections.abc import Callable
from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from qa.calls.imports import ImportReport, import_records
from qa.calls.models import Erased
from qa.ingest.files import delete_on_commit
from qa.ingest.models import Upload
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from scoring.errors import InputError
from scoring.formats import read_calls

PROGRESS_EVERY_S = 0.5


def reopen_upload(pk: int) -> None:
    failed = Upload.objects.filter(pk=pk, status=Upload.Status.FAILED).exclude(file="")
    if not failed.update(status=Upload.Status.WAITING, summary=""):
        raise InputError("This file cannot be tried again. Upload it afresh.")


def under_way(pk: int) -> QuerySet[Upload]:
    return Upload.objects.filter(pk=pk, status__in=[Upload.Status.WAITING, Upload.Status.RUNNING])


def fail_upload(problem: str, pk: int) -> None:
    """Its file is kept for another try, unless it could hold a caller who has been erased."""
    for upload in under_way(pk).filter(has_recordings=False):
        if Erased.objects.filter(has_expired=False, erased_at__gte=upload.created_at).exists():
            under_way(pk).update(file="")
            delete_on_commit(upload.file)
    under_way(pk).update(status=Upload.Status.FAILED, summary=problem)


@job("Import a file", Queue.BULK, on_stop=fail_upload, on_retry=reopen_upload)
def import_upload(attempt: Attempt, pk: int) -> None:
    """Harmless twice: a call that is stored again is one call."""
    if not under_way(pk).update(status=Upload.Status.RUNNING):
        return
    row = Upload.objects.filter(pk=pk)
    upload = row.select_related("agent").get()
    progress = _now_and_then(partial(attempt.report, total=upload.size))
    with upload.file.open("rb") as file:
        records = read_calls(
            file, upload.name, progress=progress, agent_speaker=upload.agent_speaker
        )
        report = import_records(agent=upload.agent, records=records, audit_rate=upload.audit_rate)
    finish_upload(row, report)


def finish_upload(row: QuerySet[Upload], report: ImportReport) -> None:
    with transaction.atomic():
        upload = row.select_for_update().first()  # An erasure may have replaced its file.
        row.update(
            status=Upload.Status.DONE,
            file="",
            summary=str(report),
            problems=report.problems,
            problem_count=report.bad_records + report.counts["conflict"],
        )
    if upload:
        upload.file.delete(save=False)


def _now_and_then(report: Callable[[int], None]) -> Callable[[int], None]:
    noted = time.monotonic()

    def note(bytes_read: int) -> None:
        nonlocal noted
        if time.monotonic() - noted >= PROGRESS_EVERY_S:
            report(bytes_read)
            noted = time.monotonic()

    return note
