"""What was said and done on a call. Numbers start at 1 and never change.

Turns and tool calls have no foreign key constraint, since checking one for every row took a fifth
of an import's time. They are only written under the agent's lock, which deleting a call takes too.
"""

from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models

from qa.calls.models.call import Call
from qa.rows import Row
from scoring.call import MAX_NAME_LENGTH


class Turn(models.Model):
    class Speaker(models.TextChoices):
        AGENT = "agent"
        CALLER = "caller"

    call = models.ForeignKey(
        Call, on_delete=models.CASCADE, related_name="turns", db_index=False, db_constraint=False
    )
    number = models.PositiveSmallIntegerField()
    speaker = models.CharField(max_length=6, choices=Speaker)
    text = models.TextField()
    at_s = models.FloatField(null=True, blank=True)
    latency_ms = models.PositiveIntegerField(null=True, blank=True)
    latency_is_lower_bound = models.BooleanField(default=False)
    interrupted = models.BooleanField(default=False)
    speech = models.JSONField(null=True, blank=True, help_text="Each start and end, in seconds.")

    class Meta:
        ordering = ["call_id", "number"]
        constraints = [models.UniqueConstraint(name="turn_unique", fields=["call", "number"])]

    def __str__(self) -> str:
        return f"Turn {self.number}"


class ToolCall(Row):
    call = models.ForeignKey(
        Call,
        on_delete=models.CASCADE,
        related_name="tool_calls",
        db_index=False,
        db_constraint=False,
    )
    number = models.PositiveSmallIntegerField()
    key = models.TextField(help_text="Finds this tool call again when late evidence arrives.")
    external_id = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    after_turn = models.PositiveSmallIntegerField()
    arguments = models.JSONField(null=True, blank=True)
    result = models.JSONField(null=True, blank=True)
    status = models.CharField(max_length=7)
    attempts = models.PositiveSmallIntegerField(default=1)
    latency_ms = models.PositiveIntegerField(null=True, blank=True)
    reported_by = models.CharField(max_length=8)

    class Meta:
        ordering = ["call_id", "number"]
        constraints = [models.UniqueConstraint(name="tool_call_unique", fields=["call", "number"])]


class SearchText(Row):
    """A call's words and fields, in a table of their own so that scoring never rewrites these."""

    call = models.OneToOneField(
        Call, primary_key=True, on_delete=models.CASCADE, related_name="search_text"
    )
    words = SearchVectorField()
    fields = models.JSONField(db_default={}, help_text="See qa.calls.fields.")

    class Meta:
        indexes = [
            GinIndex(name="call_words", fields=["words"]),
            GinIndex(name="call_fields", fields=["fields"], opclasses=["jsonb_path_ops"]),
        ]
