from datetime import timedelta

from qa.agents.models import Agent
from qa.gold.acceptance import check_judges
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue


@job("Check an agent's accepted judges", Queue.LIVE, is_upkeep=True)
def check_agents_judges(attempt: Attempt, agent_id: int) -> None:
    for agent in Agent.objects.filter(pk=agent_id):
        check_judges(agent=agent)


@job("Check accepted judges", Queue.LIVE, every=timedelta(minutes=5))
def sweep_judges(attempt: Attempt) -> None:
    """A verdict can arrive after its label, and turn that label into a miss."""
    for agent in Agent.objects.all():
        check_judges(agent=agent)
