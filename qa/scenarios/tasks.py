from celery import shared_task
from django.db import transaction
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.scenarios.lifecycle import end_expired_quarantines
from qa.scenarios.models import Trial
from qa.scenarios.prompt_cases import draft_cases
from qa.scenarios.trials import run_trial


def queue_trial(trial_id: int) -> None:
    # Robust: if the broker is away, the trial is stored all the same and the sweep finds it.
    transaction.on_commit(lambda: play_trial.delay(trial_id), robust=True)


@shared_task
def play_trial(trial_id: int) -> None:
    run_trial(trial_id=trial_id)


@shared_task
def ask_for_cases(agent_id: int, user_id: int) -> None:
    draft_cases(agent=Agent.objects.get(pk=agent_id), user=User.objects.get(pk=user_id))


@shared_task
def sweep_scenarios() -> None:
    end_expired_quarantines()
    for trial_id in Trial.objects.filter(due_at__lte=timezone.now()).values_list("pk", flat=True):
        queue_trial(trial_id)
