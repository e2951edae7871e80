"""Intents, integration paths and confirmed failures, each against the scenarios that cover it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.reviews.models import Finding, Review
from qa.scenarios.models import Scenario
from scoring.rubric import Rubric
from scoring.scenarios.coverage import PATHS, criteria_of, likeness, paths_of
from scoring.scenarios.grades import ASSERTION_FAILED

FAILURE_DAYS = 90
SIMILAR_SHOWN = 3


@dataclass(frozen=True)
class Failure:
    """The calls of one intent on which reviewers confirmed one criterion."""

    criterion: str
    intent: str
    calls: int
    latest_call: int
    is_cap: bool


@dataclass(frozen=True)
class Cover:
    name: str
    wording: str
    scenarios: list[Scenario]
    failure: Failure | None = None

    @property
    def state(self) -> str:
        if any(scenario.state == Scenario.State.PROTECTED for scenario in self.scenarios):
            return "gated"
        return "not_gating" if self.scenarios else "hole"


@dataclass(frozen=True)
class Coverage:
    intents: list[Cover]
    paths: list[Cover]
    caps: list[Cover]
    failures: list[Cover]

    @property
    def holes(self) -> int:
        rows = (*self.intents, *self.paths, *self.caps, *self.failures)
        return sum(row.state == "hole" for row in rows)


def coverage_of(agent: Agent, rubric: Rubric, user: User) -> Coverage:
    covering: dict[tuple[str, ...], list[Scenario]] = defaultdict(list)
    for scenario in agent.scenarios.open_to(user).exclude(state=Scenario.State.RETIRED):
        covering["intent", scenario.intent].append(scenario)
        for path in paths_of(scenario.document, rubric):
            covering["path", path].append(scenario)
        for criterion in criteria_of(scenario.document, rubric) | {scenario.criterion}:
            covering["cap", criterion].append(scenario)
            covering["failure", criterion, scenario.intent].append(scenario)

    def title(criterion: str) -> str:
        return rubric.criteria[criterion].title

    caps = [name for name in rubric.cap_criteria if name != ASSERTION_FAILED]
    return Coverage(
        intents=[Cover(n, it.wording, covering["intent", n]) for n, it in rubric.intents.items()],
        paths=[Cover(name, wording, covering["path", name]) for name, wording in PATHS.items()],
        caps=[Cover(title(name), "", covering["cap", name]) for name in caps],
        failures=[
            Cover(title(it.criterion), "", covering["failure", it.criterion, it.intent], it)
            for it in confirmed_failures(agent, rubric, user)
        ],
    )


def failures_since() -> datetime:
    return timezone.now() - timedelta(days=FAILURE_DAYS)


def confirmed_failures(agent: Agent, rubric: Rubric, user: User) -> list[Failure]:
    """Caps first, then the commonest."""
    calls = Call.objects.live().open_to(user).filter(agent=agent, occurred_at__gte=failures_since())
    rows = (
        Finding.objects.filter(
            decision=Finding.Decision.CONFIRMED,
            criterion__in=rubric.criteria,
            review__in=Review.objects.current().filter(call__in=calls),
        )
        .values_list("criterion", "review__call__intent")
        .annotate(calls=Count("review", distinct=True), latest=Max("review__call"))
    )
    failures = [
        Failure(name, intent, count, latest, name in rubric.cap_criteria)
        for name, intent, count, latest in rows
    ]
    return sorted(failures, key=lambda it: (not it.is_cap, -it.calls, it.criterion, it.intent))


def near_duplicates(scenario: Scenario, rubric: Rubric, user: User) -> list[tuple[Scenario, str]]:
    others = scenario.agent.scenarios.open_to(user).filter(intent=scenario.intent)
    others = others.exclude(pk=scenario.pk).exclude(state=Scenario.State.RETIRED)
    reasons = ((other, likeness(scenario.document, other.document, rubric)) for other in others)
    return [(other, why) for other, why in reasons if why][:SIMILAR_SHOWN]
