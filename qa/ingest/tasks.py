from celery import shared_task
from django.db import transaction

from qa.ingest.upload_import import import_upload, unclaimed_uploads


def queue_upload(pk: int) -> None:
    # Robust: if the broker is away, the file is stored all the same and the sweep finds it.
    transaction.on_commit(lambda: read_upload.delay(pk), robust=True)


@shared_task(queue="bulk")
def read_upload(pk: int) -> None:
    import_upload(pk)


@shared_task
def sweep_uploads() -> None:
    for pk in unclaimed_uploads().values_list("pk", flat=True):
        queue_upload(pk)
