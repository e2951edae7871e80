"""Noting deployments that others made, as told by a person or a pipeline."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.insights.fixes.gating import candidate_named, follow_deployment, pass_behind
from qa.insights.fixes.services import lock_in_hand
from qa.insights.fixes.verifying import count_afresh, recount_confounded
from qa.insights.models import Deployment, Fix
from qa.releases.models import Candidate
from scoring.errors import InputError

EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
CLOCKS_DIFFER_BY = timedelta(minutes=5)
RECENT = 20


@transaction.atomic
def record_deployment(
    *,
    agent: Agent,
    user: User | None,
    version: str = "",
    live_at: datetime | None = None,
    candidate: Candidate | None = None,
    fixes: Sequence[Fix] = (),
    note: str = "",
) -> Deployment:
    """Naming the latest deployment's version again adds to it, so that a retry is harmless.

    Given with another time, it corrects the time.
    """
    if user is not None:
        require_role(user, Role.ADMIN)
    if live_at:
        check_time(live_at)
    lock_agent(agent)
    known = already_known(agent, version, live_at or timezone.now())
    deployment = known or create(agent, Deployment.Method.RECORDED, version, live_at, user)
    if known and live_at and not known.is_ours:
        move(known, live_at, user)
    if note:
        deployment.note = note
        deployment.save(update_fields=["note"])
    if fixes or candidate:
        include(deployment=deployment, fixes=fixes, candidate=candidate, user=user)
    elif not known:
        undo_if_a_return(deployment)
    link_to_gate(deployment)
    return deployment


@transaction.atomic
def include(
    *,
    deployment: Deployment,
    fixes: Sequence[Fix],
    user: User | None,
    candidate: Candidate | None = None,
) -> None:
    """Say what went out. It counts as gated if that is one candidate, and it has a pass."""
    if user is not None:
        require_role(user, Role.ADMIN)
    if any(item.agent_id != deployment.agent_id for item in (*fixes, candidate) if item):
        raise InputError("A fix or candidate belongs to another agent.")
    if deployment.live_at is None or deployment.reverts_id:
        raise InputError(f"{deployment} did not put a fix live.")
    for fix in fixes:
        if fix.deployment_id != deployment.pk:
            lock_in_hand(fix)
            fix.deployment = deployment
            fix.save(update_fields=["deployment"])
            record_event(user=user, action="fix.deployed", subject=f"fix {fix.pk}")
    theirs = {fix.candidate for fix in fixes if fix.candidate}
    candidate = candidate or (theirs.pop() if len(theirs) == 1 else None)
    if candidate and not deployment.candidate_id:
        _link(deployment, candidate)


def link_to_gate(deployment: Deployment) -> None:
    """Find the pass of the version that it names, so that it says what Releases says."""
    if deployment.gate_run_id or deployment.reverts_id:
        return
    named = candidate_named(deployment.agent, deployment.version, by=deployment.created_at)
    if candidate := deployment.candidate or named:
        _link(deployment, candidate)


@transaction.atomic
def link_late_passes(agent: Agent) -> None:
    """A version may be gated, or its judge accepted, after it has gone live."""
    lock_agent(agent)
    for deployment in agent.deployments.filter(gate_run=None, reverts=None)[:RECENT]:
        link_to_gate(deployment)


def _link(deployment: Deployment, candidate: Candidate) -> None:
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


def move(deployment: Deployment, live_at: datetime, user: User | None) -> None:
    """Correct its time. What was counted from the wrong one is counted again."""
    if (was := deployment.live_at) in (None, live_at):
        return
    deployment.live_at = live_at
    deployment.save(update_fields=["live_at"])
    subject = f"deployment {deployment.pk}"
    record_event(user=user, action="deployment.moved", subject=subject, was=str(was))
    theirs = Q(deployment=deployment) | Q(deployment=deployment.reverts_id or 0)
    for fix in Fix.objects.filter(theirs):
        count_afresh(fix)
    recount_confounded(deployment.agent)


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
    record_event(user=user, action=f"deployment.{method}", subject=f"deployment {deployment.pk}")
    return deployment
