from django.db import migrations

from qa.jobs.migrations._carry import carry_over


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("gold", "0004_unknown_price")]

    operations = [
        carry_over(
            "qa.gold.runs.advance_run",
            "bulk",
            "SELECT ARRAY[id], now(), 0 FROM gold_judgerun WHERE state = 'running'",
        ),
        carry_over(
            "qa.gold.runs.wind_up",
            "bulk",
            "SELECT ARRAY[id], now(), 0 FROM gold_judgerun"
            " WHERE state <> 'running' AND batch_id <> ''",
        ),
        migrations.RemoveField("judgerun", "due_at"),
        migrations.RemoveField("judgerun", "failures"),
    ]
