"""What went live and when, and what callqa may do about it by itself."""

from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.jobs.models import job_of
from qa.releases.models import Candidate, GateRun
from qa.rows import Dated, Row
from scoring.call import MAX_NAME_LENGTH

_PLAIN_PATH = RegexValidator(
    r"(^|/)\.{0,2}(/|$)", "Give a path inside the repository, as prompts/agent.md.", None, True
)


class Automation(Row):
    """An agent's settings for drafting, deploying and rolling back. All start off."""

    class Route(models.TextChoices):
        OFF = "", "Off: deployments are only recorded"
        ELEVENLABS = "elevenlabs", "Update the ElevenLabs agent's prompt"
        GITHUB = "github", "Open a GitHub pull request"

    agent = models.OneToOneField(Agent, on_delete=models.CASCADE, related_name="automation")
    owner = models.ForeignKey(
        User,
        on_delete=models.PROTECT,
        related_name="+",
        help_text="Owns the fixes that the weekly draft opens.",
    )
    route = models.CharField("How callqa deploys", max_length=10, choices=Route, blank=True)
    github_repository = models.CharField(
        "GitHub repository",
        max_length=140,
        blank=True,
        validators=[RegexValidator(r"^[\w-]+/(?!\.+\Z)[\w.-]+\Z", "Write it as owner/name.")],
    )
    github_branch = models.CharField(
        "Branch to merge into",
        max_length=200,
        default="main",
        validators=[RegexValidator(r"^\w[\w.+@-]*(/\w[\w.+@-]*)*\Z", "That is no branch name.")],
    )
    github_path = models.CharField(
        "Prompt file", max_length=400, blank=True, validators=[_PLAIN_PATH]
    )
    drafts_weekly = models.BooleanField(
        "Draft every Monday",
        default=False,
        help_text="The model drafts an edit for the costliest confirmed pattern, and gates it.",
    )
    deploys = models.BooleanField(
        "Deploy automatically", default=False, help_text="As soon as a fix's gate run passes."
    )
    rolls_back = models.BooleanField(
        "Roll back automatically",
        default=False,
        help_text="Once, when a verified fix that callqa deployed is found to have regressed.",
    )

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="automation_needs_a_route",
                condition=~Q(route="") | Q(deploys=False, rolls_back=False),
                violation_error_message="Choose how callqa deploys before making it automatic.",
            ),
            models.CheckConstraint(
                name="github_needs_a_file",
                condition=~Q(route="github") | (~Q(github_repository="") & ~Q(github_path="")),
                violation_error_message="Give the GitHub repository and its prompt file.",
            ),
        ]


class Deployment(Dated):
    """One change to the live agent. A rollback is a deployment that reverts another."""

    class Method(models.TextChoices):
        RECORDED = "recorded"
        SEEN = "seen", "Seen in calls"
        ELEVENLABS = "elevenlabs", "ElevenLabs"
        GITHUB = "github", "GitHub"

    class State(models.TextChoices):
        PENDING = "pending", "Being made"
        AWAITING_MERGE = "awaiting_merge", "Waiting to be merged"
        LIVE = "live", "Went live"
        FAILED = "failed"

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="deployments")
    method = models.CharField(max_length=10, choices=Method)
    state = models.CharField(max_length=14, choices=State)
    version = models.CharField(
        max_length=MAX_NAME_LENGTH, blank=True, help_text="The `agent_version` of its calls."
    )
    note = models.CharField(max_length=200, blank=True)
    candidate = models.ForeignKey(
        Candidate, null=True, blank=True, on_delete=models.PROTECT, related_name="deployments"
    )
    gate_run = models.ForeignKey(
        GateRun,
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="deployments",
        help_text="The pass that it went out on. Empty if it skipped the gate.",
    )
    reverts = models.OneToOneField(
        "self", null=True, blank=True, on_delete=models.CASCADE, related_name="rollback"
    )
    author = models.ForeignKey(
        User, null=True, on_delete=models.PROTECT, related_name="+", help_text="Empty: automatic."
    )
    live_at = models.DateTimeField(null=True, blank=True)

    # Only where callqa makes it. The row, not the broker, says what is still to do.
    destination = models.JSONField(default=dict, blank=True)
    branch = models.CharField(
        max_length=MAX_NAME_LENGTH, blank=True, db_default="", help_text="At ElevenLabs."
    )
    traffic_share = models.FloatField(
        null=True, blank=True, help_text="The branch's share of calls, from 0 to 1, at the time."
    )
    prompt_before = models.TextField(blank=True)
    prompt_after = models.TextField(blank=True)
    pull_request = models.PositiveIntegerField(null=True, blank=True)
    pull_request_url = models.URLField(max_length=500, blank=True)
    job = job_of("qa.deployments.rollout.carry_out")
    problem = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                name="deployment_live_has_a_time",
                condition=Q(state="live", live_at__isnull=False)
                | (~Q(state="live") & Q(live_at=None)),
            ),
            models.CheckConstraint(
                name="deployment_made_only_on_a_pass",
                condition=Q(method__in=["recorded", "seen"])
                | Q(gate_run__isnull=False)
                | Q(reverts__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return self.version or f"{'Rollback' if self.reverts_id else 'Deployment'} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("fixes:deployment", args=[self.pk])

    @property
    def is_gated(self) -> bool:
        """A rollback returns to the baseline that the gate compared with."""
        return bool(self.gate_run_id or self.reverts_id)

    @property
    def reached_only_some(self) -> bool:
        return bool(self.live_at and self.traffic_share is not None and self.traffic_share < 1)

    @property
    def is_ours(self) -> bool:
        return self.method in (self.Method.ELEVENLABS, self.Method.GITHUB)
