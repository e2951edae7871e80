"""The record of what went live: each deployment's neighbours in time, and its pass."""

from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.utils import timezone

from qa.accounts.models import User
from qa.accounts.services import record_event
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.deployments.models import Deployment
from qa.deployments.passes import candidate_named, follow_deployment, pass_behind
from qa.releases.models import Candidate
from scoring.errors import InputError

EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
CLOCKS_DIFFER_BY = timedelta(minutes=5)
RECENT = 20


def link_to_gate(deployment: Deployment) -> None:
    """Find the pass of the version that it names, so that it says what Releases says."""
    if deployment.gate_run_id or deployment.reverts_id:
        return
    named = candidate_named(deployment.agent, deployment.version, by=deployment.created_at)
    if candidate := deployment.candidate or named:
        link_candidate(deployment, candidate)


@transaction.atomic
def link_late_passes(agent: Agent) -> None:
    """A version may be gated, or its judge accepted, after it has gone live."""
    lock_agent(agent)
    for deployment in agent.deployments.filter(gate_run=None, reverts=None)[:RECENT]:
        link_to_gate(deployment)


def link_candidate(deployment: Deployment, candidate: Candidate) -> None:
    if deployment.candidate != candidate:
        candidate.fixes.filter(deployment=None, closed_at=None).update(deployment=deployment)
    deployment.candidate, deployment.gate_run = candidate, pass_behind(candidate)
    deployment.problem = follow_deployment(deployment)
    deployment.save(update_fields=["candidate", "gate_run", "problem"])


def undo_if_a_return(deployment: Deployment) -> bool:
    """Going back to what was live before the last deployment is a rollback of that one."""
    agent, at = deployment.agent, deployment.live_at
    last = agent.deployments.filter(live_at__lt=at).order_by("live_at", "pk").last()
    if not (last and deployment.version) or last.reverts_id or hasattr(last, "rollback"):
        return False
    calls = agent.calls.live().filter(occurred_at__lt=last.live_at).order_by("-occurred_at")
    before = agent.deployments.filter(live_at__lt=last.live_at).order_by("-live_at")
    was_live = (
        before.values_list("version", flat=True).first()
        or calls.values_list("agent_version", flat=True).first()
    )
    if was_live != deployment.version:
        return False
    deployment.reverts = last
    deployment.problem = follow_deployment(deployment)
    deployment.save(update_fields=["reverts", "problem"])
    return True


def check_time(live_at: datetime) -> None:
    if not EARLIEST < live_at <= timezone.now() + CLOCKS_DIFFER_BY:
        raise InputError("Give a time in this century and not in the future: it must be live.")


def already_known(agent: Agent, version: str, at: datetime) -> Deployment | None:
    """The deployment on either side of that moment, if it is of the same version."""
    following = agent.deployments.filter(live_at__gt=at).order_by("live_at").first()
    near = filter(None, [latest(agent, at), following])
    return next((other for other in near if version and other.version == version), None)


def latest(agent: Agent, before: datetime) -> Deployment | None:
    return agent.deployments.filter(live_at__lte=before).order_by("live_at", "pk").last()


def create(
    agent: Agent, method: str, version: str, live_at: datetime | None, user: User | None
) -> Deployment:
    deployment = agent.deployments.create(
        method=method,
        state=Deployment.State.LIVE,
        version=version,
        live_at=live_at or timezone.now(),
        author=user,
    )
    record_step(deployment, method, user)
    return deployment


def record_step(deployment: Deployment, what: str, user: User | None, **details: str) -> None:
    subject = f"deployment {deployment.pk}"
    record_event(user=user, action=f"deployment.{what}", subject=subject, **details)
