from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from qa.calls.models import Call
from qa.rows import Row

DAYS = [MinValueValidator(1), MaxValueValidator(36_500)]
PERIODS = ("audio_days", "delivery_days", "transcript_days")
EXEMPTIONS = ("spares_audits", "spares_gold", "spares_sources", "spares_unreadable")


class Retention(Row):
    """How many days callers' data is kept; empty is for ever. One row serves every agent."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    audio_days = models.PositiveIntegerField(null=True, blank=True, validators=DAYS)
    delivery_days = models.PositiveIntegerField(null=True, blank=True, validators=DAYS, default=30)
    transcript_days = models.PositiveIntegerField(null=True, blank=True, validators=DAYS)

    spares_audits = models.BooleanField("calls that await an audit", default=False)
    spares_gold = models.BooleanField("calls with gold labels", default=False)
    spares_sources = models.BooleanField("calls that gave rise to a scenario", default=False)
    spares_unreadable = models.BooleanField("deliveries that could not be read", default=False)
    is_decided = models.BooleanField(
        default=True, help_text="False while the exemptions are an upgrade's, not an admin's."
    )

    class Meta:
        constraints = [models.CheckConstraint(name="one_retention", condition=models.Q(id=1))]

    @property
    def periods(self) -> dict[str, int | None]:
        return {name: getattr(self, name) for name in PERIODS}

    @property
    def choices(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in (*PERIODS, *EXEMPTIONS)}

    @staticmethod
    def current() -> "Retention":
        return Retention.objects.first() or Retention()


class Inspection(Row):
    """Exists until every call from before removal on arrival has been looked at, newest first."""

    next_call = models.BigIntegerField()


class UncleanCall(Row):
    """A stored call that holds a card number, a security code or a national id."""

    call = models.OneToOneField(Call, primary_key=True, on_delete=models.CASCADE, related_name="+")
    is_to_be_cleaned = models.BooleanField(default=False)
