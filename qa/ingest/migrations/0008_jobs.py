from django.db import migrations, models

from qa.jobs.migrations._carry import carry_over


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("ingest", "0007_recording_measures")]

    operations = [
        carry_over(
            "qa.ingest.backfill_pages.fetch_page",
            "bulk",
            "SELECT ARRAY[id], due_at, failures FROM ingest_backfill WHERE due_at IS NOT NULL",
        ),
        carry_over(
            "qa.ingest.upload_import.import_upload",
            "bulk",
            "SELECT ARRAY[id], now(), 0 FROM ingest_upload"
            " WHERE status IN ('waiting', 'running') AND NOT has_recordings",
        ),
        carry_over(
            "qa.ingest.recording_files.fetch_recording",
            "judge",
            "SELECT ARRAY[call.id], now(), 0 FROM calls_call AS call JOIN ingest_recording AS audio"
            " USING (agent_id, external_id) WHERE audio.status = 'fetching'",
        ),
        carry_over(
            "qa.calls.scoring.rescore_calls_that_waited",
            "bulk",
            "SELECT '{}'::int[], now(), 0 FROM calls_call WHERE partly_checked LIMIT 1",
        ),
        migrations.RemoveField("backfill", "due_at"),
        migrations.RemoveField("backfill", "failures"),
        migrations.RemoveField("upload", "attempts"),
        migrations.RemoveField("upload", "bytes_read"),
        migrations.RemoveField("upload", "touched_at"),
        migrations.AlterField(
            model_name="backfill",
            name="cause",
            field=models.TextField(blank=True, help_text="Why it failed."),
        ),
    ]
