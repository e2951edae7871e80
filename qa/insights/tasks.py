from datetime import timedelta

from qa.agents.models import Agent
from qa.insights.totals import count_changes
from qa.jobs.kinds import AT_ONCE, Attempt, job
from qa.jobs.models import Queue


@job("Count changed calls", Queue.BULK, every=timedelta(minutes=1))
def sweep_changed_calls(attempt: Attempt) -> timedelta | None:
    behind = [count_changes(pk) for pk in Agent.objects.values_list("pk", flat=True)]
    return AT_ONCE if any(behind) else None
