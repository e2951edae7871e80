"""What a rescore would take, and how far one has come."""

from dataclasses import dataclass
from datetime import datetime

from qa.accounts.models import AuditEvent
from qa.agents.judges import current_judge
from qa.agents.models import Agent
from qa.calls.models import Scorecard
from qa.calls.rescoring import outdated_calls
from qa.calls.rows import load_calls
from scoring.checks.task import needs_verdict
from scoring.score import verdict_key

SAMPLE_SIZE = 40


@dataclass(frozen=True)
class Plan:
    calls: int
    cost_usd: float | None = None
    """None for a judge that is free."""
    requests: int = 0
    unpriced: bool = False


@dataclass(frozen=True)
class Progress:
    left: int
    total: int

    @property
    def done(self) -> int:
        return self.total - self.left


def plan_rescore(agent: Agent, since: datetime | None = None) -> Plan:
    """The cost is scaled up from a sample, less the calls whose stored verdict still serves."""
    outdated = outdated_calls(agent, since)
    count, version = outdated.count(), current_judge(agent)
    judge = version.build()
    if not count or not judge.model:
        return Plan(count)
    rubric = agent.current_rubric().rubric
    # The fingerprint is a hash, so this is a fair sample that stays the same from view to view.
    rows = list(outdated.order_by("transcript_fingerprint")[:SAMPLE_SIZE])
    stored = Scorecard.objects.filter(call__in=rows, judge=version, verdict__isnull=False)
    seen = set(stored.values_list("verdict_key", flat=True))
    asked = [
        call
        for call in load_calls(rows)
        if needs_verdict(call) and verdict_key(call, rubric) not in seen
    ]
    scale = count / max(len(rows), 1)
    usage = judge.estimate(asked, rubric)
    return Plan(count, usage.cost_usd * scale, round(len(asked) * scale), bool(usage.unpriced))


def rescore_progress(agent: Agent) -> Progress | None:
    """None unless a rescore is under way."""
    left = agent.calls.filter(
        scoring_is_bulk=True, scoring_due_at__isnull=False, scorecard__isnull=False
    ).count()
    if not left:
        return None
    last = AuditEvent.objects.filter(action="calls.rescored", subject=agent.slug).first()
    return Progress(left, max(left, last.details["calls"])) if last else None
