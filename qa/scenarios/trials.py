"""Runs that the worker plays: the proof of a scenario, and its stability check."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import require_role_if_user
from qa.agents.judges import current_judge, record_spend, spending_limit_reached
from qa.agents.models import Agent
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from qa.scenarios.approval import details_left
from qa.scenarios.lifecycle import protect_if_stable
from qa.scenarios.models import AgentUnderTest, Scenario, Trial
from qa.scenarios.runs import store_runs
from qa.scenarios.under_test import load, set_baseline
from scoring.errors import InputError
from scoring.scenarios.attempt import Job
from scoring.scenarios.run import Run
from scoring.scenarios.runner import interleave, run_many
from scoring.scenarios.stability import STABILITY_RUNS


@transaction.atomic
def request_trial(
    *,
    scenario: Scenario,
    under_test: AgentUnderTest,
    user: User | None,
    purpose: str = Trial.Purpose.RUN,
) -> Trial:
    require_role_if_user(user, Role.REVIEWER)
    if under_test.agent_id != scenario.agent_id:
        raise InputError(f"{under_test} belongs to another line of business.")
    _refuse_details(scenario)
    trial, is_new = Trial.objects.get_or_create(
        scenario=scenario,
        under_test=under_test,
        purpose=purpose,
        is_waiting=True,
        defaults={"requested_by": user},
    )
    if is_new:
        run_trial.enqueue(trial.pk)
    return trial


@transaction.atomic
def baseline_changed(*, under_test: AgentUnderTest, user: User | None) -> None:
    """Make it the baseline, and protect the open scenarios that it fixes.

    Those whose stored runs do not yet show that get a stability check.
    """
    set_baseline(under_test=under_test)
    for scenario in under_test.agent.scenarios.filter(state=Scenario.State.OPEN):
        is_protected = protect_if_stable(scenario=scenario, baseline=under_test, user=user)
        if not is_protected and under_test.is_here:
            purpose = Trial.Purpose.STABILITY
            request_trial(scenario=scenario, under_test=under_test, user=user, purpose=purpose)


def _fail(problem: str, trial_id: int) -> None:
    Trial.objects.filter(pk=trial_id).update(is_waiting=False, error=problem)


def _reopen(trial_id: int) -> None:
    Trial.objects.filter(pk=trial_id).update(is_waiting=True, error="")


@job("Run a scenario", Queue.BULK, on_stop=_fail, on_retry=_reopen)
def run_trial(attempt: Attempt, trial_id: int) -> None:
    mine = Trial.objects.filter(pk=trial_id, is_waiting=True)
    if not (trial := mine.select_related("scenario__agent", "under_test", "requested_by").first()):
        return
    runs = _play(trial)
    with attempt.finish():
        if not mine.update(is_waiting=False):
            return
        pairs = [(trial.scenario, run) for run in runs]
        store_runs(under_test=trial.under_test, runs=pairs, trial=trial)
        trial.under_test.refresh_from_db()
        if trial.purpose == Trial.Purpose.STABILITY and trial.under_test.is_baseline:
            protect_if_stable(
                scenario=trial.scenario, baseline=trial.under_test, user=trial.requested_by
            )
        # An edit made meanwhile asked for a trial too, and was given this one.
        trial.scenario.refresh_from_db()
        if runs and runs[0].scenario_fingerprint != trial.scenario.fingerprint:
            with suppress(InputError):
                request_trial(
                    scenario=trial.scenario,
                    under_test=trial.under_test,
                    user=trial.requested_by,
                    purpose=trial.purpose,
                )


def _refuse_details(scenario: Scenario) -> None:
    # A run sends the text to the agent under test. Approval has made this check already.
    if scenario.awaits_approval and (left := details_left(scenario)):
        raise InputError(left)


def _play(trial: Trial) -> list[Run]:
    scenario, agent = trial.scenario, trial.scenario.agent
    _refuse_details(scenario)
    count = STABILITY_RUNS if trial.purpose == Trial.Purpose.STABILITY else 1
    # Each number has its own seed, so a second trial is not a replay of the first.
    first = scenario.runs.filter(under_test=trial.under_test).count() + 1
    sides = {"candidate": load(trial.under_test)}
    is_single = trial.purpose == Trial.Purpose.RUN
    played = scenario.document.with_variations() if is_single else [scenario.document]
    return play(agent, interleave(played, sides, count, first=first))


def play(agent: Agent, jobs: Sequence[Job]) -> list[Run]:
    """Run with this line of business's rubric and judge, within its spending limit."""
    judge = current_judge(agent)
    if judge.is_paid and spending_limit_reached(agent):
        raise InputError("Today's spending limit is reached. Raise it, or try again tomorrow.")
    runs = run_many(
        jobs,
        rubric=agent.current_rubric().rubric,
        judge=judge.build(),
        caller=None if judge.is_paid else "plain",
    )
    for run in runs:
        record_spend(agent=agent, usage=run.usage if run.usage.cost_usd else None)
    return runs
