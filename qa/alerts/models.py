"""What people should hear of, where they hear it, and what was sent."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from qa.agents.models import Agent
from qa.calls.models import Call
from qa.jobs.models import job_of
from qa.rows import Dated, Row
from qa.worklists.models import SavedView


class Topic(models.TextChoices):
    """Most urgent first, which is their order in a message."""

    REGRESSED_FIX = "regressed_fix", "A fix regressed"
    SUSPENDED_JUDGE = "suspended_judge", "The judge was suspended"
    NO_CALLS = "no_calls", "No calls are arriving"
    SCORING_BACKLOG = "scoring_backlog", "Calls are waiting to be scored"
    UNSCORABLE = "unscorable", "More calls cannot be scored"
    CAPPED_CALL = "capped_call", "A call was capped"
    MISSED_CAP = "missed_cap", "The judge missed a cap"
    REVIEW_BACKLOG = "review_backlog", "Flagged calls are piling up"
    DIGEST = "digest", "Weekly digest"


class Alert(Dated):
    """One thing that happened. Its text never holds a caller's words or details."""

    class State(models.TextChoices):
        NEW = "new"
        TOLD = "told"
        QUIET = "quiet", "Sent to nobody"

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=20, choices=Topic)
    key = models.CharField(max_length=100, help_text="Tells it from others of its kind.")
    text = models.TextField()
    path = models.TextField(help_text="The page that shows it.")
    call = models.ForeignKey(
        Call, null=True, on_delete=models.CASCADE, related_name="+", help_text="If it names one."
    )
    state = models.CharField(max_length=5, choices=State, default=State.NEW)
    is_ongoing = models.BooleanField(default=False, help_text="A condition that still holds.")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="alert_raised_once", fields=["agent", "kind", "key"]),
            models.UniqueConstraint(
                name="alert_ongoing_once", fields=["agent", "kind"], condition=Q(is_ongoing=True)
            ),
        ]
        indexes = [models.Index(name="alert_new", fields=["id"], condition=Q(state="new"))]

    def __str__(self) -> str:
        return self.text


class Channel(Dated):
    """One mailbox or chat room, and what it wants to hear."""

    class Kind(models.TextChoices):
        EMAIL = "email"
        WEBHOOK = "webhook"

    kind = models.CharField(max_length=7, choices=Kind)
    name = models.CharField(max_length=300, help_text="The address, or a hint of a webhook's.")
    encrypted_url = models.TextField(blank=True)
    agent = models.ForeignKey(
        Agent, null=True, on_delete=models.CASCADE, related_name="+", help_text="Empty: all."
    )
    topics = ArrayField(models.CharField(max_length=20, choices=Topic))
    site = models.TextField(help_text="Where links lead if the server has no public address.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def hears_of(self, agent_id: int | None) -> bool:
        return self.agent_id in (None, agent_id)


class Watch(Row):
    """A saved view whose new calls a channel hears of."""

    view = models.OneToOneField(SavedView, on_delete=models.PROTECT, related_name="watch")
    channel = models.ForeignKey(Channel, on_delete=models.CASCADE, related_name="+")
    known = ArrayField(models.BigIntegerField(), help_text="The recent calls that are no news.")
    told_at = models.DateTimeField(null=True, blank=True)


class Message(Dated):
    """One message to one channel."""

    channel = models.ForeignKey(Channel, on_delete=models.CASCADE, related_name="messages")
    alerts = models.ManyToManyField(Alert, related_name="messages")
    week = models.DateField(null=True, blank=True, help_text="A scheduled digest's Monday.")
    subject = models.TextField()
    body = models.TextField()
    job = job_of("qa.alerts.outbox.send_message")
    sent_at = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    problem = models.TextField(blank=True, help_text="Why the latest failed attempt failed.")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_digest_a_week", fields=["channel", "week"])
        ]

    def __str__(self) -> str:
        return self.subject
