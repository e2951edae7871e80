"""Declaring a kind of job, and asking for one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from qa.jobs.leases import Lease, minutes
from qa.jobs.models import Job, JobQuerySet
from scoring.errors import InputError

AT_ONCE = timedelta()
_A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)


class Interrupted(BaseException):
    """The job was cancelled, or another worker has it. No `except Exception` swallows this."""


class Attempt:
    """What a job's function is given first."""

    def __init__(self, lease: Lease[Job]) -> None:
        self._lease, self.failures = lease, lease.rows[0].failures
        self.was_cut_short = lease.rows[0].attempts > 0

    def is_interrupted(self) -> bool:
        """As of the last heartbeat. Unlike `report`, any thread may ask."""
        return self._lease.is_lost

    def report(self, done: int = 0, total: int = 0) -> None:
        """Show progress. This is where a cancelled job stops."""
        # Work that gets further than last time is not what stopped the worker.
        forgiven = {"attempts": 1} if done > self._lease.rows[0].done else {}
        if not self._lease.held().update(done=done, total=total, **forgiven):
            raise Interrupted

    @contextmanager
    def finish(self, remark: str = "") -> Iterator[None]:
        """A transaction that ends the job, for a result that must be stored exactly once.

        With a `remark` on what it left undone, the job stays in sight as one that failed.
        """
        held, failed = self._lease.held(), {"state": Job.State.FAILED, "due_at": None}
        with transaction.atomic():
            if not (held.update(problem=remark, **failed) if remark else held.delete()[0]):
                raise Interrupted
            yield


Work = Callable[..., timedelta | None]


@dataclass(frozen=True)
class Kind:
    """`work(attempt, *args)` returns None when done, or how long to wait before its next step.

    It may be cut short anywhere and begun again. An `InputError`, or any error that has
    `retryable`, is shown as it stands. A retryable one is tried again after each of `waits`.
    """

    work: Work
    title: str
    queue: str
    waits: Sequence[timedelta] = minutes(1, 5, 20, 60)
    on_stop: Callable[..., object] | None = None
    """Given the problem and the arguments, when it has failed for good or was cancelled."""
    on_retry: Callable[..., object] | None = None
    """Given the arguments, to undo `on_stop`. It may refuse with an `InputError`."""
    is_upkeep: bool = False
    """It never gives up."""
    can_cancel: bool = True
    is_parallel: bool = False
    every: timedelta | None = None
    offset: timedelta = AT_ONCE
    """Periods are counted from this long after a Monday's start, in UTC."""

    @property
    def name(self) -> str:
        return f"{self.work.__module__}.{self.work.__name__}"

    def enqueue(self, *args: Any, after: timedelta = AT_ONCE) -> Job:
        """Part of the caller's transaction. It will begin, at least once, after that commits."""
        return Job.objects.create(
            kind=self.name,
            args=list(args),
            queue=self.queue,
            is_parallel=self.is_parallel,
            due_at=timezone.now() + after,
        )

    def jobs(self, *args: Any) -> JobQuerySet:
        return Job.objects.filter(kind=self.name, args=list(args))

    def next_period(self) -> datetime | None:
        now = timezone.now()
        return (
            now + self.every - (now - _A_MONDAY - self.offset) % self.every if self.every else None
        )


def job(title: str, queue: str, **options: Any) -> Callable[[Work], Kind]:
    """Make a module's function a `Kind`. Stored jobs name it by its path."""
    options.setdefault("is_upkeep", "every" in options)
    options.setdefault("can_cancel", not options["is_upkeep"])
    return partial(Kind, title=title, queue=queue, **options)


def kind_of(job: Job) -> Kind:
    try:
        kind: Kind = import_string(job.kind)
    except ImportError:
        return Kind(_unknown, job.kind, job.queue)
    return kind


def _unknown(*args: object) -> None:
    raise InputError("This release of callqa has no such job.")
