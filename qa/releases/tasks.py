from datetime import timedelta

from celery import shared_task
from django.db import transaction
from django.utils import timezone

from qa.releases.models import GateRun
from qa.releases.results import evaluate_again
from qa.releases.runner import play_queued, waiting_for_worker

FOLLOWED_FOR = timedelta(days=30)


def queue_play(gate_run_id: int) -> None:
    transaction.on_commit(lambda: play_gate_run.delay(gate_run_id), robust=True)


@shared_task
def play_gate_run(gate_run_id: int) -> None:
    play_queued(gate_run_id=gate_run_id)


@shared_task
def sweep_gate_runs() -> None:
    """Take up stranded gate runs, and follow the judge's standing in those not yet promoted."""
    for pk in waiting_for_worker().values_list("pk", flat=True):
        queue_play(pk)
    recent = GateRun.objects.filter(
        state=GateRun.State.FINISHED,
        blocks=False,
        baseline__is_baseline=True,
        releases=None,
        created_at__gt=timezone.now() - FOLLOWED_FOR,
    )
    for gate_run in recent.defer("plan_data", "report_data"):
        evaluate_again(gate_run=gate_run)
