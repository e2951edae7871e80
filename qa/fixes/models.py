"""A pattern that someone has taken on, its drafts, and the calls that show whether it worked."""

from datetime import datetime
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.deployments.models import Deployment
from qa.insights.models.patterns import Pattern
from qa.releases.models import Candidate
from qa.rows import Dated, Row
from qa.scenarios.models import AgentUnderTest
from scoring.gate.verification import Verification

TARGET = ("agent_id", "criterion", "intent", "step")
"""The fields of a pattern that say which failure it is."""


class Fix(Dated):
    """One attempt at one failure: its pattern's criterion, intent and step, however worded."""

    class Result(models.TextChoices):
        TOO_FEW = "too_few", "Too few calls"
        VERIFIED = "verified"
        NOT_FIXED = "not_fixed", "Not fixed"
        CONFOUNDED = "confounded"
        REGRESSED = "regressed"

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="fixes")
    pattern = models.ForeignKey(Pattern, on_delete=models.RESTRICT, related_name="fixes")
    title = models.CharField(max_length=200)
    hypothesis = models.TextField(max_length=2000)
    owner = models.ForeignKey(User, on_delete=models.PROTECT, related_name="fixes")
    calls = models.ManyToManyField(
        Call, related_name="fixes", help_text="Those that prompted it. No comparison counts them."
    )
    candidate = models.ForeignKey(
        Candidate, null=True, blank=True, on_delete=models.PROTECT, related_name="fixes"
    )
    deployment = models.ForeignKey(
        Deployment, null=True, blank=True, on_delete=models.RESTRICT, related_name="fixes"
    )
    closed_at = models.DateTimeField(null=True, blank=True)

    # Copied from the latest comparison.
    verdict = models.CharField(max_length=10, choices=Result, blank=True)
    sentence = models.TextField(blank=True)
    verdict_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "fixes"
        constraints = [
            models.UniqueConstraint(
                name="one_fix_under_way",
                fields=["pattern"],
                condition=Q(deployment=None, closed_at=None),
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("fixes:fix", args=[self.pk])

    def patterns(self) -> models.QuerySet[Pattern]:
        """Every wording of its failure, so that a judge's new turn of phrase is no cure."""
        return Pattern.objects.filter(**{name: getattr(self.pattern, name) for name in TARGET})

    @property
    def live_at(self) -> datetime | None:
        return self.deployment.live_at if self.deployment else None

    @property
    def is_in_hand(self) -> bool:
        """Its candidate can still change."""
        return self.deployment_id is None and self.closed_at is None


class Draft(Dated):
    """An edit of the baseline's prompt, asked of a model or typed. Rows are only added."""

    class State(models.TextChoices):
        WAITING = "waiting"
        READY = "ready"
        FAILED = "failed"

    fix = models.ForeignKey(Fix, on_delete=models.CASCADE, related_name="drafts")
    state = models.CharField(max_length=7, choices=State, default=State.WAITING)
    baseline = models.ForeignKey(AgentUnderTest, on_delete=models.PROTECT, related_name="+")
    candidate = models.ForeignKey(
        Candidate, null=True, blank=True, on_delete=models.PROTECT, related_name="drafts"
    )
    model = models.CharField(max_length=100, blank=True, help_text="Empty if a person typed it.")
    rationale = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    cost_usd = models.FloatField(default=0)
    unpriced = models.BooleanField(
        default=False, db_default=False, help_text="Some of the cost is assumed."
    )
    author = models.ForeignKey(
        User,
        null=True,
        on_delete=models.PROTECT,
        related_name="+",
        help_text="Empty for the weekly draft, which goes on to the gate by itself.",
    )

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                name="one_draft_waiting", fields=["fix"], condition=Q(state="waiting")
            )
        ]


class Comparison(Dated):
    """A deployed fix's calls before and after, under one detector. Counting again adds a row."""

    fix = models.ForeignKey(Fix, on_delete=models.CASCADE, related_name="comparisons")
    detector = models.CharField(
        max_length=120, help_text="The judge's version, and a hash of what the rubric's words mean."
    )
    plan = models.JSONField()
    result = models.JSONField(default=dict)
    detector_changed_at = models.DateTimeField(
        null=True, blank=True, help_text="When the first call that another detector scored began."
    )
    replaced_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_comparison_stands", fields=["fix"], condition=Q(replaced_at=None)
            )
        ]

    @cached_property
    def verification(self) -> Verification:
        return Verification.model_validate(self.result)


class Observation(Row):
    """What the detector saw in one call. It outlives the call, so erasing changes no verdict."""

    comparison = models.ForeignKey(
        Comparison, on_delete=models.CASCADE, related_name="observations", db_index=False
    )
    call = models.ForeignKey(
        Call, on_delete=models.DO_NOTHING, db_constraint=False, related_name="+", db_index=False
    )
    is_after = models.BooleanField()
    placed_at = models.DateTimeField(help_text="The call's start, unless it joined late.")
    failed = models.BooleanField()
    other_failure = models.BooleanField(help_text="Another criterion capped it.")
    after_hours = models.BooleanField()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(name="observation_unique", fields=["comparison", "call"])
        ]
