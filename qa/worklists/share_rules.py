"""Sharing calls out by rule, a few at a time, so that nobody's absence holds many up."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from qa.reviews.assignments import assignable, top_up
from qa.reviews.models import Assignment
from qa.reviews.queue import NEEDS_REVIEW
from qa.worklists.models import SavedView, ShareRule
from qa.worklists.saved_views import filter_of
from scoring.errors import InputError

EACH_HOLDS = 20
EVERY = timedelta(minutes=1)


@transaction.atomic
def save_rule(
    *, agent: Agent, view: SavedView | None, reviewers: Collection[User], user: User
) -> None:
    """It replaces any rule for the same calls."""
    require_role(user, Role.ADMIN)
    if not reviewers or set(reviewers) - set(User.objects.reviewers_of(agent.pk)):
        raise InputError(f"Choose at least one reviewer, among those of {agent}.")
    rule = ShareRule.objects.filter(agent=agent, view=view).first()
    rule = rule or ShareRule.objects.create(agent=agent, view=view)
    rule.reviewers.set(reviewers)
    names = sorted(reviewer.username for reviewer in reviewers)
    record_event(user=user, action="share_rule.saved", subject=agent.slug, rule=rule.pk, to=names)
    _deal_again(agent)


@transaction.atomic
def remove_rule(*, rule: ShareRule, user: User) -> None:
    require_role(user, Role.ADMIN)
    record_event(user=user, action="share_rule.removed", subject=rule.agent.slug, rule=rule.pk)
    rule.delete()
    _deal_again(rule.agent)


@job("Share out calls", Queue.LIVE, is_upkeep=True)
def share_out(attempt: Attempt) -> timedelta | None:
    """It goes on only while there are rules, so that an installation without any stays idle."""
    rules = list(ShareRule.objects.all())
    for rule in rules:
        _follow(rule)
    return EVERY if rules else None


def _deal_again(agent: Agent) -> None:
    Assignment.objects.open().filter(call__agent=agent, assigned_by=None).delete()
    for rule in ShareRule.objects.filter(agent=agent):
        _follow(rule)
    share_out.enqueue(after=EVERY)


def _follow(rule: ShareRule) -> None:
    reviewers = list(User.objects.reviewers_of(rule.agent_id).filter(pk__in=rule.reviewers.all()))
    if not reviewers:
        return
    if rule.view:
        listed = filter_of(rule.view.query, reviewers[0]).qs
        calls = listed.filter(NEEDS_REVIEW, agent=rule.agent_id)
    else:
        own = Call.objects.filter(agent=rule.agent_id).exclude(status=Call.Status.PENDING)
        # In order of arrival, as the queue gives them: any part is still a fair sample.
        audits = own.filter(audits_due__gt=0).order_by("id")
        top_up(rule.agent_id, audits, reviewers, is_audit=True, to=EACH_HOLDS)
        calls = own.filter(severity__isnull=False).order_by("severity", "-id")
    top_up(rule.agent_id, assignable(calls), reviewers, is_audit=False, to=EACH_HOLDS)
