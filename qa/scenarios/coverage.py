"""Intents, tools, paths, criteria and failures, each against the scenarios that cover it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Func, JSONField, Max, Value
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call, ToolCall
from qa.reviews.models import Finding, Review
from qa.scenarios.models import Run, Scenario
from qa.scenarios.runs import current_runs
from qa.scenarios.traffic import Traffic, best_of, traffic_of
from scoring.checks.voice import OVERLAPS
from scoring.inference import infer_tool
from scoring.rubric import Rubric
from scoring.scenarios.coverage import PATHS, criteria_of, is_exercised, likeness, paths_of
from scoring.scenarios.grades import ASSERTION_FAILED
from scoring.tools import Tool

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
    calls: int = 0
    """How many of the recent calls show it."""
    to_protect: Call | None = None
    """A well-handled call that shows it, from which a scenario can be drafted."""
    to_review: Call | None = None
    """A call on which it was found, for someone to confirm."""

    @property
    def state(self) -> str:
        if any(scenario.state == Scenario.State.PROTECTED for scenario in self.scenarios):
            return "gated"
        return "not_gating" if self.scenarios else "hole"


@dataclass(frozen=True)
class Coverage:
    traffic: Traffic
    intents: list[Cover]
    tools: list[Cover]
    paths: list[Cover]
    criteria: list[Cover]
    failures: list[Cover]

    @property
    def holes(self) -> int:
        rows = (*self.intents, *self.tools, *self.paths, *self.criteria, *self.failures)
        return sum(row.state == "hole" for row in rows)


def coverage_of(agent: Agent, rubric: Rubric, user: User) -> Coverage:
    covering: dict[tuple[str, ...], list[Scenario]] = defaultdict(list)
    scenarios = list(agent.scenarios.open_to(user).exclude(state=Scenario.State.RETIRED))
    traffic, called = traffic_of(agent, user), _tools_called(scenarios)
    tools = {name: _meaning(name, rubric) for name in traffic.by_tool}
    known = rubric.model_copy(update={"tools": {n: tool for n, tool in tools.items() if tool}})
    for scenario in scenarios:
        for name in tools:
            if is_exercised(name, scenario.document, known, called[scenario.pk]):
                covering["tool", name].append(scenario)
        covering["intent", scenario.intent].append(scenario)
        for path in paths_of(scenario.document, rubric):
            covering["path", path].append(scenario)
        for criterion in criteria_of(scenario.document, rubric) | {scenario.criterion}:
            covering["criterion", criterion].append(scenario)
            covering["failure", criterion, scenario.intent].append(scenario)

    def title(criterion: str) -> str:
        return rubric.criteria[criterion].title

    def of_calls(kind: str, name: str, wording: str, calls: list[Call]) -> Cover:
        found = covering[kind, name]
        return Cover(name, wording, found, calls=len(calls), to_protect=best_of(calls))

    def of_criterion(name: str) -> Cover:
        calls = traffic.by_criterion[name]
        return Cover(
            title(name),
            "A cap" if name in rubric.cap_criteria else "",
            covering["criterion", name],
            failure=next((it for it in failures if it.criterion == name), None),
            calls=len(calls),
            to_review=next(iter(calls), None),
        )

    failures = confirmed_failures(agent, rubric, user)
    criteria = [
        name
        for name in rubric.criteria
        if name not in (ASSERTION_FAILED, *OVERLAPS)  # Text cannot show who spoke over whom.
        and (name in rubric.cap_criteria or traffic.by_criterion[name])
    ]
    return Coverage(
        traffic=traffic,
        intents=_commonest_first(
            of_calls("intent", name, intent.wording, traffic.by_intent[name])
            for name, intent in rubric.intents.items()
            # A general rubric knows refunds and orders, which no clinic needs a scenario for.
            if traffic.by_intent[name] or covering["intent", name] or not traffic.calls
        ),
        tools=_commonest_first(
            of_calls("tool", name, "", traffic.by_tool[name])
            for name, tool in sorted(tools.items())
            if tool is None or tool.meaning != "other"
        ),
        paths=[Cover(name, wording, covering["path", name]) for name, wording in PATHS.items()],
        criteria=_commonest_first(map(of_criterion, criteria)),
        failures=[
            Cover(title(it.criterion), "", covering["failure", it.criterion, it.intent], it)
            for it in failures
        ],
    )


def _commonest_first(rows: Iterable[Cover]) -> list[Cover]:
    return sorted(rows, key=lambda row: -row.calls)


def _meaning(name: str, rubric: Rubric) -> Tool | None:
    return rubric.tools.get(name) or infer_tool(name, (), None, rubric.operations)


def _tools_called(scenarios: list[Scenario]) -> dict[int, set[str]]:
    """In each one's latest run. Until it has been run, in the call that it was made from."""
    names = Func(
        "result",
        Value("$.call.tool_calls[*].name"),
        function="jsonb_path_query_array",
        output_field=JSONField(),
    )
    runs = current_runs().filter(scenario__in=scenarios).exclude(status=Run.Status.ERROR)
    latest = runs.order_by("scenario_id", "-pk").distinct("scenario_id")
    ran = dict(Run.objects.filter(pk__in=latest.values("pk")).values_list("scenario", names))
    sources = {it.source_call_id for it in scenarios if it.pk not in ran}
    used: dict[int | None, set[str]] = defaultdict(set)
    for call, name in ToolCall.objects.filter(call__in=sources - {None}).values_list(
        "call", "name"
    ):
        used[call].add(name)
    return {it.pk: set(ran.get(it.pk, used[it.source_call_id])) for it in scenarios}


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
