from functools import lru_cache
from typing import TYPE_CHECKING, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.reviews.models import Finding
from qa.rows import Dated, Row
from scoring.call import MAX_NAME_LENGTH
from scoring.scenarios import scenario as plain
from scoring.scenarios.files import parse_scenario
from scoring.scenarios.manners import VARIATIONS

if TYPE_CHECKING:
    from scoring.drafting.scenario.forms import Replacement

_parsed = lru_cache(maxsize=1024)(parse_scenario)


class ScenarioQuerySet(models.QuerySet["Scenario"]):
    def shareable(self) -> Self:
        """Those that may leave the server. Export, the API and remote runs use nothing else."""
        return self.filter(awaits_approval=False)

    def suite(self) -> Self:
        """Those that are run and shown: open, protected and quarantined."""
        return self.exclude(state__in=[Scenario.State.DRAFT, Scenario.State.RETIRED])

    def gating(self) -> Self:
        """Those that can block a release. A quarantine ends on time, swept or not."""
        expired = Q(state=Scenario.State.QUARANTINED, quarantined_until__lte=timezone.now())
        return self.filter(Q(state=Scenario.State.PROTECTED) | expired)

    def open_to(self, user: User) -> Self:
        """Without those that would give away the verdict of a call that `user` is to audit."""
        blind = Call.objects.filter(pk=models.OuterRef("source_call")).blind_to(user)
        return self.exclude(models.Exists(blind)) if user.can_review else self


class Scenario(Dated):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PROTECTED = "protected"
        QUARANTINED = "quarantined"
        RETIRED = "retired"

    class Origin(models.TextChoices):
        WRITTEN = "written", "Your own"
        FAILURE = "failure", "A confirmed failure"
        GOOD_CALL = "good_call", "A well-handled call"
        PROMPT = "prompt", "A rule of the prompt"

    agent = models.ForeignKey(
        Agent, on_delete=models.PROTECT, related_name="scenarios", db_index=False
    )
    text = models.TextField(help_text="The YAML file, with its comments and order of keys.")
    version = models.PositiveIntegerField(default=0)

    # Copied from the text.
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    intent = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    tags = ArrayField(models.CharField(max_length=MAX_NAME_LENGTH), default=list, blank=True)
    safety_critical = models.BooleanField(default=False)
    fingerprint = models.CharField(max_length=24, help_text="A hash of all that affects a run.")

    state = models.CharField(max_length=11, choices=State, default=State.DRAFT)
    quarantine_reason = models.TextField(blank=True)
    quarantined_until = models.DateTimeField(null=True, blank=True)

    origin = models.CharField(max_length=10, choices=Origin, default=Origin.WRITTEN)
    criterion = models.CharField(max_length=60, blank=True, help_text="The failure it came from.")
    source_call = models.ForeignKey(
        Call, null=True, blank=True, on_delete=models.SET_NULL, related_name="scenarios"
    )
    source_finding = models.ForeignKey(
        Finding, null=True, blank=True, on_delete=models.SET_NULL, related_name="scenarios"
    )
    awaits_approval = models.BooleanField(
        default=False, help_text="Nobody has yet cleared this text of callers' details."
    )

    objects = ScenarioQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(name="scenario_name_unique", fields=["agent", "name"]),
            models.CheckConstraint(
                name="scenario_in_the_suite_is_approved",
                condition=Q(awaits_approval=False) | Q(state__in=["draft", "retired"]),
            ),
            models.CheckConstraint(
                name="scenario_quarantine_has_reason_and_expiry",
                condition=~Q(state="quarantined")
                | Q(quarantined_until__isnull=False) & ~Q(quarantine_reason=""),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("scenarios:detail", args=[self.pk])

    @property
    def document(self) -> plain.Scenario:
        return _parsed(self.text)

    @property
    def varied_fingerprints(self) -> set[str]:
        """Of its variations as it now reads, whether it lists them or a gate run asked."""
        return {each.fingerprint for each in self.document.with_variations([*VARIATIONS])[1:]}

    @property
    def is_from_a_call(self) -> bool:
        return self.origin in (self.Origin.FAILURE, self.Origin.GOOD_CALL)


class ScenarioVersion(Dated):
    """One saved text of a scenario. An edit adds a version."""

    scenario = models.ForeignKey(
        Scenario, on_delete=models.CASCADE, related_name="versions", db_index=False
    )
    number = models.PositiveIntegerField()
    text = models.TextField()
    fingerprint = models.CharField(max_length=24)
    author = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    approved_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    approved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(name="scenario_version_unique", fields=["scenario", "number"])
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"


class StateChange(Dated):
    """A step in a scenario's lifecycle."""

    scenario = models.ForeignKey(Scenario, on_delete=models.CASCADE, related_name="changes")
    state = models.CharField(max_length=11, choices=Scenario.State)
    reason = models.TextField(blank=True)
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["-id"]


class Promotion(Row):
    """What stands in for each detail of the source call. It is erased with that call."""

    scenario = models.OneToOneField(Scenario, primary_key=True, on_delete=models.CASCADE)
    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="+")
    replacements = models.JSONField(default=list)
    notes = ArrayField(models.TextField(), default=list, help_text="What the draft had to guess.")

    @property
    def stand_ins(self) -> list["Replacement"]:
        from scoring.drafting.scenario.forms import Replacement  # Slow to import.

        return [Replacement.model_validate(item) for item in self.replacements]
