"""Scoring in the foreground, for commands that must not depend on a running worker."""

import time

from django.db.models import Count, Q

from qa.agents.judges import judge_kind, spending_limit_reached
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.calls.scoring import score_due_calls
from qa.management.progress import progress_bar

WORKER_WAIT_S = 10


def score_and_report(agent: Agent) -> str:
    """Score what an import or a rescore left due, and say how the agent's calls now stand."""
    due = agent.calls.filter(scoring_is_bulk=True, scoring_due_at__isnull=False, scoring_failures=0)
    with progress_bar("Scoring", due.count()) as bar:
        while scored := score_due_calls(agent=agent, bulk=True):
            bar.update(scored)
    held_up = judge_kind(agent) != "local" and spending_limit_reached(agent)
    # A worker may still hold the last few.
    deadline = time.monotonic() + WORKER_WAIT_S
    while not held_up and due.exists() and time.monotonic() < deadline:
        time.sleep(0.1)

    counts = agent.calls.aggregate(
        **{status: Count("pk", filter=Q(status=status)) for status in Call.Status.values}
    )
    parts = [f"{n:,} {Call.Status(status).label.lower()}" for status, n in counts.items() if n]
    report = f"Agent {agent.slug}: {', '.join(parts) or 'no calls'}."
    if held_up and due.exists():
        report += " Today's spending limit is reached; the worker will go on tomorrow."
    return report
