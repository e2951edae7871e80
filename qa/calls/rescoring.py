"""Scoring stored calls again after a change of rubric or judge."""

from datetime import datetime

from django.db import transaction
from django.db.models import F, Q

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role_if_user
from qa.agents.judges import current_judge
from qa.agents.models import Agent
from qa.calls.models import Call, CallQuerySet
from qa.calls.scoring import queue_scoring


def outdated_calls(agent: Agent, since: datetime | None = None) -> CallQuerySet:
    """Calls scored under another rubric or judge than today's, or that the judge failed on."""
    rubric_version = agent.current_rubric()
    is_current = Q(
        scorecard__rubric_version__version=rubric_version.version,
        scorecard__judge=current_judge(agent, rubric_version),
    )
    calls = (
        Call.objects.filter(agent=agent, scorecard__isnull=False, scoring_due_at=None)
        .exclude(kind=Call.Kind.SCENARIO_RUN)
        .filter(expired_at=None)
        .filter(~is_current | Q(status=Call.Status.INCOMPLETE))
    )
    return calls.filter(occurred_at__gte=since) if since else calls


@transaction.atomic
def rescore(*, agent: Agent, user: User | None, since: datetime | None = None) -> int:
    """Queue the outdated calls, and return how many. `user` is None for a command."""
    require_role_if_user(user, Role.ADMIN)
    # Calls that are being scored right now may be under the old rubric too.
    agent.calls.filter(scoring_due_at__isnull=False).update(revision=F("revision") + 1)
    count = outdated_calls(agent, since).score_afresh(bulk=True)
    record_event(user=user, action="calls.rescored", subject=agent.slug, calls=count)
    queue_scoring(agent, bulk=True)
    return count
