from django.db import migrations

from qa.jobs.migrations._carry import carry_over


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("deployments", "0002_model_providers")]

    operations = [
        carry_over(
            "qa.deployments.rollout.carry_out",
            "judge",
            "SELECT ARRAY[id], due_at, attempts FROM deployments_deployment"
            " WHERE due_at IS NOT NULL",
        ),
        migrations.RemoveField("deployment", "attempts"),
        migrations.RemoveField("deployment", "due_at"),
    ]
