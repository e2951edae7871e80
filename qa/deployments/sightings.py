"""Deployments that only the calls tell of: a new version, or a return to an earlier one."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone

from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.calls.models import Call
from qa.deployments.models import Deployment
from qa.deployments.passes import candidate_behind
from qa.deployments.records import (
    CLOCKS_DIFFER_BY,
    already_known,
    create,
    latest,
    link_candidate,
    undo_if_a_return,
)
from qa.deployments.rollout import UNDER_WAY
from qa.insights.history import version_periods
from qa.insights.periods import Period

FIRST_CALL_WITHIN = timedelta(days=7)
MERGE_SEEN_WITHIN = timedelta(hours=1)
VERSIONS_A_SWEEP = 20
CALLS_IN_A_ROW = 3
"""Fewer may be stragglers from a server that was slow to update."""
SIDE_BY_SIDE_CALLS = 10
SIDE_BY_SIDE_QUIET = timedelta(days=1)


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
    _notice_returns(agent, spans)


def _notice(agent: Agent, version: str, at: datetime) -> None:
    last = latest(agent, before=at + CLOCKS_DIFFER_BY)
    if last and last.live_at and not last.version and at - last.live_at < FIRST_CALL_WITHIN:
        last.version = version
        last.save(update_fields=["version"])
    # A merge that has not been looked at yet may be what brought this version.
    elif not agent.deployments.filter(state__in=UNDER_WAY, created_at__lt=at).exists() or (
        timezone.now() - at > MERGE_SEEN_WITHIN
    ):
        deployment = create(agent, Deployment.Method.SEEN, version, at, None)
        if not undo_if_a_return(deployment):
            candidate = candidate_behind(agent, version, since=at - FIRST_CALL_WITHIN, until=at)
            if candidate:
                link_candidate(deployment, candidate)


def _notice_returns(agent: Agent, spans: dict[str, Period]) -> None:
    """Looks between each recent deployment and the next, since a backfill brings old returns."""
    live = agent.deployments.exclude(live_at=None).order_by("-live_at")
    end = timezone.now() + CLOCKS_DIFFER_BY
    for version, live_at in live.values_list("version", "live_at")[:VERSIONS_A_SWEEP]:
        assert live_at
        since = live_at
        for _ in range(VERSIONS_A_SWEEP if version else 0):
            # Only a version that was there before, and has had calls since, can have come back.
            others = [
                name
                for name, span in spans.items()
                if name not in ("", version) and span.moments[0] <= since <= span.moments[1]
            ]
            calls = agent.calls.live().filter(occurred_at__gte=since, occurred_at__lt=end)
            if not (others and (first := _first_back(calls, version, others))):
                break
            version, since = first.agent_version, first.occurred_at
            if already_known(agent, version, since):
                break
            _notice(agent, version, since)
        end = live_at


def _first_back(calls: QuerySet[Call], current: str, others: list[str]) -> Call | None:
    """The call with which another version took over from `current`, if one did."""
    calls = calls.only("agent_version", "occurred_at").order_by("occurred_at", "pk")
    own, theirs = calls.filter(agent_version=current), calls.filter(agent_version__in=others)
    if not (first := theirs.first()):
        return None
    following = calls.filter(occurred_at__gte=first.occurred_at).exclude(agent_version="")
    is_a_clean_switch = (
        own.filter(occurred_at__lt=first.occurred_at)[:CALLS_IN_A_ROW].count() == CALLS_IN_A_ROW
        and [call.agent_version for call in following[:CALLS_IN_A_ROW]]
        == [first.agent_version] * CALLS_IN_A_ROW
    )
    if is_a_clean_switch:
        return first
    # Two versions may share the traffic. Then one has gone only when it has long been quiet.
    if not (last := own.last()):
        return None
    since = theirs.filter(occurred_at__gt=last.occurred_at)
    is_quiet = since.filter(occurred_at__gte=last.occurred_at + SIDE_BY_SIDE_QUIET).exists()
    return since.first() if is_quiet and since[SIDE_BY_SIDE_CALLS - 1 :].exists() else None
