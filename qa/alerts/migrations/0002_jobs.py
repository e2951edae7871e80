from django.db import migrations

from qa.jobs.migrations._carry import carry_over


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("alerts", "0001_initial")]

    operations = [
        carry_over(
            "qa.alerts.outbox.send_message",
            "judge",
            "SELECT ARRAY[id], due_at, attempts FROM alerts_message WHERE due_at IS NOT NULL",
        ),
        migrations.RemoveIndex("message", "message_due"),
        migrations.RemoveField("message", "due_at"),
    ]
