"""The stored events that a call is built from."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone

from qa.agents.models import Agent
from qa.calls.models.call import Call
from qa.rows import Row
from scoring.call import MAX_NAME_LENGTH

READING = 2
"""Raise it when the readers are mended, so that a source that is read again replaces its call."""


class SourceEvent(Row):
    class Kind(models.TextChoices):
        TRANSCRIPT = "transcript"
        """A call without its turns, which are stored once, as `Turn` rows."""
        EVIDENCE = "evidence"
        CONFLICT = "conflict"
        """A whole, different call that came under an id that was taken."""

    agent = models.ForeignKey(Agent, on_delete=models.PROTECT, related_name="+", db_index=False)
    call = models.ForeignKey(
        Call,
        null=True,
        on_delete=models.CASCADE,
        related_name="source_events",
        help_text="Empty while evidence waits for its transcript.",
    )
    kind = models.CharField(max_length=10, choices=Kind)
    call_ids = ArrayField(
        models.CharField(max_length=MAX_NAME_LENGTH),
        db_default=[],
        help_text="The ids and aliases by which evidence names its call.",
    )
    payload = models.JSONField()
    reading = models.PositiveSmallIntegerField(
        db_default=0, help_text="Of a transcript: `READING` when its source was read."
    )
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            GinIndex(name="event_waiting", fields=["call_ids"], condition=Q(call=None)),
            models.Index(name="event_conflicts", fields=["agent"], condition=Q(kind="conflict")),
        ]
        constraints = [
            models.CheckConstraint(
                name="only_evidence_waits", condition=Q(call__isnull=False) | Q(kind="evidence")
            )
        ]


class Alias(Row):
    """Another system's id for a call, such as Twilio's CallSid."""

    agent = models.ForeignKey(Agent, on_delete=models.PROTECT, related_name="+", db_index=False)
    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="aliases")
    name = models.CharField(max_length=MAX_NAME_LENGTH)

    class Meta:
        verbose_name_plural = "aliases"
        constraints = [models.UniqueConstraint(name="alias_unique", fields=["agent", "name"])]
