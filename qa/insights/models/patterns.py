from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse

from qa.agents.models import Agent
from qa.calls.models import Call
from qa.rows import Row
from scoring.call import MAX_NAME_LENGTH
from scoring.rubric import Rubric


class Pattern(models.Model):
    """Findings of one criterion, intent and step that are worded alike. Never merged or moved."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="patterns")
    criterion = models.CharField(max_length=60)
    intent = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    step = models.TextField(blank=True)
    features = ArrayField(
        models.IntegerField(), help_text="The first finding's words, hashed: erasing it is safe."
    )

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return " / ".join(filter(None, (self.criterion, self.intent, self.step)))

    def get_absolute_url(self) -> str:
        return reverse("fixes:pattern", args=[self.pk])

    def title(self, rubric: Rubric) -> str:
        step = f": {self.step.replace('_', ' ')}" if self.step else ""
        # An intent that the rubric does not know is the source's own text, and could be anything.
        intent = self.intent.replace("_", " ") if self.intent in rubric.intents else "other"
        calls = f" on {intent} calls" if self.intent else ""
        return f"{rubric.title_of(self.criterion)}{step}{calls}"


class Occurrence(Row):
    """A pattern in one call, with its first finding there. Rebuilt when the call changes."""

    pattern = models.ForeignKey(
        Pattern, on_delete=models.CASCADE, related_name="occurrences", db_index=False
    )
    call = models.ForeignKey(
        Call, on_delete=models.CASCADE, related_name="occurrences", db_index=False
    )
    occurred_at = models.DateTimeField()
    awaits_audit = models.BooleanField()
    reason = models.TextField(blank=True)
    quote = models.TextField(blank=True)
    turn = models.PositiveSmallIntegerField(null=True, blank=True)
    is_confirmed = models.BooleanField()
    lost_booking = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="occurrence_unique", fields=["call", "pattern"])
        ]
        indexes = [models.Index(name="occurrence_newest", fields=["pattern", "-occurred_at"])]
