from celery import shared_task
from django.db import transaction

from qa.agents.models import Agent
from qa.gold.acceptance import check_judges
from qa.gold.runs import advance_run, due_runs


# Both are robust: if the broker is away, the work is stored all the same and the sweep finds it.
def queue_check(agent: Agent) -> None:
    transaction.on_commit(lambda: check_agents_judges.delay(agent.pk), robust=True)


def queue_run(run_id: int) -> None:
    transaction.on_commit(lambda: run_step.delay(run_id), robust=True)


@shared_task
def check_agents_judges(agent_id: int) -> None:
    check_judges(agent=Agent.objects.get(pk=agent_id))


@shared_task
def sweep_judges() -> None:
    """A verdict can arrive after its label, and turn that label into a miss."""
    for agent in Agent.objects.all():
        check_judges(agent=agent)


@shared_task
def run_step(run_id: int) -> None:
    if advance_run(run_id=run_id):
        queue_run(run_id)


@shared_task
def sweep_runs() -> None:
    """Poll batches, and pick up retries and runs whose worker died."""
    for run_id in due_runs().values_list("pk", flat=True):
        queue_run(run_id)
