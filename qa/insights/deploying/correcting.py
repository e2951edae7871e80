"""Putting right what was recorded of a deployment, and the verdicts that rested on it."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.services import lock_agent
from qa.insights.deploying.recording import check_time, include, link_to_gate, move
from qa.insights.fixes.services import hand_back
from qa.insights.fixes.verifying import count_afresh, recount_confounded
from qa.insights.models import Deployment, Fix
from scoring.errors import InputError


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
    record_event(user=user, action="deployment.corrected", subject=f"deployment {deployment.pk}")


@transaction.atomic
def remove_deployment(*, deployment: Deployment, user: User) -> None:
    """For one that never happened. One that was seen in calls would only be seen again."""
    _lock(deployment, user)
    if deployment.method != Deployment.Method.RECORDED:
        raise InputError("Its calls show that it went live, so it can only be corrected.")
    _take_out(list(deployment.fixes.all()))
    record_event(user=user, action="deployment.removed", subject=f"deployment {deployment.pk}")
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
