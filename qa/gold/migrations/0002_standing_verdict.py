import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gold", "0001_initial"),
        ("reviews", "0003_standing_verdict"),
    ]

    operations = [
        migrations.AddField(
            model_name="goldlabel",
            name="ruling",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="gold_labels",
                to="reviews.ruling",
            ),
        ),
    ]
