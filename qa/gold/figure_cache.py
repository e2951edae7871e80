"""A judge's figures for a page, measured again only when something that they rest on has changed.

Decisions never come through here: they call `measure`.
"""

from dataclasses import replace
from functools import lru_cache

from django.db.models import Count, Max, Sum

from qa.agents.models import JudgeVersion
from qa.calls.models import Call
from qa.gold.measurement import Calibration, lowest_waiting_probability, measure
from qa.gold.models import GoldLabel, RunResult


def recall(judge: JudgeVersion) -> Calibration:
    """What `measure` would give. The result is shared between requests, so do not change it."""
    return replace(remembered(judge, _state(judge)), judge=judge)


@lru_cache(maxsize=8)
def remembered(judge: JudgeVersion, state: tuple[object, ...]) -> Calibration:
    return measure(judge)


def _state(judge: JudgeVersion) -> tuple[object, ...]:
    """Sums of ids rather than the highest, because a lower id can be committed later."""
    agent = judge.agent
    results = RunResult.objects.filter(run__judge=judge).exclude(status=Call.Status.PENDING)
    return (
        judge.created_at,
        len(judge.examples),
        judge.looks.count(),
        lowest_waiting_probability(agent),
        *GoldLabel.objects.standing().aggregate(Count("pk"), Sum("pk")).values(),
        *agent.gold_calls.aggregate(
            Count("pk"), Sum("call__scorecard"), Count("call__expired_at")
        ).values(),
        results.count(),
        agent.limits.count(),
        agent.rewordings.count(),
        *agent.rubric_versions.aggregate(Max("number")).values(),
    )
