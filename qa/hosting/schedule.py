"""Periodic tasks, as Celery beat entries. Each must be harmless when it runs twice."""

from typing import Any

from celery.schedules import crontab

from qa.jobs.kinds import Kind

PERIODIC: tuple[Kind, ...] = ()

SCHEDULE: dict[str, dict[str, Any]] = {
    "sweep unscored calls": {"task": "qa.calls.tasks.sweep_unscored_calls", "schedule": 15},
    "sweep deliveries": {"task": "qa.ingest.tasks.read_deliveries", "schedule": 10},
    "sweep backfills and recordings": {"task": "qa.ingest.tasks.sweep_fetches", "schedule": 30},
    "silence card numbers": {"task": "qa.ingest.tasks.check_recordings", "schedule": 10},
    "sweep uploads": {"task": "qa.ingest.tasks.sweep_uploads", "schedule": 60},
    "sweep judge runs": {"task": "qa.gold.tasks.sweep_runs", "schedule": 30},
    "sweep gate runs": {"task": "qa.releases.tasks.sweep_gate_runs", "schedule": 60},
    "check accepted judges": {"task": "qa.gold.tasks.sweep_judges", "schedule": 300},
    "sweep scenarios": {"task": "qa.scenarios.tasks.sweep_scenarios", "schedule": 30},
    "count changed calls": {"task": "qa.insights.tasks.sweep_changed_calls", "schedule": 10},
    "send alerts": {"task": "qa.alerts.tasks.sweep_alerts", "schedule": 60},
    "forget old alerts": {
        "task": "qa.alerts.tasks.forget_old_alerts",
        "schedule": crontab(hour=3, minute=20),
    },
    "verify and deploy fixes": {"task": "qa.fixes.tasks.sweep_fixes", "schedule": 60},
    "draft weekly fixes": {
        "task": "qa.fixes.tasks.draft_weekly_fixes",
        "schedule": crontab(day_of_week="mon", hour=5, minute=0),
    },
    "delete expired data": {
        "task": "qa.privacy.tasks.sweep_expired",
        "schedule": crontab(minute=40),
    },
    "count and clean calls with card numbers": {
        "task": "qa.privacy.tasks.sweep_unclean_calls",
        "schedule": 300,
    },
    "delete stray files": {
        "task": "qa.ingest.tasks.sweep_stray_files",
        "schedule": crontab(hour=3, minute=10),
    },
    "clear expired sessions": {
        "task": "qa.accounts.tasks.clear_expired_sessions",
        "schedule": crontab(hour=3, minute=0),
    },
}
