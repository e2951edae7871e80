"""Which scenarios would catch a pattern if it came back."""

from collections.abc import Iterable

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.insights.models import Pattern
from qa.scenarios.models import Scenario

_STRONGEST_FIRST = (
    Scenario.State.PROTECTED,
    Scenario.State.OPEN,
    Scenario.State.QUARANTINED,
    Scenario.State.DRAFT,
)


def covering_scenarios(
    agent: Agent, patterns: Iterable[Pattern], user: User | None
) -> dict[int, list[Scenario]]:
    """By the pattern's key, those that gate a release first. A retired one covers nothing."""
    visible = agent.scenarios.open_to(user) if user else agent.scenarios.all()
    found = visible.filter(state__in=_STRONGEST_FIRST).defer("text")
    sources = set(found.values_list("pk", "source_call__occurrences__pattern"))
    scenarios = sorted(found, key=lambda each: (_STRONGEST_FIRST.index(each.state), each.name))
    return {
        pattern.pk: [
            each for each in scenarios if _covers(each, pattern, (each.pk, pattern.pk) in sources)
        ]
        for pattern in patterns
    }


def _covers(scenario: Scenario, pattern: Pattern, came_from_it: bool) -> bool:
    """It is about the same criterion, and came from one of its calls or has its intent."""
    if pattern.criterion not in (scenario.criterion, *scenario.tags):
        return False
    # Only its source call can tell which step a scenario is about.
    return came_from_it or (not pattern.step and scenario.intent == pattern.intent)
