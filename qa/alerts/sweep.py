"""One round of alerting. It runs every minute, and is harmless when it runs twice."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from qa.agents.models import Agent
from qa.alerts import conditions, events
from qa.alerts.capped_calls import RECENT, notice_capped_calls
from qa.alerts.digest import compose_due_digests
from qa.alerts.messages import compose_messages
from qa.alerts.models import Alert, Message, Topic
from qa.alerts.watches import notice_watched_views
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue

logger = logging.getLogger(__name__)

KEPT = timedelta(days=90)
NOTICERS: tuple[Callable[[Agent, datetime], None], ...] = (
    notice_capped_calls,
    conditions.notice_conditions,
    events.notice_missed_caps,
    events.notice_suspended_judges,
)


@job("Look for alerts", Queue.LIVE, every=timedelta(minutes=1))
def sweep_alerts(attempt: Attempt) -> None:
    sweep(timezone.now())


@job("Forget old alerts", Queue.BULK, every=timedelta(days=1), offset=timedelta(minutes=200))
def sweep_old_alerts(attempt: Attempt) -> None:
    forget_old_alerts(timezone.now())


def sweep(now: datetime) -> None:
    with transaction.atomic():
        noticers = [partial(each, agent) for agent in Agent.objects.all() for each in NOTICERS]
        steps: list[Callable[[datetime], None]] = [
            *noticers,
            notice_watched_views,
            compose_messages,
            compose_due_digests,
        ]
        for step in steps:
            try:
                with transaction.atomic():
                    step(now)
            except Exception:  # One broken check must not silence the rest.
                logger.exception("A step of alerting failed")


def forget_old_alerts(now: datetime) -> None:
    Message.objects.filter(created_at__lt=now - KEPT).delete()
    in_a_run = Q(
        kind=Topic.CAPPED_CALL, state=Alert.State.QUIET, call__occurred_at__lt=now - RECENT
    )
    Alert.objects.filter(in_a_run | Q(created_at__lt=now - KEPT, is_ongoing=False)).delete()
