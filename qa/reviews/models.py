from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse

from qa.accounts.models import User
from qa.agents.models import RubricVersion
from qa.calls.models import Call, Deduction, Scorecard
from qa.rows import Dated, Row

MAX_NOTE_LENGTH = 4000


class Claim(Row):
    """A reviewer has this call open, so the queue hands it to nobody else until it expires."""

    call = models.OneToOneField(Call, primary_key=True, on_delete=models.CASCADE)
    reviewer = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()


class Skip(Dated):
    """A reviewer passed over a call. It returns to them on another day."""

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="skips")
    reviewer = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")


class Flag(Dated):
    """Someone asked for a call to be reviewed."""

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="flags")
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    note = models.TextField(blank=True)

    class Meta:
        get_latest_by = "id"


class Audit(Dated):
    """One reviewer's marks on a randomly drawn call, given before the findings. Never edited."""

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="audits")
    reviewer = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    rubric_version = models.ForeignKey(
        RubricVersion, on_delete=models.PROTECT, related_name="+", help_text="The wording shown."
    )
    was_revealed = models.BooleanField(help_text="A reveal or an alert showed the verdict first.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(name="audit_unique", fields=["call", "reviewer"])]


class Mark(Row):
    """An audit's answer on one criterion."""

    class Label(models.TextChoices):
        PASS = "pass"
        FAIL = "fail"
        UNSURE = "unsure"

    audit = models.ForeignKey(Audit, on_delete=models.CASCADE, related_name="marks", db_index=False)
    criterion = models.CharField(max_length=60)
    label = models.CharField(max_length=6, choices=Label)
    turns = ArrayField(models.PositiveSmallIntegerField(), default=list, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(name="mark_unique", fields=["audit", "criterion"])]


class ReviewQuerySet(models.QuerySet["Review"]):
    def open_to(self, user: User) -> "ReviewQuerySet":
        return self.exclude(call__in=Call.objects.blind_to(user))

    def standing(self) -> "ReviewQuerySet":
        return self.filter(undone_at=None)

    def current(self) -> "ReviewQuerySet":
        """The latest standing review of each call."""
        later = Review.objects.standing().filter(
            call=models.OuterRef("call"), pk__gt=models.OuterRef("pk")
        )
        return self.standing().exclude(models.Exists(later))


class Review(Dated):
    """A reviewer's decisions on one scorecard. A correction is a new review."""

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="reviews")
    scorecard = models.ForeignKey(Scorecard, on_delete=models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+", db_index=False)
    note = models.TextField(blank=True)
    score = models.FloatField(null=True, blank=True)
    band = models.CharField(max_length=14, blank=True)
    promoted_at = models.DateTimeField(null=True, blank=True, help_text="When it was made gold.")
    undone_at = models.DateTimeField(null=True, blank=True)

    objects = ReviewQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(name="review_recent", fields=["reviewer", "-created_at"])]

    def __str__(self) -> str:
        return f"Review of {self.call} by {self.reviewer}"


class Finding(models.Model):
    """A decision on one of the machine's deductions, or a fault that the machine missed."""

    class Decision(models.TextChoices):
        CONFIRMED = "confirmed"
        REJECTED = "rejected"
        UNSURE = "unsure"

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="findings")
    deduction = models.ForeignKey(
        Deduction,
        null=True,
        blank=True,
        on_delete=models.CASCADE,
        related_name="findings",
        help_text="Empty when the reviewer added the finding.",
    )
    criterion = models.CharField(max_length=60)
    decision = models.CharField(max_length=9, choices=Decision)
    reason = models.TextField(blank=True)
    turns = ArrayField(models.PositiveSmallIntegerField(), default=list, blank=True)
    tool_calls = ArrayField(models.PositiveSmallIntegerField(), default=list, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(name="finding_unique", fields=["review", "deduction"])
        ]

    def __str__(self) -> str:
        return f"{self.criterion}: {self.decision}"


class RulingQuerySet(models.QuerySet["Ruling"]):
    def standing(self) -> "RulingQuerySet":
        return self.filter(withdrawn_at=None)


class Ruling(Dated):
    """The last word on one criterion of a call, given where people were unsure or disagreed."""

    class Label(models.TextChoices):
        PASS = "pass"
        FAIL = "fail"
        NOT_APPLICABLE = "not_applicable", "Not applicable"

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="rulings")
    criterion = models.CharField(max_length=60)
    label = models.CharField(max_length=14, choices=Label)
    turns = ArrayField(models.PositiveSmallIntegerField(), default=list, blank=True)
    wording = models.CharField(max_length=24, help_text="A hash of the criterion's wording then.")
    note = models.TextField(blank=True)
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+", db_index=False)
    withdrawn_at = models.DateTimeField(null=True, blank=True)

    objects = RulingQuerySet.as_manager()

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"{self.criterion}: {self.label}"


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def open(self) -> "AssignmentQuerySet":
        return self.filter(done_at=None)


class Assignment(Row):
    """A call's review, or its audit, is one person's to do. Handing it back deletes the row."""

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="assignments")
    reviewer = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    is_audit = models.BooleanField(default=False)
    assigned_by = models.ForeignKey(
        User,
        null=True,
        on_delete=models.PROTECT,
        related_name="+",
        db_index=False,
        help_text="Empty: a rule.",
    )
    done_at = models.DateTimeField(null=True, blank=True)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="assignment_open_once",
                fields=["call", "is_audit"],
                condition=models.Q(done_at=None),
            )
        ]


class Comment(Dated):
    """Reach these through `qa.reviews.comments.comments_for`: they may tell a verdict."""

    call = models.ForeignKey(Call, on_delete=models.CASCADE, related_name="comments")
    turn = models.PositiveSmallIntegerField()
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+", db_index=False)
    text = models.TextField()
    edited_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def get_absolute_url(self) -> str:
        return f"{reverse('calls:detail', args=[self.call_id])}#comment-{self.pk}"


class Mention(Row):
    comment = models.ForeignKey(
        Comment, on_delete=models.CASCADE, related_name="mentions", db_index=False
    )
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    is_announced = models.BooleanField(default=False)
    is_read = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(name="mention_unique", fields=["comment", "user"])]
