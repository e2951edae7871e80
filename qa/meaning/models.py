from django.db import models

from qa.agents.models import Agent
from qa.calls.models import Call
from qa.rows import Row


class CallVectors(Row):
    """What a call's sentences mean. A trigger deletes it when the call's words change or expire."""

    call = models.OneToOneField(
        Call, primary_key=True, on_delete=models.CASCADE, related_name="vectors"
    )
    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="+")
    of_caller = models.BinaryField(help_text="See scoring.meaning.passages.")
    of_agent = models.BinaryField()

    # What the caller rang for, if they said.
    request = models.BinaryField()
    request_turn = models.PositiveSmallIntegerField(null=True, blank=True)
    request_place = models.PositiveIntegerField(null=True, blank=True)
    topic = models.BigIntegerField(null=True, blank=True, help_text="The key of its first call.")
    typicality = models.FloatField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "call vectors"
