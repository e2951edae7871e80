"""Making a gate run's runs on this machine: for a command, the demo or the worker."""

import logging
import time
from collections.abc import Mapping

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.judges import agent_model
from qa.releases.gate_runs import reopen
from qa.releases.models import LEASE, GateRun
from qa.releases.results import Keeper
from qa.scenarios.under_test import load
from scoring.errors import InputError
from scoring.gate.rounds import Runner
from scoring.scenarios.agents.spec import AgentFile

logger = logging.getLogger(__name__)

State = GateRun.State
WORKER_TURN_S = 1800
"""Well within the time after which the broker would hand the task to a second worker."""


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
    from qa.releases.tasks import queue_play

    if user is not None:
        require_role(user, Role.REVIEWER)
    gate_run.refresh_from_db(from_queryset=GateRun.objects.select_for_update(no_key=True))
    if gate_run.in_worker and gate_run.is_under_way:
        return
    reopen(gate_run)
    if Keeper(gate_run).wanted():
        if remote := [each for each in gate_run.parties.values() if not each.path]:
            raise InputError(f"{remote[0]} ran on another machine. Run the gate again from there.")
        gate_run.state, gate_run.verdict, gate_run.in_worker = State.QUEUED, "", True
        gate_run.save(update_fields=["state", "verdict", "in_worker"])
        queue_play(gate_run.pk)


def waiting_for_worker() -> QuerySet[GateRun]:
    abandoned = Q(state=State.RUNNING, updated_at__lt=timezone.now() - LEASE)
    return GateRun.objects.filter(Q(state=State.QUEUED) | abandoned, in_worker=True)


def play_queued(*, gate_run_id: int) -> None:
    """Asked twice, it runs once. A long gate run goes back to the queue between turns."""
    mine = waiting_for_worker().filter(pk=gate_run_id)
    if not mine.update(state=State.RUNNING, updated_at=timezone.now()):
        return
    gate_run = GateRun.objects.get(pk=gate_run_id)
    keeper, deadline = Keeper(gate_run), time.monotonic() + WORKER_TURN_S
    try:
        runner = runner_for(gate_run)
        runner.stop = lambda: time.monotonic() > deadline
        # The limit is for the whole of an unattended gate run, however many turns it takes.
        runner.spent_usd = gate_run.cost_usd
        if not runner.run(keeper):
            GateRun.objects.filter(pk=gate_run_id, state=State.RUNNING).update(state=State.QUEUED)
            return
    except InputError as refusal:
        keeper.stop(str(refusal))
    except Exception:
        logger.exception("Gate run %s failed", gate_run_id)
        keeper.stop("callqa could not run it. The server's log has the cause.")
    GateRun.objects.filter(pk=gate_run_id).update(in_worker=False)
