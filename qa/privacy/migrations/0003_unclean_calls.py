import django.db.models.deletion
from django.db import migrations, models

INSPECT_STORED_CALLS = """
INSERT INTO privacy_inspection (next_call) SELECT max(id) FROM calls_call HAVING count(*) > 0
"""


class Migration(migrations.Migration):
    dependencies = [
        ("calls", "0015_expiry"),
        ("privacy", "0002_expiry"),
    ]

    operations = [
        migrations.CreateModel(
            name="Inspection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("next_call", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="UncleanCall",
            fields=[
                (
                    "call",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="calls.call",
                    ),
                ),
                ("is_to_be_cleaned", models.BooleanField(default=False)),
            ],
        ),
        migrations.RunSQL(INSPECT_STORED_CALLS, migrations.RunSQL.noop),
    ]
