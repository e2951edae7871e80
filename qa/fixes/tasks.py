import logging
from datetime import timedelta

from qa.agents.models import Agent
from qa.deployments.records import link_late_passes
from qa.deployments.sightings import notice_new_versions
from qa.fixes.drafts import draft_weekly
from qa.fixes.shipments import deploy_passing_fixes
from qa.fixes.verdicts import verify_fixes
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from scoring.errors import InputError

logger = logging.getLogger(__name__)


@job("Verify and deploy fixes", Queue.BULK, every=timedelta(minutes=1))
def sweep_fixes(attempt: Attempt) -> None:
    faults = []
    for agent in Agent.objects.all():
        try:
            notice_new_versions(agent)
            link_late_passes(agent)
            verify_fixes(agent)
            deploy_passing_fixes(agent)
        except Exception as error:  # One agent's fault must not hold up the others' fixes.
            faults.append(error)
    if faults:
        raise faults[0]


@job("Draft the week's fixes", Queue.BULK, every=timedelta(weeks=1), offset=timedelta(hours=5))
def draft_weekly_fixes(attempt: Attempt) -> None:
    for agent in Agent.objects.filter(automation__drafts_weekly=True):
        try:
            draft_weekly(agent)
        except InputError as error:
            logger.warning("No weekly draft for %s: %s", agent.slug, error)
