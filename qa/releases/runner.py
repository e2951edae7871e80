"""Making a gate run's runs on this machine: for a command, the demo or the worker."""

from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role, require_role_if_user
from qa.agents.judges import agent_model
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Job, Queue
from qa.jobs.runner import stop
from qa.releases.gate_runs import reopen
from qa.releases.models import GateRun
from qa.releases.results import Keeper, evaluate_again
from qa.rows import lock
from qa.scenarios.under_test import load
from scoring.errors import InputError
from scoring.gate.rounds import Runner
from scoring.scenarios.agents.spec import AgentFile

State = GateRun.State
FOLLOWED_FOR = timedelta(days=30)


def runner_for(gate_run: GateRun, files: Mapping[str, AgentFile] | None = None) -> Runner:
    """`files` are agents already read from disk. The others are loaded as they were registered."""
    agents = dict(files or {})
    for side, under_test in gate_run.parties.items():
        if side not in agents:
            agents[side] = load(under_test)
    return Runner(
        plan=gate_run.plan,
        agents=agents,
        rubric=gate_run.rubric_version.rubric,
        judge=gate_run.judge.build() if gate_run.judge else None,
        limit_usd=float(gate_run.agent.daily_spend_limit_usd),
        model=agent_model(gate_run.agent),
    )


def play(*, gate_run: GateRun) -> None:
    """Run it to its verdict, here and now."""
    runner_for(gate_run).run(Keeper(gate_run))


@transaction.atomic
def queue_gate_run(*, gate_run: GateRun, user: User | None) -> None:
    """Have the worker make whatever runs it lacks."""
    require_role_if_user(user, Role.REVIEWER)
    lock(gate_run)
    if gate_run.job:
        return
    reopen(gate_run)
    if Keeper(gate_run).wanted():
        if remote := [each for each in gate_run.parties.values() if not each.is_here]:
            raise InputError(f"{remote[0]} ran on another machine. Run the gate again from there.")
        gate_run.state, gate_run.verdict = State.QUEUED, ""
        gate_run.save(update_fields=["state", "verdict"])
        play_queued.enqueue(gate_run.pk)


@transaction.atomic
def cancel_gate_run(*, gate_run: GateRun, user: User) -> None:
    """Runs under way still finish and are kept, so resuming repeats none."""
    require_role(user, Role.REVIEWER)
    if queued := gate_run.job:
        jobs = play_queued.jobs(gate_run.pk).under_way()
        stop(jobs, queued, Job.State.CANCELLED, f"It was cancelled by {user}.")
        record_event(user=user, action="gate.cancelled", subject=str(gate_run))


def _stop(problem: str, gate_run_id: int) -> None:
    for gate_run in GateRun.objects.filter(pk=gate_run_id):
        Keeper(gate_run).stop(problem)


def _reopen(gate_run_id: int) -> None:
    for gate_run in GateRun.objects.filter(pk=gate_run_id):
        reopen(gate_run)


@job("Run the gate", Queue.BULK, on_stop=_stop, on_retry=_reopen)
def play_queued(attempt: Attempt, gate_run_id: int) -> None:
    mine = GateRun.objects.filter(pk=gate_run_id, state__in=[State.QUEUED, State.RUNNING])
    if not mine.update(state=State.RUNNING, updated_at=timezone.now()):
        return
    gate_run = GateRun.objects.get(pk=gate_run_id)
    runner = runner_for(gate_run)
    # Keeping a run reads the state again, which shows a cancel before the next heartbeat does.
    runner.stop = lambda: attempt.is_interrupted() or gate_run.state == State.STOPPED
    runner.on_round = lambda slots: attempt.report(n := gate_run.entries.count(), n + len(slots))
    # The limit is for the whole of an unattended gate run, however often it is begun.
    runner.spent_usd = gate_run.cost_usd
    runner.run(Keeper(gate_run))


@job("Bring gate verdicts up to date", Queue.LIVE, every=timedelta(minutes=1))
def sweep_gate_runs(attempt: Attempt) -> None:
    """Follow the judge's standing in those not yet released."""
    recent = GateRun.objects.filter(
        state=State.FINISHED,
        blocks=False,
        baseline__is_baseline=True,
        releases=None,
        created_at__gt=timezone.now() - FOLLOWED_FOR,
    )
    for gate_run in recent.defer("plan_data", "report_data"):
        evaluate_again(gate_run=gate_run)
