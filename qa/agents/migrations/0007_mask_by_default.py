from django.db import migrations, models

# Off was the default, so it records nobody's choice.
MASK_EVERY_AGENT = "UPDATE agents_agent SET mask_for_judge = true"


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0006_move_to_general"),
    ]

    operations = [
        migrations.AlterField(
            model_name="agent",
            name="mask_for_judge",
            field=models.BooleanField(
                default=True,
                help_text="Hide names, phone numbers, email and street addresses from a hosted model.",
                verbose_name="mask callers' details",
            ),
        ),
        migrations.RunSQL(MASK_EVERY_AGENT, migrations.RunSQL.noop),
    ]
