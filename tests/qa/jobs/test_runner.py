import time
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from qa.accounts.models import AuditEvent
from qa.jobs import leases
from qa.jobs.kinds import job
from qa.jobs.leases import Lease, minutes
from qa.jobs.models import Job, Queue
from qa.jobs.runner import CUT_SHORT, run_next
from qa.jobs.services import cancel_job, retry_job
from scoring.errors import InputError
from tests.support.jobs import no_worker, run_due, run_now

pytestmark = pytest.mark.django_db

steps, heard = [], []


class OutageError(InputError):
    retryable, retry_after_s = True, 120


def _hear(*words):
    heard.append(words)


@job("Scripted", Queue.BULK, waits=minutes(1, 5), on_stop=_hear, on_retry=_hear)
def scripted(attempt, key):
    step = steps.pop(0)
    if isinstance(step, BaseException):
        raise step
    return step(attempt)


@job("Weekly", Queue.BULK, every=timedelta(weeks=1), offset=timedelta(hours=5))
def weekly(attempt):
    if steps:
        raise steps.pop()


@pytest.fixture(autouse=True)
def _fresh():
    Job.objects.all().delete()
    steps.clear()
    heard.clear()


def done(attempt):
    heard.append("done")


def minutes_left():
    return round((Job.objects.get().due_at - timezone.now()).total_seconds() / 60)


def test_work_asked_for_twice_runs_once_and_leaves_no_row():
    steps.append(done)
    with no_worker():
        scripted.enqueue(1), scripted.enqueue(1)
    run_due()
    assert (heard, Job.objects.count()) == (["done"], 0)


def test_work_asked_for_while_it_runs_waits_its_turn_and_runs_again():
    def ask_again(attempt):
        scripted.enqueue(1)
        assert not heard

    steps.extend([ask_again, done])
    scripted.enqueue(1)
    assert heard == ["done"]


def test_an_outage_backs_off_then_fails_and_an_admin_can_retry(admin, reviewer):
    steps.extend([*[OutageError("Away.")] * 3, done])
    scripted.enqueue(1)
    assert minutes_left() == 2
    run_now(scripted, 1)
    assert (minutes_left(), heard) == (5, [])
    run_now(scripted, 1)
    failed = Job.objects.get(state="failed", problem="Away.")
    with pytest.raises(PermissionDenied):
        retry_job(job=failed, user=reviewer)
    retry_job(job=failed, user=admin)
    assert heard == [("Away.", 1), (1,), "done"]
    assert AuditEvent.objects.filter(action="job.retried", user=admin).exists()


def test_a_crash_is_raised_and_stored_without_its_words():
    steps.append(ValueError("Dana Whitfield"))
    with pytest.raises(ValueError, match="Dana"):
        scripted.enqueue(1)
    assert Job.objects.get().problem == "callqa failed on it (ValueError). See the worker’s log."


def test_a_cancelled_job_stops_at_its_next_report(admin):
    def work(attempt):
        attempt.report(1, 3)
        cancel_job(job=Job.objects.get(), user=admin)
        attempt.report(2, 3)
        heard.append("went on")

    steps.append(work)
    scripted.enqueue(1)
    assert heard == [(f"{admin} stopped it.", 1)]
    assert Job.objects.values_list("state", "done").get() == ("cancelled", 1)


def test_a_worker_that_lost_its_lease_stores_nothing():
    def store(attempt):
        with attempt.finish():
            heard.append("stored")

    def stall(attempt):
        run_now(scripted, 1)
        store(attempt)

    steps.extend([stall, store])
    scripted.enqueue(1)
    assert heard == ["stored"]


def test_work_that_keeps_stopping_the_worker_fails():
    steps.extend([SystemExit()] * 3)
    for _ in range(3):
        with pytest.raises(SystemExit):
            run_now(scripted, 1)
        assert not run_next(Job.objects.all())
    run_now(scripted, 1)
    assert heard == [(CUT_SHORT, 1)]


def test_long_work_that_gets_further_outlasts_any_number_of_restarts():
    def advance(attempt):
        attempt.report(6 - len(steps), 6)
        raise SystemExit

    steps.extend([advance] * 5 + [done])
    for _ in range(5):
        with pytest.raises(SystemExit):
            run_now(scripted, 1)
    run_now(scripted, 1)
    assert heard == ["done"]


def test_periodic_work_keeps_its_hour_outlives_a_failure_and_cannot_be_cancelled(admin):
    steps.append(InputError("No."))
    weekly.enqueue()
    assert minutes_left() == 1
    run_now(weekly)
    weekly.enqueue()
    row = Job.objects.get(problem="")
    assert f"{row.due_at:%a %H:%M}" == "Mon 05:00"
    with pytest.raises(InputError):
        cancel_job(job=row, user=admin)


def test_a_job_of_another_release_fails_in_sight():
    Job.objects.create(kind="qa.gone.work", queue="bulk")
    assert "no such job" in Job.objects.get(state="failed").problem


@pytest.mark.django_db(transaction=True)
def test_a_heartbeat_keeps_work_that_outlasts_its_lease(monkeypatch):
    monkeypatch.setattr(leases, "LEASE", timedelta(seconds=0.3))
    with no_worker():
        scripted.enqueue(1)
    with Lease(Job.objects.all()) as lease:
        later = Job.objects.get().due_at + timedelta(seconds=0.3)
        for _ in range(600):
            if is_renewed := lease.held().filter(due_at__gt=later).exists():
                break
            time.sleep(0.05)
        assert is_renewed
