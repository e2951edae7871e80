from django.db import migrations

from qa.jobs.migrations._carry import carry_over


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("releases", "0003_unknown_price")]

    operations = [
        carry_over(
            "qa.releases.runner.play_queued",
            "bulk",
            "SELECT ARRAY[id], now(), 0 FROM releases_gaterun"
            " WHERE in_worker AND state IN ('queued', 'running')",
        ),
        migrations.RemoveField("gaterun", "in_worker"),
    ]
