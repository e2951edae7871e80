"""Stored scorecards. Rescoring adds one and leaves the earlier ones readable."""

from django.contrib.postgres.expressions import ArraySubquery
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.functional import cached_property  # The only kind that `Prefetch` fills.

from qa.accounts.models import User
from qa.agents.models import JudgeVersion, RubricVersion
from qa.calls.models.call import Call
from qa.calls.models.transcript import ToolCall, Turn
from qa.queries import prepared
from qa.rows import Dated, Row
from scoring import scorecard as plain
from scoring.call import MAX_NAME_LENGTH

COPIED_FIELDS = (
    "status",
    "status_reason",
    "score",
    "uncapped_score",
    "band",
    "partly_checked",
    "intent",
    "outcome",
    "outcome_cause",
    "supplied_outcome",
    "dimensions",
    "caps",
    "claims",
    "unchecked",
    "gaps",
    "coverage",
    "voice",
    "language",
    "unknown_tools",
    "inferred_tools",
)
"""Fields with the same name and meaning here and on `scoring.scorecard.Scorecard`."""


class ScorecardQuerySet(models.QuerySet["Scorecard"]):
    def open_to(self, user: User) -> "ScorecardQuerySet":
        return self.exclude(call__in=Call.objects.blind_to(user))

    def with_deductions(self) -> "ScorecardQuerySet":
        """Load what `Scorecard.to_plain` reads, in a fixed number of queries."""
        cited = models.Prefetch("deductions", _with_numbers(), to_attr="cited_deductions")
        return self.prefetch_related("rubric_version", "judge", cited)  # type: ignore[no-redef]


@prepared
def scorecards_named(*, call: int, pk: int) -> "ScorecardQuerySet":
    """One or none, with its rubric and judge."""
    joined = Scorecard.objects.select_related("rubric_version", "judge").defer("judge__examples")
    return joined.filter(call=call, pk=pk)


@prepared
def _deductions_of(*, scorecard: int) -> "models.QuerySet[Deduction]":
    return _with_numbers().filter(scorecard=scorecard)


def _with_numbers() -> "models.QuerySet[Deduction]":
    cited = {"turn_numbers": Turn.objects, "tool_call_numbers": ToolCall.objects}
    return Deduction.objects.annotate(
        **{
            name: ArraySubquery(rows.filter(deductions=models.OuterRef("pk")).values("number"))
            for name, rows in cited.items()
        }
    )


class Scorecard(Dated):
    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="scorecards")
    rubric_version = models.ForeignKey(
        RubricVersion, on_delete=models.PROTECT, related_name="+", db_index=False
    )
    judge = models.ForeignKey(
        JudgeVersion, on_delete=models.PROTECT, related_name="+", db_index=False
    )

    status = models.CharField(max_length=12, choices=Call.Status)
    status_reason = models.TextField(blank=True)
    score = models.FloatField(null=True, blank=True)
    uncapped_score = models.FloatField(null=True, blank=True)
    band = models.CharField(max_length=14, null=True, blank=True)  # noqa: DJ001
    partly_checked = models.BooleanField()
    intent = models.CharField(max_length=MAX_NAME_LENGTH, null=True, blank=True)  # noqa: DJ001
    outcome = models.CharField(max_length=60)
    outcome_cause = models.TextField(blank=True)
    supplied_outcome = models.TextField(null=True, blank=True)  # noqa: DJ001
    dimensions = models.JSONField()
    caps = models.JSONField(default=list)
    claims = models.JSONField(default=list)
    unchecked = ArrayField(models.CharField(max_length=60), default=list)
    unknown_tools = ArrayField(models.CharField(max_length=MAX_NAME_LENGTH), default=list)
    inferred_tools = ArrayField(models.CharField(max_length=MAX_NAME_LENGTH), db_default=[])
    gaps = models.JSONField(db_default={})
    coverage = models.JSONField(null=True, blank=True)
    voice = models.JSONField(db_default={}, help_text="The measures that were taken.")
    language = models.CharField(max_length=MAX_NAME_LENGTH, null=True, blank=True)  # noqa: DJ001

    verdict = models.JSONField(null=True, blank=True, help_text="What the judge observed.")
    verdict_key = models.CharField(
        max_length=24, blank=True, help_text="A hash of all that a paid judge was shown."
    )

    objects = ScorecardQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="score_only_when_scored",
                condition=models.Q(score=None) | models.Q(status="scored", score__range=(0, 100)),
            )
        ]

    @cached_property
    def cited_deductions(self) -> list["Deduction"]:
        """Each with the numbers of the turns and tool calls that it cites."""
        return _deductions_of(scorecard=self.pk)

    def to_plain(self, call: Call) -> plain.Scorecard:
        return plain.Scorecard(
            call_id=call.external_id,
            provisional=self.verdict is not None and not self.judge.is_accepted,
            deductions=tuple(deduction.to_plain() for deduction in self.cited_deductions),
            rubric=self.rubric_version.version,
            judge=self.judge.version,
            **{name: getattr(self, name) for name in COPIED_FIELDS},
        )


class Deduction(Row):
    scorecard = models.ForeignKey(Scorecard, on_delete=models.CASCADE, related_name="deductions")
    criterion = models.CharField(max_length=60)
    dimension = models.CharField(max_length=60)
    points = models.FloatField()
    source = models.CharField(max_length=6)
    reason = models.TextField()
    quote = models.TextField(blank=True)
    step = models.TextField(blank=True)
    basis = models.CharField(max_length=12, blank=True, db_default="")
    turns = models.ManyToManyField(Turn, related_name="deductions")
    tool_calls = models.ManyToManyField(ToolCall, related_name="deductions")
    record = models.CharField(
        max_length=12, blank=True, help_text="The record cited, if not a turn or a tool call."
    )

    class Meta:
        ordering = ["id"]

    @cached_property
    def turn_numbers(self) -> list[int]:
        return [turn.number for turn in self.turns.all()]

    @cached_property
    def tool_call_numbers(self) -> list[int]:
        return [tool_call.number for tool_call in self.tool_calls.all()]

    def to_plain(self) -> plain.Deduction:
        fields = ("criterion", "dimension", "points", "source", "reason", "quote", "step")
        return plain.Deduction.model_validate(
            {name: getattr(self, name) for name in fields}
            | {
                "turns": sorted(self.turn_numbers),
                "tool_calls": sorted(self.tool_call_numbers),
                "record": self.record or None,
                "basis": self.basis or None,
            }
        )
