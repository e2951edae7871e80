import django.utils.timezone
from django.db import migrations, models

# A trigger, so that asking for work is one statement, and is heard only once it is committed.
NOTIFY = """
CREATE FUNCTION jobs_notify() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN NOTIFY jobs; RETURN NULL; END $$;

CREATE TRIGGER notify_workers AFTER INSERT OR UPDATE OF due_at ON jobs_job
FOR EACH ROW WHEN (NEW.state = 'waiting') EXECUTE FUNCTION jobs_notify();
"""


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(help_text="The dotted path of its function.", max_length=200),
                ),
                (
                    "args",
                    models.JSONField(
                        blank=True, default=list, help_text="Keys, never a call's words."
                    ),
                ),
                (
                    "queue",
                    models.CharField(
                        choices=[
                            ("live", "Live"),
                            ("judge", "Judge"),
                            ("bulk", "Bulk"),
                            ("audio", "Audio"),
                        ],
                        max_length=5,
                    ),
                ),
                (
                    "is_parallel",
                    models.BooleanField(default=False, help_text="It may run beside its twins."),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=9,
                    ),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        blank=True,
                        default=django.utils.timezone.now,
                        help_text="While it runs, its lease's end.",
                        null=True,
                    ),
                ),
                (
                    "attempts",
                    models.PositiveSmallIntegerField(default=0, help_text="Begun and never ended."),
                ),
                ("failures", models.PositiveIntegerField(default=0, help_text="In a row.")),
                ("problem", models.TextField(blank=True)),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["queue", "due_at"], name="job_due"),
                    models.Index(fields=["kind", "args"], name="job_twins"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("due_at__isnull", False), ("state__in", ["waiting", "running"])
                            ),
                            models.Q(("due_at", None), ("state__in", ["failed", "cancelled"])),
                            _connector="OR",
                        ),
                        name="a_job_under_way_is_due",
                    )
                ],
            },
        ),
        migrations.RunSQL(NOTIFY, "DROP FUNCTION jobs_notify CASCADE"),
    ]
