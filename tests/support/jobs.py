"""Jobs run in the test's own process, as soon as whatever asked for them commits."""

from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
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


def run_later(**wait):
    """Run the jobs that are due within this time, or all that are under way."""
    jobs = Job.objects.under_way()
    soon = jobs.filter(due_at__lte=timezone.now() + timedelta(**wait)) if wait else jobs
    soon.update(due_at=timezone.now())
    run_due()


@contextmanager
def no_worker():
    was_working = post_save.disconnect(_run_once_stored, sender=Job)
    try:
        yield
    finally:
        if was_working:
            post_save.connect(_run_once_stored, sender=Job)


_draining, _waiting = [], []
_test = SimpleNamespace(is_rolled_back=False)


def _run_once_stored(instance, **_):
    def drain():
        # Jobs of one kind run in turn, and never inside one another.
        if instance.kind not in _draining:
            _draining.append(instance.kind)
            try:
                run_due(Job.objects.filter(kind=instance.kind))
            finally:
                _draining.remove(instance.kind)

    if not (_test.is_rolled_back and connection.in_atomic_block):
        transaction.on_commit(drain)
    elif connection.savepoint_ids:
        _waiting.append(drain)
    else:
        drain()


def _run_after_release(execute, sql, *arguments):
    """In a test that is rolled back, a service commits by releasing its outermost savepoint."""
    result = execute(sql, *arguments)
    if str(sql).startswith("RELEASE SAVEPOINT") and not connection.savepoint_ids:
        while _waiting:
            _waiting.pop(0)()
    return result


@pytest.fixture(autouse=True)
def _inline_jobs(request, monkeypatch):
    mark = request.node.get_closest_marker("django_db")
    commits = {"transactional_db", "live_server"}.intersection(request.fixturenames)
    _test.is_rolled_back = not (commits or (mark and mark.kwargs.get("transaction")))
    monkeypatch.setattr("qa.hosting.presence._expected_until", float("inf"))
    post_save.connect(_run_once_stored, sender=Job)
    with connection.execute_wrapper(_run_after_release):
        yield
    post_save.disconnect(_run_once_stored, sender=Job)
    _waiting.clear()


@pytest.fixture
def jobs_wait(_inline_jobs):
    with no_worker():
        yield
