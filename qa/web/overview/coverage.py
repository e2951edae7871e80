"""How much checking lies behind the overview's means, and what stands in the way of more."""

from dataclasses import dataclass

from qa.accounts.models import User
from qa.web.coverage import Step, step_for
from qa.web.scope import Scope
from scoring.coverage import REMEDIES


@dataclass(frozen=True)
class Obstacle:
    step: Step
    calls: int
    calls_url: str
    hides_caps: bool


def obstacles(scope: Scope, user: User) -> list[Obstacle]:
    """Read from the totals, which for a reviewer hold no call that awaits an audit."""
    figures = scope.history.overall
    found = [
        Obstacle(
            step_for(gap, scope.agent, user),
            calls,
            scope.calls_url(counted=f"gap.{gap}"),
            hides_caps=gap in figures.named("cap_gap"),
        )
        for gap in REMEDIES
        if (calls := figures.counts[f"gap.{gap}"])
    ]
    return sorted(found, key=lambda obstacle: (not obstacle.hides_caps, -obstacle.calls))
