import hashlib
import uuid
from typing import Any, Self

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone

from qa.agents.models import Agent
from qa.calls.bulk import execute_bound
from qa.rows import Row
from scoring.call import MAX_NAME_LENGTH
from scoring.errors import InputError, printable


class Sender(models.TextChoices):
    ELEVENLABS = "elevenlabs", "ElevenLabs"
    RETELL = "retell"
    VAPI = "vapi"
    TWILIO = "twilio"
    SERVICE = "service", "Your service"


def body_path(delivery: "Delivery", name: str) -> str:
    return f"deliveries/{uuid.uuid4().hex}"


class Delivery(Row):
    """One authenticated request, byte for byte. Deleting it also deletes its file."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        READ = "read"
        IGNORED = "ignored"
        """Understood, but about nothing that we score."""
        UNREADABLE = "unreadable"

    agent = models.ForeignKey(
        Agent, on_delete=models.PROTECT, related_name="deliveries", db_index=False
    )
    sender = models.CharField(max_length=10, choices=Sender)
    digest = models.CharField(max_length=64, help_text="Of the body, so that a repeat is one row.")
    body = models.BinaryField(blank=True, default=b"")
    file = models.FileField(upload_to=body_path, blank=True, help_text="Holds a large body.")
    size = models.PositiveIntegerField()
    received_at = models.DateTimeField(default=timezone.now)

    # The work of reading. The row, not the broker, says what is still to do.
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    due_at = models.DateTimeField(null=True, blank=True, default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    cause = models.TextField(blank=True, help_text="Why it was ignored or could not be read.")

    # What it is about, as far as the body says. Filled in when it is read.
    event = models.CharField(max_length=60, blank=True)
    call_ids = ArrayField(models.CharField(max_length=MAX_NAME_LENGTH), default=list, blank=True)
    caller = models.CharField(max_length=20, blank=True, help_text="As `unpunctuated` gives it.")

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [
            models.UniqueConstraint(name="delivery_unique", fields=["agent", "sender", "digest"]),
            models.CheckConstraint(
                name="a_waiting_delivery_is_due",
                condition=Q(status="waiting", due_at__isnull=False)
                | (~Q(status="waiting") & Q(due_at=None)),
            ),
        ]
        indexes = [
            models.Index(name="delivery_by_sender", fields=["agent", "sender", "-id"]),
            models.Index(name="delivery_by_age", fields=["received_at"]),
            models.Index(name="delivery_due", fields=["due_at"], condition=Q(due_at__isnull=False)),
            models.Index(
                name="delivery_not_read",
                fields=["status", "agent", "-id"],
                condition=~Q(status="read"),
            ),
            models.Index(name="delivery_by_caller", fields=["caller"], condition=~Q(caller="")),
            GinIndex(name="delivery_by_call", fields=["call_ids"], condition=~Q(call_ids=[])),
        ]

    @classmethod
    def of(cls, agent: Agent, sender: str, body: bytes, **fields: Any) -> Self:
        digest = hashlib.sha256(body).hexdigest()
        return cls(agent=agent, sender=sender, body=body, size=len(body), digest=digest, **fields)

    def settle(self, status: str, cause: str = "") -> None:
        self.status, self.cause, self.due_at = status, printable(cause), None

    def keep(self) -> None:
        """Insert it unless the same body is there. Safe when both arrive at the same moment."""
        # Not `bulk_create`: its sender is waiting, and that takes three times as long.
        fields = [field for field in self._meta.concrete_fields if not field.primary_key]
        execute_bound(
            f"INSERT INTO ingest_delivery ({', '.join(field.attname for field in fields)})"
            f" VALUES ({', '.join(['%s'] * len(fields))}) ON CONFLICT DO NOTHING",
            [field.get_prep_value(field.value_from_object(self)) for field in fields],
        )

    def content(self, limit: int | None = None) -> bytes:
        if not self.file:
            return bytes(self.body)[:limit]
        try:
            with self.file.open("rb") as file:
                content: bytes = file.read(limit)
        except FileNotFoundError:
            raise InputError("Its file is missing, perhaps left out of a backup.") from None
        return content


class Refusal(models.Model):
    """A tally of requests turned away. Anyone can cause one, so nothing that they sent is kept."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="refusals")
    sender = models.CharField(max_length=10, choices=Sender)
    cause = models.CharField(max_length=300)
    count = models.PositiveBigIntegerField(default=1)
    last_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-last_at"]
        constraints = [
            models.UniqueConstraint(name="refusal_unique", fields=["agent", "sender", "cause"])
        ]

    def __str__(self) -> str:
        return self.cause
