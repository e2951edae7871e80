from datetime import timedelta
from functools import cached_property
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent, JudgeVersion, RubricVersion
from qa.jobs.models import job_of
from qa.rows import Dated, Row
from qa.scenarios.models import AgentUnderTest, Run, Scenario
from scoring.gate.plan import Party, Plan
from scoring.gate.report import Report

SILENT_FOR = timedelta(minutes=15)
"""A gate run that has stored nothing for this long has lost whatever was running it."""


class GateOutcome(models.TextChoices):
    PASS = "pass"
    BLOCK = "block"
    INCONCLUSIVE = "inconclusive"


class Candidate(Dated):
    """A proposed change: one exact version of the agent, and what it is meant to put right."""

    agent = models.ForeignKey(Agent, on_delete=models.PROTECT, related_name="candidates")
    under_test = models.OneToOneField(
        AgentUnderTest, on_delete=models.PROTECT, related_name="candidate"
    )
    hypothesis = models.TextField(blank=True)
    targets = models.ManyToManyField(
        Scenario, blank=True, related_name="+", help_text="If none, every open scenario."
    )
    criteria = ArrayField(
        models.CharField(max_length=60),
        default=list,
        blank=True,
        help_text="The kinds of finding that it should make rarer.",
    )
    author = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.under_test.name

    def standing_blocks(self) -> models.QuerySet["GateRun"]:
        return self.gate_runs.filter(blocks=True, override=None)


class GateRunQuerySet(models.QuerySet["GateRun"]):
    def for_lists(self) -> Self:
        related = self.select_related("agent", "candidate__under_test", "baseline")
        return related.defer("plan_data", "report_data").order_by("-id")


class GateRun(Dated):
    """One comparison. Asking for the same one again finds this row, with its runs."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        STOPPED = "stopped"
        FINISHED = "finished"

    agent = models.ForeignKey(Agent, on_delete=models.PROTECT, related_name="gate_runs")
    candidate = models.ForeignKey(
        Candidate, on_delete=models.PROTECT, related_name="gate_runs", db_index=False
    )
    baseline = models.ForeignKey(AgentUnderTest, on_delete=models.PROTECT, related_name="+")
    pinned = models.ForeignKey(
        AgentUnderTest, null=True, blank=True, on_delete=models.PROTECT, related_name="+"
    )
    rubric_version = models.ForeignKey(RubricVersion, on_delete=models.PROTECT, related_name="+")
    judge = models.ForeignKey(
        JudgeVersion,
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="+",
        help_text="Empty: records only.",
    )
    hypothesis = models.TextField(blank=True, help_text="The candidate's, when this was asked for.")
    rule = models.CharField(max_length=20)
    key = models.CharField(max_length=24, help_text="A hash of all that the verdict depends on.")
    plan_data = models.JSONField("plan")
    scenario_ids = models.JSONField(help_text="By the name that each had in the plan.")

    state = models.CharField(max_length=8, choices=State, default=State.RUNNING)
    problem = models.TextField(blank=True, help_text="Why it stopped.")
    job = job_of("qa.releases.runner.play_queued")
    cost_usd = models.FloatField(default=0)
    unpriced = models.BooleanField(
        default=False, db_default=False, help_text="Some of the cost is assumed."
    )

    verdict = models.CharField(max_length=12, choices=GateOutcome, blank=True)
    blocks = models.BooleanField(
        default=False, help_text="Its own runs block, as opposed to those of an earlier gate run."
    )
    reason = models.TextField(blank=True, help_text="The report's first.")
    report_data = models.JSONField("report", null=True, blank=True)
    standing = models.JSONField(null=True, blank=True, help_text="The judge's, at the verdict.")

    author = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    updated_at = models.DateTimeField(default=timezone.now)

    objects = GateRunQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(name="gate_run_unique", fields=["candidate", "key"]),
            models.CheckConstraint(
                name="gate_run_block_sticks", condition=Q(blocks=False) | Q(verdict="block")
            ),
            models.CheckConstraint(
                name="gate_run_passes_when_finished",
                condition=~Q(verdict="pass") | Q(state="finished"),
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("releases:run", args=[self.pk])

    @cached_property
    def plan(self) -> Plan:
        return Plan.model_validate(self.plan_data)

    @property
    def parties(self) -> dict[Party, AgentUnderTest]:
        found: dict[Party, AgentUnderTest] = {
            "baseline": self.baseline,
            "candidate": self.candidate.under_test,
        }
        if self.pinned:
            found["pinned"] = self.pinned
        return found

    @property
    def report(self) -> Report | None:
        return Report.model_validate(self.report_data) if self.report_data else None

    @property
    def is_under_way(self) -> bool:
        if self.state == self.State.RUNNING:
            return self.updated_at > timezone.now() - SILENT_FOR or self.job is not None
        return self.state == self.State.QUEUED


class Entry(Row):
    """A run in its slot. Gate runs that compare the same agents share their runs."""

    gate_run = models.ForeignKey(
        GateRun, on_delete=models.CASCADE, related_name="entries", db_index=False
    )
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="+")
    scenario = models.CharField(max_length=100)
    side = models.CharField(max_length=9)
    number = models.PositiveIntegerField()

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(
                name="one_run_a_slot", fields=["gate_run", "scenario", "side", "number"]
            )
        ]


class Evaluation(Dated):
    """Each verdict that a gate run has had. Rows are only added."""

    gate_run = models.ForeignKey(GateRun, on_delete=models.CASCADE, related_name="evaluations")
    verdict = models.CharField(max_length=12, choices=GateOutcome)
    reasons = ArrayField(models.TextField())
    standing = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]


class Override(Dated):
    """An admin's decision that a gate run's candidate may be promoted although it did not pass."""

    gate_run = models.OneToOneField(GateRun, on_delete=models.PROTECT, related_name="override")
    reason = models.TextField()
    gained = models.FloatField(help_text="Points, summed over the scenarios that rose.")
    lost = models.FloatField(help_text="Points, summed over the scenarios that fell.")
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(name="override_has_a_reason", condition=~Q(reason=""))
        ]

    def __str__(self) -> str:
        return f"Override of {self.gate_run}"


class Release(Dated):
    """A change of baseline. Rows are only added, and the latest is the baseline."""

    class Kind(models.TextChoices):
        FIRST = "first", "First baseline"
        PROMOTED = "promoted"
        OVERRIDDEN = "overridden", "Promoted by override"
        ROLLED_BACK = "rolled_back", "Rolled back"

    agent = models.ForeignKey(
        Agent, on_delete=models.PROTECT, related_name="releases", db_index=False
    )
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=11, choices=Kind)
    under_test = models.ForeignKey(AgentUnderTest, on_delete=models.PROTECT, related_name="+")
    gate_run = models.ForeignKey(
        GateRun, null=True, blank=True, on_delete=models.PROTECT, related_name="releases"
    )
    improvement = models.JSONField(
        default=dict, blank=True, help_text="What the gate measured: overall, dimensions, targets."
    )
    reason = models.TextField(blank=True)
    author = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(name="release_number_unique", fields=["agent", "number"])
        ]

    def __str__(self) -> str:
        return f"Release {self.number}"

    def get_absolute_url(self) -> str:
        if self.gate_run_id:
            return reverse("releases:run", args=[self.gate_run_id])
        return self.agent.page_url("releases:list")
