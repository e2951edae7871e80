"""Sending what is due, and trying again. A crash in mid-send repeats a message, never loses it."""

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from qa.alerts.models import Channel, Message
from qa.alerts.transports import TRANSPORTS
from qa.jobs.kinds import Attempt, job
from qa.jobs.leases import minutes
from qa.jobs.models import Queue
from qa.mail import SendError


def _fail(problem: str, message_id: int) -> None:
    Message.objects.filter(pk=message_id).update(problem=problem)


@job("Send an alert", Queue.JUDGE, waits=minutes(1, 5, 30, 120, 360, 900), on_stop=_fail)
def send_message(attempt: Attempt, message_id: int) -> None:
    for message in Message.objects.filter(pk=message_id).select_related("channel"):
        send(message)


def send(message: Message) -> None:
    """Nothing is sent if it has been, or if another process has just begun to."""
    row = Message.objects.filter(pk=message.pk, sent_at=None)
    if row.filter(attempts=message.attempts).update(attempts=F("attempts") + 1):
        try:
            TRANSPORTS[message.channel.kind](message)
        except SendError as error:
            row.update(problem=str(error))
            raise
        row.update(sent_at=timezone.now())


def is_any_channel_failing() -> bool:
    return channels_with_problems().filter(Q(problem__gt="")).exists()


def channels_with_problems() -> QuerySet[Channel]:
    """Each has `problem`: why its latest message has not arrived, or nothing if it has."""
    latest = Message.objects.filter(channel=OuterRef("pk"), attempts__gt=0).order_by("-pk")
    unsent = Message.objects.filter(pk=OuterRef("latest"), sent_at=None)
    return Channel.objects.annotate(latest=Subquery(latest.values("pk")[:1])).annotate(
        problem=Subquery(unsent.values("problem"))
    )
