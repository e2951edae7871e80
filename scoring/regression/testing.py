"""Scenarios in the user's own pytest.

@pytest.mark.parametrize("scenario", load_scenarios("scenarios"), ids=str)
def test_scenario(scenario):
    assert_passes(scenario, "agents/v2.yaml", rubric="rubric.yaml")
"""

from pathlib import Path

from scoring.judges.base import Judge
from scoring.rubric import DEFAULT_RUBRIC, load_rubric
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.errors import RunError
from scoring.scenarios.files import load_scenarios
from scoring.scenarios.run import Run
from scoring.scenarios.runner import interleave, run_many
from scoring.scenarios.scenario import Scenario

__all__ = ["assert_passes", "load_scenarios"]


def assert_passes(
    scenario: Scenario,
    agent: Path | str,
    *,
    rubric: Path | str = DEFAULT_RUBRIC,
    judge: Judge | None = None,
    runs: int = 1,
) -> list[Run]:
    """Raise `AssertionError`, with expected beside actual, unless every run passes.

    A run that could not be scored raises `RunError`. With no judge, the records alone are used.
    """
    __tracebackhide__ = True
    if runs < 1:
        raise ValueError("runs must be at least 1")
    jobs = interleave([scenario], {"candidate": load_agent(agent)}, runs)
    made = run_many(jobs, rubric=load_rubric(rubric), judge=judge)
    if failed := next((run for run in made if run.status == "failed"), None):
        turns = failed.call.numbered_turns() if failed.call else ()
        transcript = "\n".join(f"{number:>3} {turn.speaker}: {turn.text}" for number, turn in turns)
        raise AssertionError(f"{scenario} failed\n{failed.explain()}\n\n{transcript}")
    if broken := next((run for run in made if run.error), None):
        raise RunError(f"{scenario}: {broken.error}")
    return made
