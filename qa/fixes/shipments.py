"""Deciding that callqa will deploy a fix. `qa.deployments.rollout` then does it."""

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import require_role_if_user
from qa.agents.models import Agent
from qa.deployments.models import Deployment
from qa.deployments.passes import passing_run, prompts_compared
from qa.deployments.records import record_step
from qa.deployments.rollout import NO_PASS, carry_out
from qa.deployments.routes import automation_of, destination_of
from qa.deployments.services import lock_failed, refuse_if_busy
from qa.fixes.models import Fix
from qa.fixes.services import hand_back, lock_in_hand
from scoring.errors import InputError

State = Deployment.State


@transaction.atomic
def deploy(*, fix: Fix, user: User | None) -> Deployment:
    require_role_if_user(user, Role.ADMIN)
    lock_in_hand(fix)
    deployment = _planned(fix)
    deployment.author = user
    deployment.save()
    waiting = Fix.objects.filter(candidate=fix.candidate, deployment=None, closed_at=None)
    waiting.update(deployment=deployment)
    record_step(deployment, "requested", user)
    carry_out.enqueue(deployment.pk)
    return deployment


def obstacle_to_deploying(fix: Fix) -> str:
    try:
        _planned(fix)
    except InputError as error:
        return str(error)
    return ""


def deploy_passing_fixes(agent: Agent) -> None:
    """A candidate is tried once. After a failure, a person decides."""
    if not automation_of(agent).deploys:
        return
    untried = agent.fixes.filter(deployment=None, closed_at=None, candidate__deployments=None)
    for fix in untried.exclude(candidate=None).order_by("pk"):
        try:
            deploy(fix=fix, user=None)
        except InputError:
            continue  # The fix's page shows the same obstacle.


@transaction.atomic
def discard(*, deployment: Deployment, user: User) -> None:
    """Hand the fixes of a failed deployment back to their owners."""
    lock_failed(deployment, user)
    hand_back(deployment.fixes.all())
    record_step(deployment, "discarded", user)


def _planned(fix: Fix) -> Deployment:
    automation = automation_of(fix.agent)
    destination = destination_of(automation)
    if not (fix.candidate and (run := passing_run(fix.candidate))):
        raise InputError(NO_PASS)
    refuse_if_busy(fix.agent)
    before, after = prompts_compared(run)
    return Deployment(
        agent=fix.agent,
        method=automation.route,
        state=State.PENDING,
        candidate=fix.candidate,
        gate_run=run,
        destination=destination,
        prompt_before=before,
        prompt_after=after,
    )
