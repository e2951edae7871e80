from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_token")]

    operations = [
        migrations.AddField(
            model_name="user",
            name="deactivated_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="link_made_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
