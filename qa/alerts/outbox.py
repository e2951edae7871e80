"""Sending what is due, and trying again. A crash in mid-send repeats a message, never loses it."""

from datetime import datetime, timedelta

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from qa.alerts.models import Channel, Message
from qa.alerts.transports import TRANSPORTS, SendError

RETRY_WAITS = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 360, 900))
CLAIM_LASTS = timedelta(minutes=5)


def send_due_messages(now: datetime) -> None:
    """After one failure a channel waits for the next sweep, so that it holds up no other."""
    failing = set()
    for message in Message.objects.filter(due_at__lte=now).select_related("channel").order_by("pk"):
        if message.channel_id not in failing and not send(message, now):
            failing.add(message.channel_id)


def send(message: Message, now: datetime, *, may_retry: bool = True) -> bool:
    """False if it failed. True as well if another process had taken it."""
    row = Message.objects.filter(pk=message.pk, sent_at=None)
    unclaimed = row.filter(attempts=message.attempts)
    if not unclaimed.update(attempts=F("attempts") + 1, due_at=now + CLAIM_LASTS):
        return True
    try:
        TRANSPORTS[message.channel.kind](message)
    except SendError as error:
        waits = RETRY_WAITS[message.attempts :] if error.retryable and may_retry else ()
        row.update(problem=str(error), due_at=now + waits[0] if waits else None)
        return False
    row.update(sent_at=timezone.now(), due_at=None)
    return True


def is_any_channel_failing() -> bool:
    return channels_with_problems().filter(Q(problem__gt="")).exists()


def channels_with_problems() -> QuerySet[Channel]:
    """Each has `problem`: why its latest message has not arrived, or nothing if it has."""
    latest = Message.objects.filter(channel=OuterRef("pk"), attempts__gt=0).order_by("-pk")
    unsent = Message.objects.filter(pk=OuterRef("latest"), sent_at=None)
    return Channel.objects.annotate(latest=Subquery(latest.values("pk")[:1])).annotate(
        problem=Subquery(unsent.values("problem"))
    )
