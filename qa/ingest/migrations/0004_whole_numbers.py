from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0003_held_uploads"),
    ]

    operations = [
        migrations.AlterField(
            model_name="delivery",
            name="caller",
            field=models.CharField(
                blank=True, help_text="As `unpunctuated` gives it.", max_length=20
            ),
        ),
    ]
