from decimal import Decimal
from functools import lru_cache
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from qa.accounts.models import User
from qa.agents.cipher import decrypt
from qa.queries import prepared
from qa.rows import Dated, Row
from scoring.judges import judge_kinds, make_judge
from scoring.judges.base import Example, Judge
from scoring.judges.lessons import Lessons
from scoring.llm import Connection, Connections
from scoring.rubric import Rubric
from scoring.rubric_text import RubricText

DEFAULT_AGENT = "default"
SAVED_CONNECTION = TypeAdapter(Connection)
SHARE = [MinValueValidator(0), MaxValueValidator(1)]


class Agent(Dated):
    """A voice agent that serves one line of business."""

    slug = models.SlugField(unique=True, help_text="Names the agent in commands and addresses.")
    name = models.CharField(max_length=100)
    audit_rate = models.FloatField(
        default=0.1, validators=SHARE, help_text="The chance that a call is drawn for blind audit."
    )
    second_audit_share = models.FloatField(
        default=0.2,
        validators=SHARE,
        help_text="The share of audits that also go to a second reviewer, if there is one.",
    )
    judge_kind = models.CharField(
        "judge",
        max_length=10,
        choices=judge_kinds,
        blank=True,
        help_text="If blank: a model when the server has a key, otherwise the local judge.",
    )
    judge_model = models.CharField(
        max_length=100, blank=True, help_text="If blank: the server's CALLQA_JUDGE_MODEL."
    )
    judge_examples = models.JSONField(default=list, blank=True)
    judge_lesson_set = models.ForeignKey(
        "LessonSet", null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )
    judge_taught_under = models.ForeignKey(
        "RubricVersion",
        null=True,
        editable=False,
        on_delete=models.SET_NULL,
        related_name="+",
        help_text="The rubric whose wording those examples and lessons answer.",
    )
    mask_for_judge = models.BooleanField(
        "mask callers' details",
        default=True,
        help_text="Hide names, phone numbers, email and street addresses from a hosted model.",
    )
    daily_spend_limit_usd = models.DecimalField(
        "daily spending limit (USD)",
        max_digits=9,
        decimal_places=2,
        default=Decimal(25),
        validators=[MinValueValidator(0)],
        help_text="Once the judge has cost this much, calls wait until the next day (UTC).",
    )
    elevenlabs_agent_id = models.CharField("ElevenLabs agent id", max_length=100, blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.CheckConstraint(
                name="agent_shares_are_probabilities",
                condition=models.Q(audit_rate__range=(0, 1), second_audit_share__range=(0, 1)),
            )
        ]

    def __str__(self) -> str:
        return self.name

    def page_url(self, name: str, *args: object, **query: Any) -> str:
        """The address of a page, with this agent chosen."""
        return reverse(name, args=args, query={"agent": self.slug, **query})

    def current_rubric(self) -> "RubricVersion":
        return _latest_rubric(agent=self.pk)[0]

    def connections(self) -> Connections:
        """One that cannot be read is empty, so that its calls go to no other address instead."""
        rows = self.secrets.filter(name__endswith="_connection").values_list("name", "encrypted")
        return {
            name.removesuffix("_connection"): SAVED_CONNECTION.validate_json(decrypt(text) or "{}")
            for name, text in rows
        }


@prepared
def agent_names() -> models.QuerySet[Agent]:
    return Agent.objects.only("slug", "name")


class Secret(Dated):
    """Written only by `qa.agents.secrets`."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="secrets")
    name = models.CharField(max_length=40)
    encrypted = models.TextField()
    expires_at = models.DateTimeField(null=True, blank=True, help_text="Set once it is replaced.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_current_secret",
                fields=["agent", "name"],
                condition=models.Q(expires_at=None),
            )
        ]


class RubricVersion(Dated):
    """One saved text of an agent's rubric. An edit adds a version; none is ever changed."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="rubric_versions")
    number = models.PositiveIntegerField()
    text = models.TextField()
    base = models.TextField(blank=True, db_default="", help_text="What the text extended that day.")
    version = models.CharField(max_length=100, help_text="The name that scorecards give it.")
    note = models.CharField(max_length=200, blank=True)
    author = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        get_latest_by = "number"
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(name="rubric_number_unique", fields=["agent", "number"])
        ]

    def __str__(self) -> str:
        return f"Rubric {self.number}"

    @property
    def source(self) -> RubricText:
        return RubricText(self.text, self.base)

    @property
    def rubric(self) -> Rubric:
        return self.source.rubric


@prepared
def _latest_rubric(*, agent: int) -> models.QuerySet[RubricVersion]:
    return RubricVersion.objects.filter(agent=agent)[:1]


def current_rubrics() -> dict[int, Rubric]:
    """By the agent's key."""
    return {version.agent_id: version.rubric for version in _latest_rubrics()}


@prepared
def _latest_rubrics() -> models.QuerySet[RubricVersion]:
    return RubricVersion.objects.order_by("agent_id", "-number").distinct("agent_id")


class RubricTrial(Dated):
    """An unsaved rubric that a worker tries on recent calls, while an admin waits."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="+")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    text = models.TextField()
    base = models.TextField(blank=True)
    result = models.JSONField(null=True, blank=True)


class JudgeTrial(Dated):
    """A model that a worker tries as the judge on a few calls, while an admin waits."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="+")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=judge_kinds)
    model = models.CharField(max_length=100)
    mask = models.BooleanField()
    calls = models.JSONField(help_text="Their primary keys.")
    results = models.JSONField(default=list, blank=True)
    problem = models.TextField(blank=True, help_text="Why it stopped early.")

    @property
    def is_over(self) -> bool:
        return bool(self.problem) or len(self.results) == len(self.calls)


class LessonSet(Row):
    """What a judge learnt from reviews. Only the erasure of one of its calls changes it."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="lesson_sets")
    content = models.JSONField()
    digest = models.CharField(max_length=24)
    calls = ArrayField(models.TextField(), help_text="The ids of those that it holds words of.")

    def keep(self, lessons: Lessons) -> None:
        self.content, self.digest = lessons.model_dump(mode="json"), lessons.digest
        self.calls = sorted(lessons.calls)
        self.save()

    @staticmethod
    def read(pk: int | None) -> Lessons:
        """Every page asks which judge is current, so the content is fetched only when it is new."""
        if pk is None:
            return Lessons()
        return _lessons(pk, LessonSet.objects.values_list("digest", flat=True).get(pk=pk))


@lru_cache(maxsize=8)
def _lessons(pk: int, digest: str) -> Lessons:
    return Lessons.model_validate(LessonSet.objects.get(pk=pk).content)


class JudgeVersion(Dated):
    """A judge with one model, prompt, set of examples and wording of the criteria."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="judge_versions")
    version = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=judge_kinds)
    model = models.CharField(max_length=100, blank=True)
    examples = models.JSONField(default=list, blank=True)
    lesson_set = models.ForeignKey(
        LessonSet, null=True, blank=True, on_delete=models.RESTRICT, related_name="judges"
    )
    rubric_version = models.ForeignKey(
        RubricVersion,
        on_delete=models.RESTRICT,
        related_name="+",
        help_text="The first rubric with this wording.",
    )
    accepted_at = models.DateTimeField(
        null=True, blank=True, help_text="Empty unless an admin's acceptance is in force."
    )
    accepted_until = models.DateTimeField(
        null=True, blank=True, help_text="When the first waiver that it rests on expires."
    )

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(name="judge_version_unique", fields=["agent", "version"])
        ]

    def __str__(self) -> str:
        return self.version

    @property
    def is_accepted(self) -> bool:
        lapsed = self.accepted_until is not None and self.accepted_until <= timezone.now()
        return self.accepted_at is not None and not lapsed

    @property
    def is_paid(self) -> bool:
        return self.kind != "local"

    def version_under(self, rubric: Rubric) -> str:
        return self._judge({}).version(rubric)

    @property
    def lessons(self) -> Lessons:
        return LessonSet.read(self.lesson_set_id)

    def build(self) -> Judge:
        return self._judge(self.agent.connections() if self.is_paid else {})

    def _judge(self, connections: Connections) -> Judge:
        examples = [Example.model_validate(example) for example in self.examples]
        mask = self.is_paid and self.agent.mask_for_judge
        return make_judge(
            self.kind,
            model=self.model or None,
            examples=examples,
            lessons=self.lessons,
            mask=mask,
            connections=connections,
        )


class JudgeSpend(models.Model):
    """What judging an agent's calls cost on one day (UTC), failed requests included."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="spend")
    day = models.DateField()
    verdicts = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost_usd = models.FloatField(default=0)
    unpriced = models.BooleanField(
        default=False, db_default=False, help_text="Some of the cost is assumed."
    )

    class Meta:
        ordering = ["-day"]
        constraints = [models.UniqueConstraint(name="spend_day_unique", fields=["agent", "day"])]

    def __str__(self) -> str:
        return f"{self.day}: ${self.cost_usd:.2f}"


class Limit(Dated):
    """What a judge must show on one criterion. The latest row holds; with none, the defaults do."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="limits")
    criterion = models.CharField(max_length=60)
    false_pass = models.FloatField()
    precision = models.FloatField()
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                name="limits_are_shares",
                condition=models.Q(false_pass__gt=0, false_pass__lt=1, precision__range=(0, 1)),
            )
        ]

    def __str__(self) -> str:
        return f"Limits of {self.criterion}"


class Waiver(Dated):
    """An admin's decision to rely for a while on a judge that is not proven on one criterion."""

    judge = models.ForeignKey(JudgeVersion, on_delete=models.CASCADE, related_name="waivers")
    criterion = models.CharField(max_length=60)
    reason = models.TextField()
    expires_at = models.DateTimeField()
    figures = models.JSONField(default=dict, help_text="The criterion's figures at that moment.")
    author = models.ForeignKey(
        User, null=True, on_delete=models.PROTECT, related_name="+", help_text="Empty: a command."
    )
    ended_at = models.DateTimeField(
        null=True, blank=True, help_text="When it was replaced, revoked or overtaken by audits."
    )

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(name="waiver_has_a_reason", condition=~models.Q(reason="")),
            models.UniqueConstraint(
                name="one_open_waiver",
                fields=["judge", "criterion"],
                condition=models.Q(ended_at=None),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.criterion} waived for {self.judge}"


class Acceptance(Dated):
    """A decision on a judge version, with the figures at that moment. Rows are only added."""

    class Action(models.TextChoices):
        ACCEPTED = "accepted"
        REVOKED = "revoked"
        SUSPENDED = "suspended"

    judge = models.ForeignKey(JudgeVersion, on_delete=models.CASCADE, related_name="acceptances")
    action = models.CharField(max_length=9, choices=Action)
    reason = models.TextField(blank=True)
    proven = models.JSONField(default=list, help_text="The criteria that needed no waiver.")
    figures = models.JSONField(default=dict)
    author = models.ForeignKey(
        User, null=True, on_delete=models.PROTECT, related_name="+", help_text="Empty: automatic."
    )

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.judge} {self.action}"
