"""Running a scenario made from a call, to show that it catches what it was made for."""

from dataclasses import dataclass

from django.db.models import Q

from qa.accounts.models import User
from qa.scenarios.approval import details_left
from qa.scenarios.models import AgentUnderTest, Run, Scenario, Trial
from qa.scenarios.models.runs import IS_HERE
from qa.scenarios.runs import current_runs
from qa.scenarios.trials import request_trial
from scoring.scenarios.write_fields import missing_fields

RUNS_READ = 10


@dataclass(frozen=True)
class Proof:
    """How the text fares on the version that took the call, or failing that on the baseline."""

    under_test: AgentUnderTest
    took_the_call: bool
    run: Run | None
    """A run that failed if any did, since a failure need not come every time."""
    trial: Trial | None


def start_proof(*, scenario: Scenario, user: User) -> None:
    """A draft is run too, so that its reviewer sees the result before approving it."""
    if details_left(scenario):
        return
    admits = scenario.origin == Scenario.Origin.GOOD_CALL and not scenario.awaits_approval
    for under_test in _agents(scenario):
        is_check = admits and under_test.is_baseline
        purpose = Trial.Purpose.STABILITY if is_check else Trial.Purpose.RUN
        request_trial(scenario=scenario, under_test=under_test, user=user, purpose=purpose)


def proof_of(scenario: Scenario) -> Proof | None:
    if not (agents := _agents(scenario)):
        return None
    runs = current_runs().filter(scenario=scenario, under_test=agents[0])
    return Proof(
        agents[0],
        took_the_call=agents[0].name == _version(scenario),
        run=runs.alias(is_failure=Q(status="failed")).order_by("-is_failure", "-pk").first(),
        trial=scenario.trials.filter(under_test=agents[0]).first(),
    )


def fields_in_doubt(scenario: Scenario) -> list[str]:
    """Why some of its write patterns could never match, going by the writes and by its runs."""
    if not missing_fields(scenario.document):
        return []
    ledger = (entry for run in scenario.runs.all()[:RUNS_READ] for entry in run.plain.ledger)
    return missing_fields(scenario.document, ledger)


def _version(scenario: Scenario) -> str:
    return scenario.source_call.agent_version if scenario.source_call else ""


def _agents(scenario: Scenario) -> list[AgentUnderTest]:
    """The version that took the call, if it is registered, and then the baseline."""
    version = _version(scenario)
    found = scenario.agent.under_test.filter(IS_HERE, Q(is_baseline=True) | Q(name=version))
    newest = found.order_by("name", "-is_baseline", "-pk").distinct("name")
    return sorted(newest, key=lambda under_test: under_test.name != version)
