from django.db import migrations, models
from django.db.models import Case, F, Q, When


class Migration(migrations.Migration):
    dependencies = [("calls", "0009_coverage")]

    # A generated column cannot be altered in place.
    operations = [
        migrations.RemoveIndex("call", "call_review_queue"),
        migrations.RemoveField("call", "severity"),
        migrations.AddField(
            "call",
            "severity",
            models.GeneratedField(
                expression=Case(
                    When(
                        ~Q(kind="live") | Q(review_state="reviewed") | Q(status="pending"),
                        then=None,
                    ),
                    When(flagged_at__isnull=False, then=0.0),
                    When(score__lt=80, then=F("score")),
                    When(status="incomplete", scoring_due_at=None, then=59.5),
                    When(Q(status="not_scorable") & ~Q(criteria=[]), then=59.5),
                    output_field=models.FloatField(),
                ),
                output_field=models.FloatField(null=True),
                db_persist=True,
                help_text="The place in the review queue, lowest first. "
                "Empty if it needs no review.",
            ),
        ),
        migrations.AddIndex(
            "call",
            models.Index(
                name="call_review_queue",
                fields=["severity", "-id"],
                condition=Q(severity__isnull=False),
            ),
        ),
    ]
