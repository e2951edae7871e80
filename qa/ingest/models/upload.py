import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models

from qa.accounts.models import User
from qa.agents.models import SHARE, Agent
from qa.jobs.models import job_of
from qa.rows import Dated

MAX_FILE_NAME_LENGTH = 255


def upload_path(upload: "Upload", name: str) -> str:
    return f"uploads/{uuid.uuid4().hex}"


class Upload(Dated):
    """A file of calls given in the browser. The file itself is kept only until it is imported."""

    class Status(models.TextChoices):
        HELD = "held"
        """Until a person has seen how its first call was read."""
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    agent = models.ForeignKey(Agent, on_delete=models.PROTECT, related_name="uploads")
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    name = models.CharField(max_length=MAX_FILE_NAME_LENGTH)
    file = models.FileField(upload_to=upload_path, blank=True)
    size = models.PositiveBigIntegerField()
    audit_rate = models.FloatField(validators=SHARE)
    agent_speaker = models.TextField(
        blank=True, db_default="", help_text="If the file does not say."
    )
    has_recordings = models.BooleanField(db_default=False, default=False)
    agent_channel = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="In recordings that have two."
    )

    status = models.CharField(max_length=7, choices=Status, default=Status.WAITING)
    job = job_of(
        "qa.ingest.upload_import.import_upload", "qa.ingest.upload_transcription.transcribe_upload"
    )

    summary = models.TextField(blank=True)
    problem_count = models.PositiveIntegerField(default=0)
    problems = ArrayField(models.TextField(), default=list, blank=True, help_text="The first ones.")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                name="upload_rate_is_a_probability", condition=models.Q(audit_rate__range=(0, 1))
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def progress(self) -> float:
        if self.status == self.Status.DONE:
            return 1
        return job.done / job.total if (job := self.job) and job.total else 0

    @property
    def is_under_way(self) -> bool:
        return self.status in (self.Status.WAITING, self.Status.RUNNING)
