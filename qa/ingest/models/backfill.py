from django.db import models
from django.db.models import Q
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.jobs.models import job_of
from qa.rows import Row


class Backfill(models.Model):
    """One pass over the conversations that ElevenLabs holds for a period."""

    class Status(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="backfills")
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    is_scheduled = models.BooleanField(default=False)
    elevenlabs_agent_id = models.CharField(max_length=100)
    since = models.DateTimeField()
    until = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=7, choices=Status, default=Status.RUNNING)
    cursor = models.TextField(blank=True, help_text="The page to go on from.")
    cause = models.TextField(blank=True, help_text="Why it failed.")
    job = job_of("qa.ingest.backfill_pages.fetch_page")

    added = models.PositiveIntegerField(default=0)
    known = models.PositiveIntegerField(default=0)
    unreadable = models.PositiveIntegerField(default=0)
    unfinished_since = models.DateTimeField(
        null=True, blank=True, help_text="The start of the earliest call that was not over."
    )

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                name="one_running_backfill", fields=["agent"], condition=Q(status="running")
            )
        ]

    def __str__(self) -> str:
        counts = f"{self.added:,} added, {self.known:,} already here"
        return f"{counts}, {self.unreadable:,} unreadable" if self.unreadable else counts


class BackfillSchedule(Row):
    """While an agent has one, its calls are fetched every few minutes."""

    agent = models.OneToOneField(Agent, on_delete=models.CASCADE, related_name="backfill_schedule")
    covered_until = models.DateTimeField(help_text="Every call begun before this was looked at.")
