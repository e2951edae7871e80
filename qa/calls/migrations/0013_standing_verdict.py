import django.contrib.postgres.fields
import django.db.models.functions.comparison
from django.db import migrations, models

COPY_THE_MACHINES = """
UPDATE calls_call
SET standing_score = score, standing_band = band, standing_criteria = criteria, standing_caps = caps
WHERE scorecard_id IS NOT NULL;
SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0005_rubric_base"),
        ("calls", "0012_search_without_accents"),
    ]

    operations = [
        migrations.AddField(
            model_name="call",
            name="decided_at",
            field=models.DateTimeField(
                blank=True,
                help_text="Of the latest review, audit or ruling that stands.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="standing",
            field=models.JSONField(
                blank=True,
                help_text="Empty while it is the machine's. See qa.calls.standing.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="standing_band",
            field=models.CharField(blank=True, db_default="", max_length=14),
        ),
        migrations.AddField(
            model_name="call",
            name="standing_caps",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=60), blank=True, db_default=[], size=None
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="standing_criteria",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=60), blank=True, db_default=[], size=None
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="standing_score",
            field=models.FloatField(blank=True, null=True),
        ),
        # A generated column cannot be altered in place.
        migrations.RemoveIndex("call", "call_review_queue"),
        migrations.RemoveField("call", "severity"),
        migrations.RunSQL(COPY_THE_MACHINES, migrations.RunSQL.noop),
        migrations.AddField(
            model_name="call",
            name="severity",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Case(
                    models.When(
                        models.Q(
                            models.Q(("kind", "live"), _negated=True),
                            ("review_state", "reviewed"),
                            ("status", "pending"),
                            _connector="OR",
                        ),
                        then=None,
                    ),
                    models.When(flagged_at__isnull=False, then=0.0),
                    models.When(
                        models.Q(("score__lt", 80), ("standing_score__lt", 80), _connector="OR"),
                        then=django.db.models.functions.comparison.Least("score", "standing_score"),
                    ),
                    models.When(scoring_due_at=None, status="incomplete", then=59.5),
                    models.When(
                        models.Q(
                            ("status", "not_scorable"), models.Q(("criteria", []), _negated=True)
                        ),
                        then=59.5,
                    ),
                    output_field=models.FloatField(),
                ),
                help_text="The place in the review queue, lowest first. Empty if it needs no review.",
                output_field=models.FloatField(null=True),
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                name="call_review_queue",
                fields=["severity", "-id"],
                condition=models.Q(severity__isnull=False),
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("standing_score__isnull", False)),
                fields=["standing_score", "id"],
                name="call_by_standing_score",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("decided_at__isnull", False)),
                fields=["decided_at"],
                name="call_decided",
            ),
        ),
    ]
