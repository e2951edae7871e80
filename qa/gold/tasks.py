from celery import shared_task
from django.db import transaction

from qa.agents.models import Agent
from qa.gold.acceptance import check_judges


def queue_check(agent: Agent) -> None:
    # Robust: if the broker is away, the label is kept all the same and the sweep checks it.
    transaction.on_commit(lambda: check_agents_judges.delay(agent.pk), robust=True)


@shared_task
def check_agents_judges(agent_id: int) -> None:
    check_judges(agent=Agent.objects.get(pk=agent_id))


@shared_task
def sweep_judges() -> None:
    """A verdict can arrive after its label, and turn that label into a miss."""
    for agent in Agent.objects.all():
        check_judges(agent=agent)
