"""How scenarios have fared on each agent under test."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery

from qa.scenarios.models import AgentUnderTest, Run, Scenario, Trial
from qa.scenarios.runs import current_runs
from scoring.scenarios.manners import title

AGENTS_SHOWN = 8


@dataclass(frozen=True)
class Result:
    """One agent's runs of a scenario as it now reads."""

    under_test: AgentUnderTest
    passed: int
    failed: int
    errors: int
    latest: Run | None
    trial: Trial | None
    """Its latest trial, if that is still waiting or could not run."""
    variations: dict[str, Run]
    """The latest run of each that the scenario lists, by its title."""

    @property
    def scored(self) -> int:
        return self.passed + self.failed


def results_of(scenario: Scenario) -> list[Result]:
    """The newest agents, the baseline, and the first that the scenario ever failed on."""
    runs = current_runs().filter(scenario=scenario)
    agents = scenario.agent.under_test.defer("prompt", "rules")
    shown = agents.filter(
        Q(pk__in=agents.values("pk")[:AGENTS_SHOWN])
        | Q(is_baseline=True)
        | Q(pk__in=runs.filter(status="failed").order_by("pk").values("under_test")[:1])
    ).order_by("pk")
    by_status = runs.values_list("under_test", "status").annotate(runs=Count("pk"))
    counts = Counter({(agent, status): count for agent, status, count in by_status})
    latest = Run.objects.filter(
        pk__in=runs.values("under_test").annotate(last=Max("pk")).values("last")
    )
    latest_runs = {run.under_test_id: run for run in latest.filter(under_test__in=shown)}
    last_trials = scenario.trials.order_by("under_test_id", "-pk").distinct("under_test_id")
    trials = {
        trial.under_test_id: trial for trial in last_trials if trial.is_waiting or trial.error
    }
    document = scenario.document
    titles = {document.varied(each).fingerprint: title(each) for each in document.variations}
    varied = scenario.runs.filter(fingerprint__in=titles, under_test__in=shown).defer("result")
    varied = varied.order_by("fingerprint", "under_test_id", "-pk")
    varied = varied.distinct("fingerprint", "under_test_id")
    return [
        Result(
            agent,
            passed=counts[agent.pk, "passed"],
            failed=counts[agent.pk, "failed"],
            errors=counts[agent.pk, "error"],
            latest=latest_runs.get(agent.pk),
            trial=trials.get(agent.pk),
            variations={
                titles[it.fingerprint]: it for it in varied if it.under_test_id == agent.pk
            },
        )
        for agent in shown
    ]


def with_latest_run(
    scenarios: QuerySet[Scenario], under_test: AgentUnderTest | None
) -> QuerySet[Scenario]:
    """Set `run_id`, `run_status` and `run_score` from each one's last run on an agent."""
    runs = Run.objects.filter(
        scenario=OuterRef("pk"),
        fingerprint=OuterRef("fingerprint"),
        under_test=under_test.pk if under_test else 0,
    )
    return scenarios.annotate(
        **{f"run_{name}": Subquery(runs.values(name)[:1]) for name in ("id", "status", "score")}
    )
