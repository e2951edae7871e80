"""The work lists are rows. A message only wakes a worker, and the sweep finds what was missed."""

import logging
from collections.abc import Callable

from celery import shared_task
from django.db import transaction
from django.utils import timezone

from qa.agents.models import Agent
from qa.deployments.models import Deployment
from qa.deployments.records import link_late_passes
from qa.deployments.rollout import carry_out
from qa.deployments.sightings import notice_new_versions
from qa.fixes.drafts import draft_weekly, write_draft
from qa.fixes.models import Draft
from qa.fixes.shipments import deploy_passing_fixes
from qa.fixes.verdicts import verify_fixes
from scoring.errors import InputError

logger = logging.getLogger(__name__)


@shared_task
def sweep_fixes() -> None:
    for pk in Agent.objects.values_list("pk", flat=True):
        follow_fixes.delay(pk)


@shared_task
def follow_fixes(agent_id: int) -> None:
    agent = Agent.objects.get(pk=agent_id)
    notice_new_versions(agent)
    link_late_passes(agent)
    verify_fixes(agent)
    deploy_passing_fixes(agent)
    start_due_work()


def start_due_work() -> None:
    now = timezone.now()
    for pk in Deployment.objects.filter(due_at__lte=now).values_list("pk", flat=True):
        _wake(carry_out_deployment.delay, pk)
    for pk in Draft.objects.filter(due_at__lte=now).values_list("pk", flat=True):
        _wake(ask_for_draft.delay, pk)


def _wake(send: Callable[[int], object], pk: int) -> None:
    transaction.on_commit(lambda: send(pk), robust=True)


@shared_task
def carry_out_deployment(deployment_id: int) -> None:
    carry_out(deployment_id=deployment_id)


@shared_task
def ask_for_draft(draft_id: int) -> None:
    write_draft(draft_id=draft_id)


@shared_task
def draft_weekly_fixes() -> None:
    for agent in Agent.objects.filter(automation__drafts_weekly=True):
        try:
            draft_weekly(agent)
        except InputError as error:
            logger.warning("No weekly draft for %s: %s", agent.slug, error)
    start_due_work()
