from django.contrib.postgres.fields import ArrayField
from django.db import models, transaction
from django.db.models import Exists, F, Q
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent, JudgeVersion, LessonSet, RubricVersion
from qa.calls.models import Call
from qa.reviews.models import Review, Ruling
from qa.rows import Dated, Row
from scoring.call import MAX_NAME_LENGTH


class Evidence(models.TextChoices):
    """The three bodies of evidence, which are never pooled."""

    AUDIT = "audit", "Blind audits"
    CHALLENGE = "challenge", "Challenge set"
    REVIEW = "review", "Reviews and imports"


class GoldCall(Row):
    """A call that has been labelled, with the split that it was given once and for all."""

    class Split(models.TextChoices):
        EXAMPLES = "examples"
        DEVELOPMENT = "development"
        TEST = "test"

    TEACHING = (Split.EXAMPLES, Split.DEVELOPMENT)

    call = models.OneToOneField(
        Call, primary_key=True, on_delete=models.CASCADE, related_name="gold"
    )
    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="gold_calls")
    split = models.CharField(max_length=11, choices=Split)
    known_since = models.DateTimeField(
        default=timezone.now,
        help_text="When it, or the call it was made from, was first labelled.",
    )


class GoldLabelQuerySet(models.QuerySet["GoldLabel"]):
    def standing(self) -> "GoldLabelQuerySet":
        return self.filter(ended_at=None)

    def settled(self) -> "GoldLabelQuerySet":
        """Those that stand as a pass or a fail."""
        return self.standing().filter(label__in=("pass", "fail"))

    def of(self, agent: Agent) -> "GoldLabelQuerySet":
        return self.filter(call__in=agent.gold_calls.values("call"))

    def open_to(self, user: User) -> "GoldLabelQuerySet":
        """A label tells what is wrong with a call, so it is hidden as its verdict is."""
        # Asked row by row, so that a page of labels stops at its last one.
        call = Call.objects.filter(pk=models.OuterRef("call")).with_blindness(user)
        is_blind = call.values("is_blind")  # type: ignore[misc]  # The stubs miss the annotation.
        return self.alias(is_blind=models.Subquery(is_blind)).filter(is_blind=False)


class GoldLabel(models.Model):
    """What people say of one call on one criterion. A change ends this row and adds another."""

    class Label(models.TextChoices):
        PASS = "pass"
        FAIL = "fail"
        UNSURE = "unsure"
        DISPUTED = "disputed"
        NOT_APPLICABLE = "not_applicable", "Not applicable"

    class Origin(models.TextChoices):
        AUDIT = "audit", "Blind audit"
        ADJUDICATION = "adjudication"
        REVIEW = "review", "Promoted review"
        IMPORT = "import"
        PLANTED = "planted"

    UNSETTLED = (Label.UNSURE, Label.DISPUTED)

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="gold_labels")
    criterion = models.CharField(max_length=60)
    evidence = models.CharField(max_length=9, choices=Evidence)
    label = models.CharField(max_length=14, choices=Label)
    turns = ArrayField(models.PositiveSmallIntegerField(), default=list, blank=True)
    wording = models.CharField(max_length=24, help_text="A hash of the criterion's wording then.")
    origin = models.CharField(max_length=12, choices=Origin)
    author = models.ForeignKey(
        User, null=True, blank=True, on_delete=models.PROTECT, related_name="+", db_index=False
    )
    author_name = models.CharField(
        max_length=MAX_NAME_LENGTH, blank=True, help_text="As an imported file gave it."
    )
    review = models.ForeignKey(
        Review, null=True, blank=True, on_delete=models.CASCADE, related_name="gold_labels"
    )
    ruling = models.ForeignKey(
        Ruling, null=True, blank=True, on_delete=models.CASCADE, related_name="gold_labels"
    )
    note = models.TextField(blank=True)
    revealed = models.BooleanField(default=False, help_text="The auditor had seen the verdict.")
    constructed = models.BooleanField(default=False, help_text="The call or label was made up.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    ended_at = models.DateTimeField(null=True, blank=True)
    retracted_by = models.ForeignKey(
        User, null=True, blank=True, on_delete=models.PROTECT, related_name="+", db_index=False
    )
    retraction = models.TextField(blank=True, help_text="Why. Empty if a later label replaced it.")

    objects = GoldLabelQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_standing_label",
                fields=["call", "criterion", "evidence"],
                condition=Q(ended_at=None),
            ),
            models.CheckConstraint(
                name="audit_labels_are_blind_or_adjudicated",
                condition=~Q(evidence="audit") | Q(origin__in=["audit", "adjudication"]),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.criterion}: {self.label}"

    @property
    def by(self) -> str:
        return self.author_name or (self.author.username if self.author else "")


class Rewording(Dated):
    """An admin's word that a criterion means what it did, so its earlier labels still hold."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="rewordings")
    criterion = models.CharField(max_length=60)
    wording = models.CharField(max_length=24)
    earlier = ArrayField(models.CharField(max_length=24))
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")


class FrozenLook(Dated):
    """One of the few planned decisions on a criterion, kept with the limits of its moment."""

    judge = models.ForeignKey(JudgeVersion, on_delete=models.CASCADE, related_name="looks")
    criterion = models.CharField(max_length=60)
    evidence = models.CharField(max_length=9, choices=Evidence)
    failures = models.PositiveIntegerField()
    figures = models.JSONField()

    class Meta:
        ordering = ["failures"]
        constraints = [
            models.UniqueConstraint(
                name="look_taken_once", fields=["judge", "criterion", "evidence", "failures"]
            )
        ]

    def __str__(self) -> str:
        return f"{self.criterion} at {self.failures} failures"


class PlantedCase(Dated):
    """A copy of a clean call with one fault, or a harmless look-alike, put into it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        CONFIRMED = "confirmed"
        DISCARDED = "discarded"

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="planted_cases")
    source = models.ForeignKey(
        Call, on_delete=models.CASCADE, related_name="planted_cases", db_index=False
    )
    criterion = models.CharField(max_length=60)
    is_fault = models.BooleanField()
    from_examples = models.BooleanField(
        default=False, db_default=False, help_text="Its line is one that teaches the local judge."
    )
    change = models.TextField(help_text="What was done to the copy, in a sentence.")
    turns = ArrayField(models.PositiveSmallIntegerField(), default=list, blank=True)
    tool_calls = ArrayField(models.PositiveSmallIntegerField(), default=list, blank=True)
    copy = models.JSONField(help_text="The changed call, in the call format.")
    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    call = models.OneToOneField(
        Call,
        null=True,
        blank=True,
        on_delete=models.CASCADE,
        related_name="planted",
        help_text="Stored and scored only once a person has confirmed it.",
    )
    decided_by = models.ForeignKey(
        User, null=True, blank=True, on_delete=models.PROTECT, related_name="+"
    )
    decided_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(name="one_case_per_source", fields=["source", "criterion"]),
            models.CheckConstraint(
                name="confirmed_case_is_stored",
                condition=~Q(state="confirmed") | Q(call__isnull=False),
            ),
        ]


class Revision(Row):
    """Raised whenever something changes that an agent's calibration figures rest on."""

    agent = models.OneToOneField(
        Agent, primary_key=True, on_delete=models.CASCADE, related_name="+"
    )
    number = models.PositiveBigIntegerField(default=0)

    @staticmethod
    def advance(agent_id: int, when: Exists | None = None) -> None:
        """After the commit, so that no writer holds this row, and no reader sees it too early."""
        row = Revision.objects.filter(when or Q(), pk=agent_id)
        transaction.on_commit(lambda: row.update(number=F("number") + 1), robust=True)


class Improvement(Dated):
    """An admin's request that a judge learn from the reviews. It waits until it has an outcome."""

    judge = models.ForeignKey(JudgeVersion, on_delete=models.CASCADE, related_name="improvements")
    proposal = models.ForeignKey(
        LessonSet, null=True, blank=True, on_delete=models.CASCADE, related_name="+"
    )
    problem = models.TextField(blank=True)
    calls = models.PositiveIntegerField(default=0, help_text="How many it could learn from.")
    corrections = models.JSONField(default=dict, help_text="How many each criterion had.")
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                name="one_improvement_at_a_time",
                fields=["judge"],
                condition=Q(proposal=None, problem=""),
            )
        ]


class JudgeRun(Dated):
    """A judge version's pass over the gold calls, or over new live ones. It changes no score."""

    class State(models.TextChoices):
        RUNNING = "running"
        FINISHED = "finished"
        STOPPED = "stopped"

    judge = models.ForeignKey(JudgeVersion, on_delete=models.CASCADE, related_name="runs")
    rubric_version = models.ForeignKey(RubricVersion, on_delete=models.RESTRICT, related_name="+")
    state = models.CharField(max_length=8, choices=State, default=State.RUNNING)
    note = models.TextField(blank=True, help_text="Why it waits or stopped.")
    is_shadow = models.BooleanField(default=False, db_default=False)
    after_call = models.BigIntegerField(
        null=True, blank=True, help_text="A shadow takes the calls that arrived after this one."
    )
    budget_usd = models.FloatField(null=True, blank=True)
    in_batches = models.BooleanField(default=False)
    batch_id = models.CharField(max_length=200, blank=True)
    batch_done = models.PositiveIntegerField(default=0)
    estimate_usd = models.FloatField(default=0)
    cost_usd = models.FloatField(default=0)
    unpriced = models.BooleanField(
        default=False, db_default=False, help_text="Some of the cost is assumed."
    )
    author = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                name="one_run_of_a_sort_at_a_time",
                fields=["judge", "is_shadow"],
                condition=Q(state="running"),
            )
        ]

    def __str__(self) -> str:
        return f"Run {self.pk} of {self.judge}"


class RunResult(Row):
    """What a run made of one call."""

    run = models.ForeignKey(
        JudgeRun, on_delete=models.CASCADE, related_name="results", db_index=False
    )
    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="run_results")
    status = models.CharField(max_length=12, choices=Call.Status, default=Call.Status.PENDING)
    in_batch = models.BooleanField(default=False)
    failed = ArrayField(models.CharField(max_length=60), default=list, blank=True)
    unchecked = ArrayField(models.CharField(max_length=60), default=list, blank=True)
    scorecard = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="run_result_unique", fields=["run", "call"])]
