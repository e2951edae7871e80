"""Running scenarios: one, or many in parallel with two agents interleaved."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from scoring.errors import InputError
from scoring.judges.base import Judge
from scoring.llm import Model
from scoring.rubric import Rubric
from scoring.scenarios.agents.spec import AgentFile, Driver
from scoring.scenarios.agents.wiring import Probe
from scoring.scenarios.attempt import Attempt, Conditions, Job
from scoring.scenarios.callers import caller_model
from scoring.scenarios.grades import ASSERTION_FAILED, RECORDS_ONLY
from scoring.scenarios.pool import supervise
from scoring.scenarios.run import Run
from scoring.scenarios.scenario import Scenario

DEFAULT_WORKERS = 4


def interleave(
    scenarios: Sequence[Scenario], agents: Mapping[str, AgentFile], runs: int = 1, *, first: int = 1
) -> list[Job]:
    """Jobs in rounds. The sides take turns to go first, so that drift falls on both alike."""
    sides = list(agents.items())
    return [
        Job(scenario, agent, side, number)
        for number in range(first, first + runs)
        for scenario in scenarios
        for side, agent in (sides if number % 2 else reversed(sides))
    ]


def run_scenario(
    scenario: Scenario, agent: AgentFile, *, rubric: Rubric, judge: Judge | None = None
) -> Run:
    """Check the wiring, then run once. With no judge, only assertions and records are used."""
    return run_many([Job(scenario, agent)], rubric=rubric, judge=judge)[0]


def run_many(
    jobs: Iterable[Job],
    *,
    rubric: Rubric,
    judge: Judge | None = None,
    workers: int = DEFAULT_WORKERS,
    seed: int = 0,
    caller: str | None = None,
    model: Model | None = None,
    on_run: Callable[[Run], object] = lambda run: None,
    stop: Callable[[], bool] = lambda: False,
) -> list[Run]:
    """Run the jobs, and return their runs in the same order.

    Every agent's wiring is checked first; `InputError` means that nothing ran. `on_run` hears of
    each run as it ends, on the calling thread, so it may use a database. Once `stop` is true no
    more jobs start, and those under way are still reported. `caller` is `plain` or a provider: by
    default that of the judge's model, of `model`, or of the environment.
    """
    jobs = list(jobs)
    scenarios = {id(job.scenario): job.scenario for job in jobs}
    _check_fit(scenarios.values(), rubric)
    drivers = {
        agent: _connect(agent, scenarios.values())
        for agent in dict.fromkeys(job.agent for job in jobs)
    }
    conditions = Conditions(
        rubric=rubric,
        judge=judge.for_invented_calls() if judge else None,
        judge_version=judge.version(rubric) if judge else RECORDS_ONLY,
        caller=caller_model(
            caller, (judge and judge.model) or model, jobs[0].agent.connections if jobs else {}
        ),
        seed=seed,
        fingerprints={key: scenario.fingerprint for key, scenario in scenarios.items()},
    )
    tasks = (Attempt(job, drivers[job.agent], conditions).as_task() for job in jobs)
    runs: dict[int, Run] = {}
    for place, run in supervise(tasks, workers, stop):
        runs[place] = run
        on_run(run)
    return [runs[place] for place in sorted(runs)]


def _check_fit(scenarios: Iterable[Scenario], rubric: Rubric) -> None:
    criterion = rubric.criteria.get(ASSERTION_FAILED)
    if criterion is None or criterion.cap is None:
        raise InputError(f"To run scenarios, the rubric needs {ASSERTION_FAILED} with a cap")
    for scenario in scenarios:
        scenario.check_against(rubric)


def _connect(agent: AgentFile, scenarios: Iterable[Scenario]) -> Driver:
    try:
        driver = agent.spec.connect(agent)
    except InputError as error:
        raise InputError(f"{agent.path}: {error}") from error
    driver.check_wiring(Probe(agent, scenarios))
    return driver
