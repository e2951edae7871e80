from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def date_examples(apps: Any, schema_editor: Any) -> None:
    """By today's rubric, so that the upgrade changes no agent's judge."""
    versions = apps.get_model("agents", "RubricVersion").objects.filter(agent=models.OuterRef("pk"))
    latest = models.Subquery(versions.order_by("-number").values("pk")[:1])
    apps.get_model("agents", "Agent").objects.update(judge_taught_under=latest)


class Migration(migrations.Migration):
    dependencies = [("agents", "0012_lessons")]

    operations = [
        migrations.AddField(
            model_name="agent",
            name="judge_taught_under",
            field=models.ForeignKey(
                editable=False,
                help_text="The rubric whose wording those examples and lessons answer.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="agents.rubricversion",
            ),
        ),
        migrations.RunPython(date_examples, migrations.RunPython.noop),
    ]
