"""The example suite, with the example agent's first version as the baseline."""

from qa.demo.state import Demo
from qa.jobs.runner import run_next
from qa.reviews.models import Finding
from qa.scenarios.edits import edit_scenario
from qa.scenarios.folders import import_scenarios
from qa.scenarios.lifecycle import move
from qa.scenarios.models import AgentUnderTest, Scenario
from qa.scenarios.promotion import promote
from qa.scenarios.runs import store_runs
from qa.scenarios.trials import play, request_trial, run_trial
from qa.scenarios.under_test import load, register, set_baseline
from scoring.example import AGENTS, SCENARIOS
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.runner import interleave

VERSIONS = ("v1", "v2", "hasty", "gentle")


def store_suite(demo: Demo) -> None:
    agents = {
        name: register(agent=demo.agent, file=load_agent(AGENTS / f"{name}.yaml"))
        for name in VERSIONS
    }
    set_baseline(under_test=agents["v1"])
    suite = list(import_scenarios(agent=demo.agent, paths=[SCENARIOS], state=Scenario.State.DRAFT))
    jobs = interleave([scenario.document for scenario in suite], {"baseline": load(agents["v1"])})
    runs = list(zip(suite, play(demo.agent, jobs), strict=True))
    store_runs(under_test=agents["v1"], runs=runs)
    for scenario, run in runs:
        state = Scenario.State.PROTECTED if run.passed else Scenario.State.OPEN
        move(scenario, state, demo.author, f"Imported; v1 {run.status} it.")
    _promote_wrong_appointment(demo, [agents["v1"], agents["v2"]])


def _promote_wrong_appointment(demo: Demo, agents: list[AgentUnderTest]) -> None:
    """The first confirmed call in which the wrong one of the caller's own visits was moved."""
    findings = Finding.objects.filter(
        review__call__agent=demo.agent,
        review__call__intent="reschedule",
        criterion="wrong_write",
        decision=Finding.Decision.CONFIRMED,
        deduction__source="judge",
    )
    finding = findings.select_related("review__call").earliest("pk")
    scenario = promote(call=finding.review.call, finding=finding, user=demo.author)
    edit_scenario(scenario=scenario, text=scenario.text, user=demo.author, approve=True)
    for under_test in agents:
        trial = request_trial(scenario=scenario, under_test=under_test, user=demo.author)
        run_next(run_trial.jobs(trial.pk))
