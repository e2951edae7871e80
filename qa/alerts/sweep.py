"""One round of alerting. It runs every minute, and is harmless when it runs twice."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from django.db import connection, transaction
from django.db.models import Q

from qa.agents.models import Agent
from qa.alerts import capped, conditions, events
from qa.alerts.digest import compose_due_digests
from qa.alerts.messages import compose_messages
from qa.alerts.models import Alert, Message, Topic
from qa.alerts.outbox import send_due_messages

logger = logging.getLogger(__name__)

KEPT = timedelta(days=90)
NOTICERS: tuple[Callable[[Agent, datetime], None], ...] = (
    capped.notice_capped_calls,
    conditions.notice_conditions,
    events.notice_missed_caps,
    events.notice_suspended_judges,
)


def sweep(now: datetime) -> None:
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_xact_lock(hashtext('alerts'))")
            if not cursor.fetchone()[0]:
                return
        noticers = [partial(each, agent) for agent in Agent.objects.all() for each in NOTICERS]
        steps: list[Callable[[datetime], None]] = [*noticers, compose_messages, compose_due_digests]
        for step in steps:
            try:
                with transaction.atomic():
                    step(now)
            except Exception:  # One broken check must not silence the rest.
                logger.exception("A step of alerting failed")
    send_due_messages(now)


def forget_old_alerts(now: datetime) -> None:
    Message.objects.filter(created_at__lt=now - KEPT).delete()
    in_a_run = Q(
        kind=Topic.CAPPED_CALL, state=Alert.State.QUIET, call__occurred_at__lt=now - capped.RECENT
    )
    Alert.objects.filter(in_a_run | Q(created_at__lt=now - KEPT, is_ongoing=False)).delete()
