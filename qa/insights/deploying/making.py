"""Deciding that callqa will deploy or roll back. `carrying` then does it."""

from django.db import transaction
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.insights.deploying.routes import automation_of, destination_of
from qa.insights.fixes.gating import passing_run, prompts_compared
from qa.insights.fixes.services import hand_back, lock_in_hand
from qa.insights.models import Deployment, Fix
from scoring.errors import InputError

State = Deployment.State
NO_PASS = "callqa deploys only a candidate whose passing gate run still holds. Run the gate."


@transaction.atomic
def deploy(*, fix: Fix, user: User | None) -> Deployment:
    if user is not None:
        require_role(user, Role.ADMIN)
    lock_in_hand(fix)
    deployment = _planned(fix)
    deployment.author = user
    deployment.save()
    waiting = Fix.objects.filter(candidate=fix.candidate, deployment=None, closed_at=None)
    waiting.update(deployment=deployment)
    _record(deployment, "requested", user)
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
def roll_back(*, deployment: Deployment, user: User | None) -> Deployment:
    """Asked twice, it rolls back once."""
    if user is not None:
        require_role(user, Role.ADMIN)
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
            "due_at": timezone.now(),
        },
    )
    if is_new:
        _record(rollback, "rollback_requested", user)
    return rollback


def can_roll_back(deployment: Deployment) -> bool:
    return deployment.is_ours and deployment.state == State.LIVE and not deployment.reverts_id


def roll_back_if_allowed(deployment: Deployment) -> None:
    """For the moment at which one of its fixes becomes `regressed`, and no other."""
    if can_roll_back(deployment) and automation_of(deployment.agent).rolls_back:
        roll_back(deployment=deployment, user=None)


@transaction.atomic
def try_again(*, deployment: Deployment, user: User) -> None:
    _lock_failed(deployment, user)
    if deployment.pull_request:
        raise InputError("Its pull request was closed. Discard this deployment to make another.")
    if not deployment.reverts_id:
        _refuse_if_busy(deployment.agent)
        automation = automation_of(deployment.agent)
        deployment.method, deployment.destination = automation.route, destination_of(automation)
    deployment.state, deployment.due_at, deployment.attempts = State.PENDING, timezone.now(), 0
    deployment.save()
    _record(deployment, "retried", user)


@transaction.atomic
def discard(*, deployment: Deployment, user: User) -> None:
    """Hand the fixes of a failed deployment back to their owners."""
    _lock_failed(deployment, user)
    hand_back(deployment.fixes.all())
    _record(deployment, "discarded", user)


def _planned(fix: Fix) -> Deployment:
    automation = automation_of(fix.agent)
    destination = destination_of(automation)
    if not (fix.candidate and (run := passing_run(fix.candidate))):
        raise InputError(NO_PASS)
    _refuse_if_busy(fix.agent)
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
        due_at=timezone.now(),
    )


def _lock_failed(deployment: Deployment, user: User) -> None:
    require_role(user, Role.ADMIN)
    lock_agent(deployment.agent)
    deployment.refresh_from_db()
    if deployment.state != State.FAILED:
        raise InputError("This deployment has not failed.")


def _refuse_if_busy(agent: Agent) -> None:
    if other := agent.deployments.filter(state__in=[State.PENDING, State.AWAITING_MERGE]).first():
        raise InputError(f"{other} has not gone live yet, and one change goes out at a time.")


def _record(deployment: Deployment, what: str, user: User | None) -> None:
    record_event(user=user, action=f"deployment.{what}", subject=f"deployment {deployment.pk}")
