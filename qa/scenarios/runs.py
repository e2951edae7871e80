"""Keeping runs, whoever played them."""

from collections.abc import Iterable

from django.db.models import F, QuerySet

from qa.scenarios.models import AgentUnderTest, Run, Scenario, Trial
from scoring.regression import run as plain
from scoring.storable import storable


def store_run(*, scenario: Scenario, under_test: AgentUnderTest, run: plain.Run) -> Run:
    return store_runs(under_test=under_test, runs=[(scenario, run)])[0]


def store_runs(
    *,
    under_test: AgentUnderTest,
    runs: Iterable[tuple[Scenario, plain.Run]],
    trial: Trial | None = None,
) -> list[Run]:
    rows = (
        Run(
            scenario=scenario,
            under_test=under_test,
            trial=trial,
            fingerprint=run.scenario_fingerprint,
            status=run.status,
            score=run.scorecard.score if run.scorecard else None,
            result=storable(run.model_dump(mode="json")),
        )
        for scenario, run in runs
    )
    return Run.objects.bulk_create(rows, batch_size=200)


def current_runs() -> QuerySet[Run]:
    """Runs of each scenario as it now reads. An edit leaves the earlier ones as history."""
    return Run.objects.filter(fingerprint=F("scenario__fingerprint"))
