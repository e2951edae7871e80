"""Noting deployments that others made: told by a person or a pipeline, or seen in the calls."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.insights.fixes.gating import candidate_behind, follow_deployment, pass_behind
from qa.insights.fixes.services import lock_in_hand
from qa.insights.history import version_periods
from qa.insights.models import Deployment, Fix
from qa.releases.models import Candidate
from scoring.errors import InputError

EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
CLOCKS_DIFFER_BY = timedelta(minutes=5)
FIRST_CALL_WITHIN = timedelta(days=7)
MERGE_SEEN_WITHIN = timedelta(hours=1)
VERSIONS_A_SWEEP = 20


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
    """Naming the latest deployment's version again adds to it, so that a retry is harmless."""
    if user is not None:
        require_role(user, Role.ADMIN)
    if live_at and not EARLIEST < live_at <= timezone.now() + CLOCKS_DIFFER_BY:
        raise InputError("Give a time in this century and not in the future: it must be live.")
    lock_agent(agent)
    deployment = _already_known(agent, version, live_at or timezone.now()) or _create(
        agent, Deployment.Method.RECORDED, version, live_at, user
    )
    if note:
        deployment.note = note
        deployment.save(update_fields=["note"])
    include(deployment=deployment, fixes=fixes, candidate=candidate, user=user)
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
        deployment.candidate, deployment.gate_run = candidate, pass_behind(candidate)
        candidate.fixes.filter(deployment=None, closed_at=None).update(deployment=deployment)
        deployment.problem = follow_deployment(deployment)
        deployment.save(update_fields=["candidate", "gate_run", "problem"])


@transaction.atomic
def notice_new_versions(agent: Agent) -> None:
    """Each `agent_version` after the first is a deployment, dated by its first call."""
    lock_agent(agent)
    known = {"", *agent.deployments.values_list("version", flat=True)}
    if not (spans := version_periods(agent)):
        return
    calls = agent.calls.live()
    began = calls.filter(occurred_at__gte=next(iter(spans.values())).moments[0])
    oldest = began.order_by("occurred_at", "pk").values_list("agent_version", flat=True).first()
    starts = []
    for version in [name for name in spans if name not in {*known, oldest}][:VERSIONS_A_SWEEP]:
        own = calls.filter(agent_version=version, occurred_at__range=spans[version].moments)
        if at := own.aggregate(at=Min("occurred_at"))["at"]:
            starts.append((at, version))
    for at, version in sorted(starts):
        _notice(agent, version, at)


def _notice(agent: Agent, version: str, at: datetime) -> None:
    latest = _latest(agent, before=at + CLOCKS_DIFFER_BY)
    if latest and latest.live_at and not latest.version and at - latest.live_at < FIRST_CALL_WITHIN:
        latest.version = version
        latest.save(update_fields=["version"])
    # A merge that has not been looked at yet may be what brought this version.
    elif not agent.deployments.filter(due_at__isnull=False, created_at__lt=at).exists() or (
        timezone.now() - at > MERGE_SEEN_WITHIN
    ):
        deployment = _create(agent, Deployment.Method.SEEN, version, at, None)
        candidate = candidate_behind(agent, version, since=at - FIRST_CALL_WITHIN, until=at)
        include(deployment=deployment, fixes=(), candidate=candidate, user=None)


def _already_known(agent: Agent, version: str, at: datetime) -> Deployment | None:
    """The deployment on either side of that moment, if it is of the same version."""
    following = agent.deployments.filter(live_at__gt=at).order_by("live_at").first()
    near = filter(None, [_latest(agent, at), following])
    return next((other for other in near if version and other.version == version), None)


def _latest(agent: Agent, before: datetime) -> Deployment | None:
    return agent.deployments.filter(live_at__lte=before).order_by("live_at", "pk").last()


def _create(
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
