import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_end_old_access"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="agent_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(),
                editable=False,
                help_text="The only agents that they may see. Empty: every agent.",
                null=True,
                size=None,
            ),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("agent_ids", None),
                    models.Q(("agent_ids__len__gt", 0), models.Q(("role", "admin"), _negated=True)),
                    _connector="OR",
                ),
                name="user_limit_possible",
            ),
        ),
    ]
