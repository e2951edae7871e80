from collections.abc import Iterable
from typing import Any, Self

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Case, Exists, OuterRef, Q, When
from django.db.models.functions import Coalesce, Least
from django.urls import reverse
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent, JudgeVersion
from qa.calls.callers import STORED_NUMBER
from qa.calls.models.shared_text import SharedText
from qa.rows import Dated
from scoring.call import MAX_NAME_LENGTH
from scoring.errors import InputError

REVIEW_BELOW = 80
INCOMPLETE_SEVERITY = 59.5
"""Unjudged calls queue after the failed ones and before the merely poor."""

VERDICT_FIELDS = frozenset(
    {
        *("scorecard_id", "status", "score", "band", "intent", "outcome", "criteria", "caps"),
        *("partly_checked", "severity", "review_state", "reviewed_score", "confirmed_criteria"),
        *("rejected_criteria", "standing", "standing_score", "standing_band", "standing_caps"),
        "standing_criteria",
    }
)


class SealedError(Exception):
    """Code asked a sealed call for its verdict. A failed page is better than a spoiled audit."""


class CallQuerySet(models.QuerySet["Call"]):
    """Pages and the API start from `open_to`, `with_blindness`, `blind_to` or `sealed`."""

    def live(self) -> Self:
        """Real calls: the only ones that production figures may count."""
        return self.filter(kind=Call.Kind.LIVE)

    def open_to(self, user: User) -> Self:
        """Calls whose verdict `user` may see. Filter or order by a verdict only through this."""
        return self.exclude(_blind_to(user)) if user.can_review else self

    def blind_to(self, user: User) -> Self:
        return self.filter(_blind_to(user)).sealed() if user.can_review else self.none()

    def with_blindness(self, user: User) -> Self:
        """Every call, with those that are blind to `user` sealed."""
        blind = _blind_to(user) if user.can_review else models.Value(False)
        return self.annotate(is_blind=models.ExpressionWrapper(blind, models.BooleanField()))

    def sealed(self) -> Self:
        """Every call and no verdict, for what needs none."""
        return self.annotate(is_blind=models.Value(True))

    def score_afresh(self, *, bulk: bool, **changes: Any) -> int:
        """Make them due, with no failure held against them. Scoring under way is dropped."""
        return self.update(
            revision=models.F("revision") + 1,
            scoring_due_at=timezone.now(),
            scoring_is_bulk=bulk,
            scoring_failures=0,
            scoring_attempts=0,
            **changes,
        )


def _blind_to(user: User) -> Q:
    seen = Unblinding.objects.filter(Q(user=user) | Q(user=None), call=OuterRef("pk"))
    return Q(audits_due__gt=0) & ~Q(Exists(seen))


class Call(models.Model):
    """One conversation, with everything that lists filter on kept on its own row."""

    class Kind(models.TextChoices):
        LIVE = "live"
        CHALLENGE = "challenge"
        SCENARIO_RUN = "scenario_run"

    class Status(models.TextChoices):
        PENDING = "pending", "Waiting to be scored"
        SCORED = "scored"
        INCOMPLETE = "incomplete"
        NOT_SCORABLE = "not_scorable", "Not scorable"

    class ReviewState(models.TextChoices):
        UNREVIEWED = "unreviewed", "Not reviewed"
        REVIEWED = "reviewed"
        REOPENED = "reopened"

    agent = models.ForeignKey(Agent, on_delete=models.PROTECT, related_name="calls", db_index=False)
    external_id = models.CharField(max_length=MAX_NAME_LENGTH)
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.LIVE)
    arrived_at = models.DateTimeField(default=timezone.now)
    expired_at = models.DateTimeField(
        null=True, blank=True, help_text="When retention took its words, audio and identifiers."
    )

    # Built from the source events.
    started_at = models.DateTimeField(null=True, blank=True)
    occurred_at = models.GeneratedField(
        expression=Coalesce("started_at", "arrived_at"),
        output_field=models.DateTimeField(),
        db_persist=True,
    )
    duration_s = models.FloatField(null=True, blank=True)
    agent_version = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    caller = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    records_tool_calls = models.BooleanField()
    transcript_fingerprint = models.CharField(max_length=24)
    details = models.JSONField(default=dict, help_text="The call format's other keys.")
    instructions = models.ForeignKey(
        SharedText, null=True, on_delete=models.DO_NOTHING, related_name="+", db_index=False
    )
    tools = models.ForeignKey(
        SharedText, null=True, on_delete=models.DO_NOTHING, related_name="+", db_index=False
    )

    # The work of scoring. The row, not the broker, says what is still to do.
    scoring_due_at = models.DateTimeField(null=True, blank=True)
    scoring_is_bulk = models.BooleanField(db_default=False)
    scoring_failures = models.PositiveSmallIntegerField(db_default=0)
    scoring_attempts = models.PositiveSmallIntegerField(
        db_default=0, help_text="Claims that gave no scorecard. With any, the call is tried alone."
    )
    revision = models.PositiveIntegerField(
        db_default=0, help_text="Rises with new evidence, rubric or judge: older work is dropped."
    )

    # Copied from the current scorecard.
    scorecard = models.ForeignKey(
        "Scorecard", null=True, on_delete=models.DO_NOTHING, related_name="+", db_index=False
    )
    judge = models.ForeignKey(
        JudgeVersion,
        null=True,
        on_delete=models.PROTECT,
        related_name="+",
        db_index=False,
        help_text="Empty when the score rests on records alone.",
    )
    status = models.CharField(max_length=12, choices=Status, db_default=Status.PENDING)
    score = models.FloatField(null=True, blank=True)
    band = models.CharField(max_length=14, blank=True, db_default="")
    intent = models.CharField(max_length=MAX_NAME_LENGTH, blank=True, db_default="")
    outcome = models.CharField(max_length=60, blank=True, db_default="")
    criteria = ArrayField(models.CharField(max_length=60), db_default=[], blank=True)
    caps = ArrayField(models.CharField(max_length=60), db_default=[], blank=True)
    partly_checked = models.BooleanField(db_default=False)

    # The audit draw: made once, at arrival.
    audit_probability = models.FloatField()
    drawn_for_audit = models.BooleanField()
    audits_due = models.PositiveSmallIntegerField(help_text="Blind labels still to be given.")

    # Copied from flags and from the latest review.
    flagged_at = models.DateTimeField(null=True, blank=True)
    review_state = models.CharField(
        max_length=10, choices=ReviewState, db_default=ReviewState.UNREVIEWED
    )
    reviewed_score = models.FloatField(null=True, blank=True)
    confirmed_criteria = ArrayField(models.CharField(max_length=60), db_default=[], blank=True)
    rejected_criteria = ArrayField(models.CharField(max_length=60), db_default=[], blank=True)

    # The standing verdict. Until a person decides something, these repeat the scorecard.
    decided_at = models.DateTimeField(
        null=True, blank=True, help_text="Of the latest review, audit or ruling that stands."
    )
    standing = models.JSONField(
        null=True, blank=True, help_text="Empty while it is the machine's. See qa.calls.standing."
    )
    standing_score = models.FloatField(null=True, blank=True)
    standing_band = models.CharField(max_length=14, blank=True, db_default="")
    standing_criteria = ArrayField(models.CharField(max_length=60), db_default=[], blank=True)
    standing_caps = ArrayField(models.CharField(max_length=60), db_default=[], blank=True)

    severity = models.GeneratedField(
        expression=Case(
            When(expired_at__isnull=False, then=None),
            When(~Q(kind="live") | Q(review_state="reviewed") | Q(status="pending"), then=None),
            When(flagged_at__isnull=False, then=0.0),
            When(
                Q(score__lt=REVIEW_BELOW) | Q(standing_score__lt=REVIEW_BELOW),
                then=Least("score", "standing_score"),
            ),
            When(status="incomplete", scoring_due_at=None, then=INCOMPLETE_SEVERITY),
            When(Q(status="not_scorable") & ~Q(criteria=[]), then=INCOMPLETE_SEVERITY),
            output_field=models.FloatField(),
        ),
        output_field=models.FloatField(null=True),
        db_persist=True,
        help_text="The place in the review queue, lowest first. Empty if it needs no review.",
    )

    objects = CallQuerySet.as_manager()
    _is_sealed = False

    class Meta:
        constraints = [
            models.UniqueConstraint(name="call_id_unique", fields=["agent", "external_id"]),
            models.CheckConstraint(
                name="call_audit_has_a_draw",
                condition=Q(drawn_for_audit=True, audit_probability__gt=0)
                | Q(drawn_for_audit=False, audits_due=0),
            ),
        ]
        indexes = [
            models.Index(name="call_newest_first", fields=["-occurred_at", "-id"]),
            models.Index(name="call_by_caller", fields=["caller"], condition=~Q(caller="")),
            models.Index(
                name="call_scoring_due",
                fields=["agent", "scoring_is_bulk", "scoring_due_at"],
                condition=Q(scoring_due_at__isnull=False),
            ),
            models.Index(
                name="call_review_queue",
                fields=["severity", "-id"],
                condition=Q(severity__isnull=False),
            ),
            models.Index(name="call_audit_queue", fields=["id"], condition=Q(audits_due__gt=0)),
            models.Index(
                name="call_audit_chances",
                fields=["agent", "audit_probability"],
                condition=Q(audits_due__gt=0),
            ),
            # PostgreSQL looks here for every scorecard that is deleted.
            models.Index(
                name="call_by_scorecard", fields=["scorecard"], condition=Q(scorecard__isnull=False)
            ),
            models.Index(
                name="call_by_instructions",
                fields=["instructions"],
                condition=Q(instructions__isnull=False),
            ),
            models.Index(name="call_by_tools", fields=["tools"], condition=Q(tools__isnull=False)),
            # `benchmarks.scale indexes` shows what each saves.
            # For the list's filters. Most are partial, so that an import does not pay for them.
            models.Index(STORED_NUMBER, name="call_by_number", condition=~Q(caller="")),
            # In the list's order, since an old version's calls lie behind all the newer ones.
            models.Index(
                name="call_newest_of_version", fields=["agent_version", "-occurred_at", "-id"]
            ),
            models.Index(
                name="call_by_score", fields=["score", "id"], condition=Q(score__isnull=False)
            ),
            models.Index(
                name="call_by_standing_score",
                fields=["standing_score", "id"],
                condition=Q(standing_score__isnull=False),
            ),
            models.Index(
                name="call_decided", fields=["decided_at"], condition=Q(decided_at__isnull=False)
            ),
            models.Index(name="call_by_band", fields=["band"], condition=~Q(band="")),
            models.Index(name="call_by_outcome", fields=["outcome"], condition=~Q(outcome="")),
            models.Index(name="call_by_intent", fields=["intent"], condition=~Q(intent="")),
            models.Index(name="call_unscored", fields=["status"], condition=~Q(status="scored")),
            models.Index(name="call_not_live", fields=["kind"], condition=~Q(kind="live")),
            # People handle few calls, so one small index serves every filter on what they did.
            models.Index(
                name="call_handled",
                fields=["id"],
                condition=Q(flagged_at__isnull=False)
                | Q(review_state="reviewed")
                | Q(drawn_for_audit=True, audits_due=0)
                | ~Q(confirmed_criteria=[])
                | ~Q(rejected_criteria=[]),
            ),
            GinIndex(name="call_by_criterion", fields=["criteria"], condition=~Q(criteria=[])),
            GinIndex(name="call_by_cap", fields=["caps"], condition=~Q(caps=[])),
        ]

    def __str__(self) -> str:
        return self.external_id

    def get_absolute_url(self) -> str:
        return reverse("calls:detail", args=[self.pk])

    @property
    def version_name(self) -> str:
        """The agent's version, for a line of other details, where a bare "7" would say nothing."""
        is_number = self.agent_version.replace(".", "").isdecimal()
        return f"v{self.agent_version}" if is_number else self.agent_version

    def refresh_from_db(
        self,
        using: str | None = None,
        fields: Iterable[str] | None = None,
        from_queryset: Any = None,
    ) -> None:
        """Django comes here for a field that the instance lacks, as a sealed call lacks these."""
        if self._is_sealed and (asked := VERDICT_FIELDS.intersection(fields or ())):
            raise SealedError(f"Call {self.pk} is sealed, so its {min(asked)} cannot be read.")
        super().refresh_from_db(using, fields, from_queryset)

    def seal(self) -> None:
        """Take the verdict off this instance, for good. Reading any of it raises `SealedError`."""
        self._is_sealed = True
        self._state.fields_cache.pop("scorecard", None)
        for name in VERDICT_FIELDS:
            vars(self).pop(name, None)

    @property
    def is_blind(self) -> bool:
        return self._is_sealed

    @is_blind.setter
    def is_blind(self, is_blind: bool) -> None:
        """Set as the row is loaded, by the annotation of this name."""
        if is_blind:
            self.seal()

    @property
    def is_provisional(self) -> bool:
        return self.judge is not None and not self.judge.is_accepted

    def require_words(self) -> None:
        if self.expired_at:
            raise InputError("This call's words have expired, so nothing more can be done with it.")

    def is_blind_to(self, user: User) -> bool:
        return self.audits_due > 0 and Call.objects.filter(pk=self.pk).blind_to(user).exists()


class Unblinding(Dated):
    """The moment from which someone may see the verdict of a call that was drawn for audit."""

    class Reason(models.TextChoices):
        AUDITED = "audited", "Gave a blind label"
        REVEALED = "revealed", "Asked to see it"
        ALERTED = "alerted", "An urgent alert named it"

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="unblindings")
    user = models.ForeignKey(
        User, null=True, on_delete=models.PROTECT, related_name="+", help_text="Empty: everyone."
    )
    reason = models.CharField(max_length=10, choices=Reason)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="unblinding_unique", fields=["call", "user"]),
            models.UniqueConstraint(
                name="unblinding_for_all_unique", fields=["call"], condition=Q(user=None)
            ),
        ]
