"""Jobs run in the test's own process, as soon as whatever asked for them commits."""

from contextlib import contextmanager

import pytest
from django.db import transaction
from django.db.models.signals import post_save
from django.utils import timezone

from qa.jobs.models import Job
from qa.jobs.runner import run_next


def run_due(jobs=None):
    while run_next(Job.objects.all() if jobs is None else jobs):
        pass


def run_now(kind, *args):
    """Run a job of this kind, whether it waits for later or was never asked for."""
    jobs = kind.jobs(*args)
    if not jobs.under_way().update(due_at=timezone.now()):
        with no_worker():
            kind.enqueue(*args)
    run_due(jobs)


@contextmanager
def no_worker():
    was_working = post_save.disconnect(_run_on_commit, sender=Job)
    try:
        yield
    finally:
        if was_working:
            post_save.connect(_run_on_commit, sender=Job)


def _run_on_commit(instance, **_):
    transaction.on_commit(
        lambda: run_due(Job.objects.filter(kind=instance.kind, args=instance.args))
    )


@pytest.fixture(autouse=True)
def _inline_jobs():
    post_save.connect(_run_on_commit, sender=Job)
    yield
    post_save.disconnect(_run_on_commit, sender=Job)
