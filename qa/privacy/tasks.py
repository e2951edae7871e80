from datetime import timedelta

from qa.jobs.kinds import AT_ONCE, Attempt, job
from qa.jobs.models import Queue
from qa.privacy.cleanup import clean_batch, inspect_batch
from qa.privacy.retention import delete_expired


@job("Delete expired data", Queue.BULK, every=timedelta(hours=1), offset=timedelta(minutes=40))
def sweep_expired(attempt: Attempt) -> timedelta | None:
    return AT_ONCE if delete_expired() else None


@job("Find and remove card numbers", Queue.BULK, every=timedelta(minutes=5))
def sweep_unclean_calls(attempt: Attempt) -> timedelta | None:
    return AT_ONCE if clean_batch() or inspect_batch() else None
