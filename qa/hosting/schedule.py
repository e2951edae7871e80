"""Periodic jobs. Each is a row that puts itself off, so one that was missed runs on start."""

from datetime import timedelta

from qa.alerts.sweep import sweep_alerts, sweep_old_alerts
from qa.calls.scoring import sweep_unscored_calls
from qa.fixes.tasks import draft_weekly_fixes, sweep_fixes
from qa.gold.tasks import sweep_judges
from qa.ingest.backfill_pages import start_scheduled_backfills
from qa.ingest.orphan_files import sweep_stray_files
from qa.ingest.reading import read_deliveries
from qa.ingest.silences import check_recordings
from qa.insights.tasks import sweep_changed_calls
from qa.jobs.models import Job
from qa.jobs.tasks import forget_old_rows
from qa.meaning.index import index_meanings
from qa.privacy.tasks import sweep_expired, sweep_unclean_calls
from qa.releases.runner import sweep_gate_runs
from qa.scenarios.lifecycle import sweep_scenarios

PERIODIC = (
    sweep_alerts,
    sweep_old_alerts,
    sweep_unscored_calls,
    sweep_fixes,
    draft_weekly_fixes,
    sweep_judges,
    start_scheduled_backfills,
    read_deliveries,
    sweep_stray_files,
    check_recordings,
    sweep_changed_calls,
    forget_old_rows,
    sweep_expired,
    sweep_unclean_calls,
    sweep_gate_runs,
    sweep_scenarios,
    index_meanings,
)


def start_periodic_jobs() -> None:
    """The frequent ones run at once, and so find whatever an upgrade or a restore left."""
    for kind in PERIODIC:
        if kind.every and kind.every < timedelta(hours=1):
            kind.enqueue()
        elif not kind.jobs().exists():
            Job.objects.create(kind=kind.name, queue=kind.queue, due_at=kind.next_period())
