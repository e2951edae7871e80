"""Messages only wake a worker. What is left to score is on the calls' own rows."""

from functools import partial

from celery import shared_task
from django.db import transaction
from django.utils import timezone

from qa.agents.models import Agent, RubricTrial
from qa.calls.rescoring_preview import run_trial
from qa.calls.scoring import score_due_calls


def queue_scoring(agent: Agent, *, bulk: bool) -> None:
    # Robust: if the broker is away, the calls are stored all the same and the sweep finds them.
    send = partial(score_batch.apply_async, (agent.pk, bulk), queue="bulk" if bulk else "judge")
    transaction.on_commit(lambda: send(), robust=True)


@shared_task
def score_batch(agent_id: int, bulk: bool) -> None:
    agent = Agent.objects.get(pk=agent_id)
    if score_due_calls(agent=agent, bulk=bulk):
        queue_scoring(agent, bulk=bulk)


@shared_task
def try_rubric(trial_id: int) -> None:
    for trial in RubricTrial.objects.filter(pk=trial_id, result__isnull=True):
        run_trial(trial)


@shared_task
def sweep_unscored_calls() -> None:
    """Pick up retries, and calls whose message was lost or whose worker died."""
    for agent in Agent.objects.all():
        for bulk in (False, True):
            due = agent.calls.filter(scoring_is_bulk=bulk, scoring_due_at__lte=timezone.now())
            if due.exists():
                queue_scoring(agent, bulk=bulk)
