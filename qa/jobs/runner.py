"""Taking a job that is due, running it, and storing what became of it."""

from datetime import datetime, timedelta

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from qa.jobs.kinds import Attempt, Interrupted, Kind, kind_of
from qa.jobs.leases import MOST_ATTEMPTS, Lease, back_off
from qa.jobs.models import Job, JobQuerySet
from scoring.errors import InputError, printable

CUT_SHORT = "The worker stopped on it each time."
UPKEEP_WAIT = timedelta(minutes=1)

State = Job.State


def run_next(jobs: JobQuerySet) -> bool:
    """Run the first of these that is due, and say if there was one. A crash is raised again."""
    with _take(jobs) as lease:
        if not lease.rows:
            return False
        (job,) = lease.rows
        kind = kind_of(job)
        try:
            if job.attempts >= MOST_ATTEMPTS and not kind.is_upkeep:
                raise InputError(CUT_SHORT)
            wait = kind.work(Attempt(lease), *job.args)
        except Interrupted:
            pass
        except KeyboardInterrupt:
            _put_off(lease, timezone.now())
            raise
        except (OperationalError, InterfaceError):
            raise  # The database is away. The job falls due again when its lease ends.
        except Exception as error:
            if isinstance(error, InputError) or hasattr(error, "retryable"):
                _fail(lease, kind, error, printable(str(error)))
                return True
            # Its own message may quote a caller.
            problem = f"callqa failed on it ({type(error).__name__}). See the worker’s log."
            _fail(lease, kind, error, problem)
            raise
        else:
            due_at = kind.next_period() if wait is None else timezone.now() + wait
            _put_off(lease, due_at, failures=0, problem="")
    return True


def stop(jobs: QuerySet[Job], job: Job, state: str, problem: str) -> None:
    with transaction.atomic():
        stopped = jobs.update(state=state, due_at=None, attempts=0, problem=problem)
        if stopped and (on_stop := kind_of(job).on_stop):
            on_stop(problem, *job.args)


@transaction.atomic
def _take(jobs: JobQuerySet) -> Lease[Job]:
    with connection.cursor() as cursor:  # Or two workers could each take one of two twins.
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('take a job'))")
    began, lease = timezone.now(), Lease(jobs.unblocked())
    for job in lease.rows:
        lease.held().update(state=State.RUNNING)
        merged = job.twins().exclude(state=State.RUNNING).exclude(due_at__gt=began)
        Job.objects.filter(pk__in=merged.select_for_update(skip_locked=True)).delete()
    return lease


def _fail(lease: Lease[Job], kind: Kind, error: Exception, problem: str) -> None:
    (job,) = lease.rows
    wait = back_off(error, job.failures, kind.waits if getattr(error, "retryable", False) else ())
    if wait is None and not kind.is_upkeep:
        stop(lease.held(), job, State.FAILED, problem)
    else:
        due_at = timezone.now() + (UPKEEP_WAIT if wait is None else wait)
        _put_off(lease, due_at, failures=job.failures + 1, problem=problem)


def _put_off(lease: Lease[Job], due_at: datetime | None, **changes: object) -> None:
    """With no due time it is done. A twin that is due no later goes on in its place."""
    twins = lease.rows[0].twins().filter(state=State.WAITING)
    if due_at is None or twins.filter(due_at__lte=due_at).exists():
        lease.held().delete()
    else:
        lease.held().update(state=State.WAITING, due_at=due_at, attempts=0, **changes)
