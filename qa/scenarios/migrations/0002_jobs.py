from django.conf import settings
from django.db import migrations, models

from qa.jobs.migrations._carry import carry_over


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
        ("scenarios", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        carry_over(
            "qa.scenarios.trials.run_trial",
            "bulk",
            "SELECT ARRAY[id], now(), 0 FROM scenarios_trial WHERE due_at IS NOT NULL",
        ),
        carry_over(
            "qa.scenarios.prompt_cases.draft_cases",
            "judge",
            "SELECT ARRAY[agent.id, user_id], now(), 0 FROM agents_agent AS agent, LATERAL ("
            " SELECT * FROM accounts_auditevent WHERE subject = agent.slug"
            " AND action IN ('scenarios.cases_requested', 'scenarios.cases_drafted')"
            " ORDER BY id DESC LIMIT 1) AS last WHERE action = 'scenarios.cases_requested'"
            " AND last.created_at > now() - interval '1 day'",
        ),
        migrations.RemoveConstraint("trial", "trial_waits_once"),
        migrations.AddField(
            model_name="trial",
            name="is_waiting",
            field=models.BooleanField(default=True),
        ),
        migrations.RunSQL("UPDATE scenarios_trial SET is_waiting = due_at IS NOT NULL", ""),
        migrations.RemoveField("trial", "due_at"),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_waiting", True)),
                fields=("scenario", "under_test", "purpose"),
                name="trial_waits_once",
            ),
        ),
    ]
