"""Deployments that others made, as told or corrected, with the fixes that went out in them."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role, require_role_if_user
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.deployments.models import Deployment
from qa.deployments.records import (
    already_known,
    check_time,
    create,
    link_candidate,
    link_to_gate,
    record_step,
    undo_if_a_return,
)
from qa.fixes.models import Fix
from qa.fixes.services import hand_back, lock_in_hand
from qa.fixes.verdicts import count_afresh, recount_confounded
from qa.releases.models import Candidate
from scoring.errors import InputError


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
    require_role_if_user(user, Role.ADMIN)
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
    require_role_if_user(user, Role.ADMIN)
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
        link_candidate(deployment, candidate)


def move(deployment: Deployment, live_at: datetime, user: User | None) -> None:
    """Correct its time. What was counted from the wrong one is counted again."""
    if (was := deployment.live_at) in (None, live_at):
        return
    deployment.live_at = live_at
    deployment.save(update_fields=["live_at"])
    record_step(deployment, "moved", user, was=str(was))
    theirs = Q(deployment=deployment) | Q(deployment=deployment.reverts_id or 0)
    for fix in Fix.objects.filter(theirs):
        count_afresh(fix)
    recount_confounded(deployment.agent)


@transaction.atomic
def correct_deployment(
    *,
    deployment: Deployment,
    version: str,
    live_at: datetime,
    note: str,
    fixes: Sequence[Fix],
    user: User,
) -> None:
    """`fixes` are all that went out with it. Any other of its own is under way again."""
    _lock(deployment, user)
    check_time(live_at)
    _take_out(list(deployment.fixes.exclude(pk__in=[fix.pk for fix in fixes])))
    if version != deployment.version and _is_linked_by_name(deployment):
        deployment.candidate, deployment.gate_run, deployment.problem = None, None, ""
    deployment.version, deployment.note = version, note
    deployment.save()
    if fixes:
        include(deployment=deployment, fixes=fixes, user=user)
    link_to_gate(deployment)
    move(deployment, live_at, user)
    record_step(deployment, "corrected", user)


@transaction.atomic
def remove_deployment(*, deployment: Deployment, user: User) -> None:
    """For one that never happened. One that was seen in calls would only be seen again."""
    _lock(deployment, user)
    if deployment.method != Deployment.Method.RECORDED:
        raise InputError("Its calls show that it went live, so it can only be corrected.")
    _take_out(list(deployment.fixes.all()))
    record_step(deployment, "removed", user)
    # What came after it still happened.
    Deployment.objects.filter(reverts=deployment).update(reverts=None)
    deployment.delete()
    recount_confounded(deployment.agent)


def _lock(deployment: Deployment, user: User) -> None:
    require_role(user, Role.ADMIN)
    lock_agent(deployment.agent)
    deployment.refresh_from_db()
    if deployment.is_ours:
        raise InputError("callqa made this deployment itself, so there is nothing to correct.")


def _is_linked_by_name(deployment: Deployment) -> bool:
    under_test = deployment.candidate.under_test if deployment.candidate else None
    return bool(under_test and deployment.version in (under_test.name, under_test.revision))


def _take_out(fixes: list[Fix]) -> None:
    hand_back(Fix.objects.filter(pk__in=[fix.pk for fix in fixes]))
    for fix in fixes:
        count_afresh(fix)
