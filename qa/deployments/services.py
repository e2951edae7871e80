"""Asking for a rollback, or for another try. `rollout` then does it."""

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import require_role, require_role_if_user
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.deployments.models import Deployment
from qa.deployments.records import record_step
from qa.deployments.rollout import UNDER_WAY, carry_out
from qa.deployments.routes import automation_of, destination_of
from scoring.errors import InputError

State = Deployment.State


@transaction.atomic
def roll_back(*, deployment: Deployment, user: User | None) -> Deployment:
    """Asked twice, it rolls back once."""
    require_role_if_user(user, Role.ADMIN)
    if not can_roll_back(deployment):
        raise InputError("callqa can take back only a deployment that it made and saw go live.")
    rollback, is_new = Deployment.objects.get_or_create(
        reverts=deployment,
        defaults={
            "agent_id": deployment.agent_id,
            "method": deployment.method,
            "state": State.PENDING,
            "author": user,
            "destination": deployment.destination,
            "prompt_before": deployment.prompt_after,
            "prompt_after": deployment.prompt_before,
        },
    )
    if is_new:
        record_step(rollback, "rollback_requested", user)
        carry_out.enqueue(rollback.pk)
    return rollback


def can_roll_back(deployment: Deployment) -> bool:
    return deployment.is_ours and deployment.state == State.LIVE and not deployment.reverts_id


def roll_back_if_allowed(deployment: Deployment) -> None:
    """For the moment at which one of its fixes becomes `regressed`, and no other."""
    if can_roll_back(deployment) and automation_of(deployment.agent).rolls_back:
        roll_back(deployment=deployment, user=None)


@transaction.atomic
def try_again(*, deployment: Deployment, user: User) -> None:
    lock_failed(deployment, user)
    if deployment.pull_request:
        raise InputError("Its pull request was closed. Discard this deployment to make another.")
    if not deployment.reverts_id:
        refuse_if_busy(deployment.agent)
        automation = automation_of(deployment.agent)
        deployment.method, deployment.destination = automation.route, destination_of(automation)
    deployment.state = State.PENDING
    deployment.save()
    carry_out.enqueue(deployment.pk)
    record_step(deployment, "retried", user)


def lock_failed(deployment: Deployment, user: User) -> None:
    require_role(user, Role.ADMIN)
    lock_agent(deployment.agent)
    deployment.refresh_from_db()
    if deployment.state != State.FAILED:
        raise InputError("This deployment has not failed.")


def refuse_if_busy(agent: Agent) -> None:
    if other := agent.deployments.filter(state__in=UNDER_WAY).first():
        raise InputError(f"{other} has not gone live yet, and one change goes out at a time.")
