"""Messages only wake a worker. What is left to do is on our own rows, where a sweep finds it."""

import threading
import time

from celery import shared_task
from django.conf import settings
from django.db import transaction

from qa.ingest import backfill_pages, recording_files
from qa.ingest.delivery_reader import read_due_deliveries
from qa.ingest.orphan_files import delete_stray_files
from qa.ingest.silences import check_due_recordings
from qa.ingest.upload_import import import_upload, unclaimed_uploads

BROKER_REST_S = 10


class _Waker:
    """Lets a burst of webhooks share one message, which would cost as much as storing one.

    The task starts only when the quiet time is over, so it finds all who kept quiet.
    """

    def __init__(self) -> None:
        self._sending, self._quiet_until = threading.Lock(), 0.0

    def wake(self) -> None:
        if time.monotonic() < self._quiet_until or not self._sending.acquire(blocking=False):
            return
        interval = settings.CALLQA_WAKE_INTERVAL_S
        try:
            self._quiet_until = time.monotonic() + interval
            read_deliveries.apply_async(countdown=interval, retry=False)
        except Exception:
            # Senders must not queue up behind a broker that is away.
            self._quiet_until = time.monotonic() + (interval and BROKER_REST_S)
            raise
        finally:
            self._sending.release()


_waker = _Waker()


# Each is robust: if the broker is away, the row is stored all the same.


def wake_reader() -> None:
    transaction.on_commit(_waker.wake, robust=True)


def queue_upload(pk: int) -> None:
    transaction.on_commit(lambda: read_upload.delay(pk), robust=True)


def queue_backfill(pk: int) -> None:
    transaction.on_commit(lambda: fetch_backfill_page.delay(pk), robust=True)


def queue_recording(call_pk: int) -> None:
    transaction.on_commit(lambda: fetch_recording.delay(call_pk), robust=True)


@shared_task
def read_deliveries() -> None:
    """Also the sweep: it reads whatever is due, whoever was meant to."""
    if read_due_deliveries():
        read_deliveries.delay()


@shared_task
def read_upload(pk: int) -> None:
    import_upload(pk)


@shared_task
def fetch_backfill_page(pk: int) -> None:
    if backfill_pages.fetch_page(pk):
        queue_backfill(pk)


@shared_task
def fetch_recording(call_pk: int) -> None:
    recording_files.fetch_recording(call_pk)


@shared_task
def sweep_uploads() -> None:
    for pk in unclaimed_uploads().values_list("pk", flat=True):
        queue_upload(pk)


@shared_task
def sweep_fetches() -> None:
    recording_files.give_up_on_lost_fetches()
    backfill_pages.start_scheduled_backfills()
    for pk in backfill_pages.due_backfills().values_list("pk", flat=True):
        queue_backfill(pk)


@shared_task
def check_recordings() -> None:
    if check_due_recordings():
        check_recordings.delay()


@shared_task
def sweep_stray_files() -> None:
    delete_stray_files()
