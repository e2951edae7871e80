import time

from celery import shared_task

from qa.agents.models import Agent
from qa.insights.totals import count_changes

SWEEP_LASTS_S = 8
"""Just under the time between sweeps, so that a long backlog never has two at work on it."""


@shared_task
def sweep_changed_calls() -> None:
    deadline = time.monotonic() + SWEEP_LASTS_S
    behind = list(Agent.objects.values_list("pk", flat=True))
    while behind and time.monotonic() < deadline:
        behind = [agent_id for agent_id in behind if count_changes(agent_id)]
