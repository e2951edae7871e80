import uuid
from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call, Turn
from qa.rows import Dated, Row
from scoring.call import MAX_NAME_LENGTH


def recording_path(recording: "Recording", name: str) -> str:
    name = uuid.uuid4().hex
    return f"recordings/{name[:2]}/{name}"


class RecordingQuerySet(models.QuerySet["Recording"]):
    def of_calls(self, calls: QuerySet[Call]) -> Self:
        same = calls.filter(agent=OuterRef("agent"), external_id=OuterRef("external_id"))
        return self.filter(Exists(same))


class Recording(Row):
    """A call's audio. Deleting it also deletes its file.

    It names its call by id and not by key, because it may arrive before the transcript.
    """

    class Source(models.TextChoices):
        ELEVENLABS = "elevenlabs", "ElevenLabs"
        TWILIO = "twilio"
        UPLOAD = "upload"

    class Status(models.TextChoices):
        FETCHING = "fetching"
        STORED = "stored"
        FAILED = "failed"
        WITHHELD = "withheld"

    agent = models.ForeignKey(
        Agent, on_delete=models.PROTECT, related_name="recordings", db_index=False
    )
    external_id = models.CharField(max_length=MAX_NAME_LENGTH)
    source = models.CharField(max_length=10, choices=Source)
    status = models.CharField(max_length=8, choices=Status, default=Status.STORED)
    cause = models.TextField(blank=True, help_text="Why it could not be fetched, or was withheld.")
    file = models.FileField(upload_to=recording_path, blank=True)
    content_type = models.CharField(max_length=30, blank=True)
    size = models.PositiveIntegerField(default=0)
    offset_s = models.FloatField(default=0, help_text="How far into the call the audio begins.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    check_due_at = models.DateTimeField(
        null=True, blank=True, default=timezone.now, help_text="See qa.ingest.silences."
    )
    silenced = models.JSONField(default=list, blank=True, help_text="Spans of the call's time.")
    outline = models.JSONField(null=True, blank=True, help_text="Its loudness, for the waveform.")
    gave_timings = models.BooleanField(
        db_default=False, help_text="Whether its call's speech times were measured from it."
    )

    objects = RecordingQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                name="recording_due",
                fields=["check_due_at"],
                condition=Q(check_due_at__isnull=False),
            )
        ]
        constraints = [
            models.UniqueConstraint(name="recording_unique", fields=["agent", "external_id"]),
            models.CheckConstraint(
                name="a_stored_recording_has_a_file", condition=~Q(status="stored", file="")
            ),
        ]


class Mistranscription(Dated):
    """A reviewer's word that a turn's text is not what was said."""

    turn = models.OneToOneField(Turn, on_delete=models.CASCADE, related_name="mistranscription")
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")


class Correction(Row):
    """A person's change to a transcript that was made here. Undoing it deletes it."""

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="corrections")
    turn = models.OneToOneField(
        Turn,
        null=True,
        on_delete=models.CASCADE,
        related_name="+",
        help_text="Empty for a swap of the two speakers.",
    )
    heard = models.TextField(blank=True, help_text="The turn's text as it was transcribed.")
    is_moved = models.BooleanField(default=False, help_text="It was given to the other speaker.")
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_swap_a_call", fields=["call"], condition=Q(turn=None))
        ]
