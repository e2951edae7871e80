import hashlib

import django.db.models.functions.comparison
from django.conf import settings
from django.db import migrations, models


def keep_the_erasure_key(apps, schema_editor):  # type: ignore[no-untyped-def]
    """The digests so far were keyed with this hash of the secret key, which may now change."""
    if apps.get_model("calls", "Erased").objects.exists():
        key = hashlib.sha256(f"erased{settings.SECRET_KEY}".encode()).hexdigest()
        apps.get_model("calls", "ErasureKey").objects.create(key=key)


class Migration(migrations.Migration):
    dependencies = [
        ("calls", "0014_reading"),
    ]

    operations = [
        migrations.CreateModel(
            name="ErasureKey",
            fields=[
                (
                    "key",
                    models.CharField(
                        help_text="In hexadecimal.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
            ],
            options={
                "ordering": ["key"],
            },
        ),
        migrations.AddField(
            model_name="call",
            name="expired_at",
            field=models.DateTimeField(
                blank=True,
                help_text="When retention took its words, audio and identifiers.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="erased",
            name="has_expired",
            field=models.BooleanField(
                db_default=False,
                help_text="Only the call's words are gone, and its scores may stay.",
            ),
        ),
        migrations.RemoveIndex("call", "call_review_queue"),
        migrations.RemoveField("call", "severity"),
        migrations.AddField(
            model_name="call",
            name="severity",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Case(
                    models.When(expired_at__isnull=False, then=None),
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
        migrations.AlterField(
            model_name="erased",
            name="digest",
            field=models.CharField(
                help_text="See ErasureKey.", max_length=32, primary_key=True, serialize=False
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
        migrations.RunPython(keep_the_erasure_key, migrations.RunPython.noop),
    ]
