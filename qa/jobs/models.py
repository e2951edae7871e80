from typing import Any, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from qa.rows import Dated


class Queue(models.TextChoices):
    """Each has threads of its own, so that none waits for another."""

    LIVE = "live"
    """Short work on arriving calls."""
    JUDGE = "judge"
    """Work that someone is waiting for, and that itself waits on a model or a vendor."""
    BULK = "bulk"
    AUDIO = "audio"


class JobQuerySet(models.QuerySet["Job"]):
    def under_way(self) -> Self:
        return self.filter(due_at__isnull=False)

    def unblocked(self) -> Self:
        """Without those that wait for the same work to end."""
        twins = Job.objects.filter(kind=OuterRef("kind"), args=OuterRef("args"))
        running = Exists(twins.filter(state=Job.State.RUNNING, is_parallel=False))
        return self.under_way().filter(Q(state=Job.State.RUNNING) | ~running)


class Job(Dated):
    """Work that is still to do, or that stopped. One that succeeds is deleted.

    Asking only inserts, and so waits for no lock. Twins are merged when one of them is taken.
    """

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=200, help_text="The dotted path of its function.")
    args = models.JSONField(default=list, blank=True, help_text="Keys, never a call's words.")
    queue = models.CharField(max_length=5, choices=Queue)
    is_parallel = models.BooleanField(default=False, help_text="It may run beside its twins.")
    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    due_at = models.DateTimeField(
        null=True, blank=True, default=timezone.now, help_text="While it runs, its lease's end."
    )
    attempts = models.PositiveSmallIntegerField(default=0, help_text="Begun and never ended.")
    failures = models.PositiveIntegerField(default=0, help_text="In a row.")
    problem = models.TextField(blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(name="job_due", fields=["queue", "due_at"]),
            models.Index(name="job_twins", fields=["kind", "args"]),
        ]
        constraints = [
            models.CheckConstraint(
                name="a_job_under_way_is_due",
                condition=Q(state__in=["waiting", "running"], due_at__isnull=False)
                | Q(state__in=["failed", "cancelled"], due_at=None),
            )
        ]

    def twins(self) -> JobQuerySet:
        return Job.objects.filter(kind=self.kind, args=self.args).exclude(pk=self.pk)


def job_of(*kinds: str) -> Any:
    """A model's property: the job of these kinds that is under way for a row, or None."""
    return property(
        lambda row: Job.objects.under_way().filter(kind__in=kinds, args=[row.pk]).first()
    )
