"""Which scenarios would catch a pattern if it came back."""

from collections.abc import Iterable, Sequence

from django.contrib.postgres.aggregates import ArrayAgg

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
    found = (
        (agent.scenarios.open_to(user) if user else agent.scenarios.all())
        .filter(state__in=_STRONGEST_FIRST)
        .defer("text")
        .annotate(source_patterns=ArrayAgg("source_call__occurrences__pattern"))
    )
    sources = {each: each.source_patterns for each in found}
    scenarios = sorted(sources, key=lambda each: (_STRONGEST_FIRST.index(each.state), each.name))
    return {
        pattern.pk: [each for each in scenarios if _covers(each, sources[each], pattern)]
        for pattern in patterns
    }


def _covers(scenario: Scenario, source_patterns: Sequence[int | None], pattern: Pattern) -> bool:
    """It is about the same criterion, and came from one of its calls or has its intent."""
    if pattern.criterion not in (scenario.criterion, *scenario.tags):
        return False
    # Only its source call can tell which step a scenario is about.
    return pattern.pk in source_patterns or (not pattern.step and scenario.intent == pattern.intent)
