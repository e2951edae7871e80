from django.db import migrations

from qa.jobs.migrations._carry import carry_over


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("fixes", "0002_unknown_price")]

    operations = [
        carry_over(
            "qa.fixes.drafts.write_draft",
            "judge",
            "SELECT ARRAY[id], due_at, attempts FROM fixes_draft WHERE due_at IS NOT NULL",
        ),
        migrations.RemoveField("draft", "attempts"),
        migrations.RemoveField("draft", "due_at"),
    ]
