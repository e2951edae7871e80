"""Which tasks leave the default queue, `live`, which is for short work on arriving calls.

judge  work that someone is waiting for and that itself waits on a model or a vendor
bulk   imports, backfills, rescoring, gate runs and upkeep

Scoring picks one of the two for each message.
"""

TASKS = {
    "judge": (
        "qa.calls.tasks.try_rubric",
        "qa.ingest.tasks.check_recordings",
        "qa.ingest.tasks.fetch_recording",
        "qa.fixes.tasks.ask_for_draft",
        "qa.fixes.tasks.carry_out_deployment",
        "qa.scenarios.tasks.ask_for_cases",
    ),
    "bulk": (
        "qa.accounts.tasks.clear_expired_sessions",
        "qa.gold.tasks.run_step",
        "qa.ingest.tasks.fetch_backfill_page",
        "qa.ingest.tasks.read_upload",
        "qa.ingest.tasks.sweep_stray_files",
        "qa.fixes.tasks.draft_weekly_fixes",
        "qa.fixes.tasks.follow_fixes",
        "qa.fixes.tasks.sweep_fixes",
        "qa.alerts.tasks.forget_old_alerts",
        "qa.insights.tasks.sweep_changed_calls",
        "qa.privacy.tasks.sweep_expired",
        "qa.privacy.tasks.sweep_unclean_calls",
        "qa.releases.tasks.play_gate_run",
        "qa.scenarios.tasks.play_trial",
    ),
}
ROUTES = {task: {"queue": queue} for queue, tasks in TASKS.items() for task in tasks}
