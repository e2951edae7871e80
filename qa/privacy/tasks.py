from celery import shared_task

from qa.privacy.cleanup import clean_batch, inspect_batch
from qa.privacy.retention import delete_expired


@shared_task
def sweep_expired() -> None:
    """A batch a message, so that other bulk work gets its turn."""
    if delete_expired():
        sweep_expired.delay()


@shared_task
def sweep_unclean_calls() -> None:
    if clean_batch() or inspect_batch():
        sweep_unclean_calls.delay()
