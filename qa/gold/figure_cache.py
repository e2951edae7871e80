"""A judge's figures for a page, measured again only when something that they rest on has changed.

Decisions never come through here: they call `measure`.
"""

from dataclasses import replace
from functools import lru_cache

from qa.agents.models import JudgeVersion
from qa.gold.measurement import Calibration, lowest_waiting_probability, measure
from qa.gold.models import Revision


def recall(judge: JudgeVersion) -> Calibration:
    """What `measure` would give. The result is shared between requests, so do not change it."""
    revision, _ = Revision.objects.get_or_create(agent_id=judge.agent_id)
    # A draw for audit is asked for here, so that a call's arrival need not raise the revision.
    moment = (judge.created_at, revision.number, lowest_waiting_probability(judge.agent))
    return replace(measured_at(judge, moment), judge=judge)


@lru_cache(maxsize=8)
def measured_at(judge: JudgeVersion, moment: tuple[object, ...]) -> Calibration:
    return measure(judge)
