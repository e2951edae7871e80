from django.db import migrations, models

KEEP_SPARING = """
UPDATE privacy_retention
SET spares_audits = true, spares_gold = true, spares_sources = true, spares_unreadable = true,
    is_decided = false
WHERE transcript_days IS NOT NULL OR audio_days IS NOT NULL
"""


class Migration(migrations.Migration):
    dependencies = [
        ("privacy", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="retention",
            name="is_decided",
            field=models.BooleanField(
                default=True,
                help_text="False while the exemptions are an upgrade's, not an admin's.",
            ),
        ),
        migrations.AddField(
            model_name="retention",
            name="spares_audits",
            field=models.BooleanField(default=False, verbose_name="calls that await an audit"),
        ),
        migrations.AddField(
            model_name="retention",
            name="spares_gold",
            field=models.BooleanField(default=False, verbose_name="calls with gold labels"),
        ),
        migrations.AddField(
            model_name="retention",
            name="spares_sources",
            field=models.BooleanField(
                default=False, verbose_name="calls that gave rise to a scenario"
            ),
        ),
        migrations.AddField(
            model_name="retention",
            name="spares_unreadable",
            field=models.BooleanField(
                default=False, verbose_name="deliveries that could not be read"
            ),
        ),
        migrations.RunSQL(KEEP_SPARING, migrations.RunSQL.noop),
    ]
