"""Running totals, so that a page reads a row a day instead of a row a call."""

from django.db import models
from django.db.models import Q

from qa.agents.models import Agent
from qa.calls.models import Call
from qa.rows import Row
from scoring.call import MAX_NAME_LENGTH


class ChangedCall(Row):
    """A live call to count again. A trigger on the calls' table adds these, so none is missed."""

    agent_id = models.BigIntegerField()
    call_id = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(name="changed_call_by_agent", fields=["agent_id", "id"])]


class CountedCall(Row):
    """What one call last added to the totals. It outlives the call, to be taken off them again."""

    call = models.OneToOneField(
        Call,
        primary_key=True,
        on_delete=models.DO_NOTHING,
        db_constraint=False,
        related_name="counted",
    )
    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="+", db_index=False)
    occurred_at = models.DateTimeField()
    day = models.DateField(help_text="The day whose total holds it.")
    agent_version = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    awaits_audit = models.BooleanField()
    counts = models.JSONField()
    booking = models.CharField(
        max_length=121, blank=True, help_text="If eligible: `booked`, or the cause of the miss."
    )
    booking_turn = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="The turn that shows the cause."
    )
    needs_follow_up = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(
                name="counted_by_booking",
                fields=["agent", "booking", "-occurred_at"],
                condition=~Q(booking=""),
            ),
            models.Index(
                name="counted_missed",
                fields=["agent", "-occurred_at"],
                condition=~Q(booking="") & ~Q(booking="booked"),
            ),
            models.Index(
                name="counted_follow_ups",
                fields=["agent", "-occurred_at"],
                condition=Q(needs_follow_up=True),
            ),
        ]


class Calendar(Row):
    """The time zone in which an agent's calls are sorted into days. With no row, it is UTC."""

    agent = models.OneToOneField(
        Agent, primary_key=True, on_delete=models.CASCADE, related_name="calendar"
    )
    time_zone = models.TextField()


class DayTotal(Row):
    """The sum of the counts of one day's calls to one version of an agent."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    agent_version = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    awaits_audit = models.BooleanField(help_text="Kept apart, since reviewers may not see them.")
    counts = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="day_total_unique", fields=["agent", "day", "agent_version", "awaits_audit"]
            )
        ]
