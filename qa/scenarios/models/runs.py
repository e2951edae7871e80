from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.rows import Dated
from qa.scenarios.models.scenario import Scenario
from scoring.call import MAX_NAME_LENGTH
from scoring.scenarios.run import Run as PlainRun

IS_HERE = ~Q(path="") | Q(definition__isnull=False)
"""Of an agent under test that this server can run."""


class AgentUnderTest(models.Model):
    """One exact version of the user's agent. Its path only ever comes from a command."""

    agent = models.ForeignKey(
        Agent, on_delete=models.PROTECT, related_name="under_test", db_index=False
    )
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    identity = models.CharField(max_length=24)
    path = models.TextField(blank=True, help_text="Empty if it only ever ran on another machine.")
    definition = models.JSONField(
        null=True, blank=True, help_text="In place of a path, if it was described in the browser."
    )
    kind = models.CharField(max_length=20)
    description = models.TextField(blank=True)
    revision = models.TextField(blank=True)
    model = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    settings = models.JSONField(default=dict, blank=True)
    prompt = models.TextField(blank=True)
    rules = models.TextField(blank=True)
    is_baseline = models.BooleanField(default=False, help_text="It is what callers reach today.")
    registered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "agents under test"
        constraints = [
            models.UniqueConstraint(name="agent_under_test_unique", fields=["agent", "identity"]),
            models.UniqueConstraint(
                name="one_baseline_an_agent", fields=["agent"], condition=Q(is_baseline=True)
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_here(self) -> bool:
        return bool(self.path or self.definition)


class Trial(Dated):
    """A request that the worker run one scenario on one agent."""

    class Purpose(models.TextChoices):
        RUN = "run"
        STABILITY = "stability", "Stability check"

    scenario = models.ForeignKey(Scenario, on_delete=models.CASCADE, related_name="trials")
    under_test = models.ForeignKey(AgentUnderTest, on_delete=models.CASCADE, related_name="+")
    purpose = models.CharField(max_length=9, choices=Purpose, default=Purpose.RUN)
    requested_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    is_waiting = models.BooleanField(default=True)
    error = models.TextField(blank=True, help_text="Why nothing ran.")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                name="trial_waits_once",
                fields=["scenario", "under_test", "purpose"],
                condition=Q(is_waiting=True),
            )
        ]


class Run(Dated):
    """One scenario played once. Never edited."""

    class Status(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"
        ERROR = "error"

    scenario = models.ForeignKey(
        Scenario, on_delete=models.CASCADE, related_name="runs", db_index=False
    )
    under_test = models.ForeignKey(AgentUnderTest, on_delete=models.CASCADE, related_name="runs")
    trial = models.ForeignKey(Trial, null=True, on_delete=models.CASCADE, related_name="runs")
    fingerprint = models.CharField(max_length=24, help_text="The scenario's, when it was run.")
    status = models.CharField(max_length=6, choices=Status)
    score = models.FloatField(null=True, blank=True)
    result = models.JSONField(help_text="The call, ledger, assertions and scorecard.")

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(
                name="run_by_scenario", fields=["scenario", "fingerprint", "under_test", "-id"]
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("scenarios:run", args=[self.pk])

    @cached_property
    def plain(self) -> PlainRun:
        return PlainRun.model_validate(self.result)
