import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("agents", "0004_callers_data"), ("insights", "0005_missed_bookings_index")]

    # Totals so far are of UTC days. An agent in another zone has its calls moved when next counted.
    operations = [
        migrations.CreateModel(
            "Calendar",
            [
                (
                    "agent",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="calendar",
                        serialize=False,
                        to="agents.agent",
                    ),
                ),
                ("time_zone", models.TextField()),
            ],
        ),
        migrations.AlterField(
            "countedcall",
            "booking",
            models.CharField(
                blank=True,
                help_text="If eligible: `booked`, or the cause of the miss.",
                max_length=121,
            ),
        ),
        migrations.AddField("countedcall", "day", models.DateField(null=True)),
        migrations.RunSQL(
            "UPDATE insights_countedcall SET day = (occurred_at AT TIME ZONE 'UTC')::date",
            migrations.RunSQL.noop,
        ),
        migrations.AlterField(
            "countedcall", "day", models.DateField(help_text="The day whose total holds it.")
        ),
    ]
