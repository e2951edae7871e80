"""Turning new alerts into one message for each channel."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction

from qa.agents.models import Agent
from qa.alerts.models import Alert, Channel, Topic
from qa.alerts.outbox import send_message
from qa.reviews.audits import reveal_by_alert
from scoring.errors import printable

OUTAGE = (Topic.NO_CALLS, Topic.SCORING_BACKLOG, Topic.UNSCORABLE)
"""One fault tends to cause several of these, for several agents, some minutes apart."""
OUTAGE_LASTS = timedelta(days=1)
MOST_OF_A_KIND = 10


def link(channel: Channel, path: str) -> str:
    return f"{settings.CALLQA_PUBLIC_URL or channel.site}{path}"


@transaction.atomic
def compose_messages(now: datetime) -> None:
    waiting = Alert.objects.filter(state=Alert.State.NEW).select_related("agent", "call")
    new = list(waiting.select_for_update(of=["self"]).order_by("pk"))
    told: set[int] = set()
    for channel in Channel.objects.all() if new else ():
        wanted = set(channel.topics).difference(OUTAGE if _knows_of_an_outage(channel, now) else ())
        alerts = [
            alert for alert in new if alert.kind in wanted and channel.hears_of(alert.agent_id)
        ]
        if alerts:
            _compose(channel, alerts, now)
            told.update(alert.pk for alert in alerts)
    Alert.objects.filter(pk__in=[alert.pk for alert in new]).update(state=Alert.State.QUIET)
    Alert.objects.filter(pk__in=told).update(state=Alert.State.TOLD)


def _knows_of_an_outage(channel: Channel, now: datetime) -> bool:
    ongoing = Alert.objects.filter(kind__in=OUTAGE, is_ongoing=True, messages__channel=channel)
    return ongoing.filter(created_at__gt=now - OUTAGE_LASTS).exists()


def _compose(channel: Channel, alerts: Sequence[Alert], now: datetime) -> None:
    groups: dict[tuple[Agent, Topic], list[Alert]] = defaultdict(list)
    for alert in sorted(alerts, key=lambda alert: Topic.values.index(alert.kind)):
        groups[alert.agent, Topic(alert.kind)].append(alert)
    (agent, topic), *others = groups
    subject = f"{agent}: {topic.label}" + (f", and {len(others)} more" if others else "")
    sections = ("\n".join(_lines(channel, *key, group)) for key, group in groups.items())
    message = channel.messages.create(
        subject=printable(subject), body="\n\n".join(sections), created_at=now
    )
    message.alerts.set(alerts)
    send_message.enqueue(message.pk)
    named = (alert.call for group in groups.values() for alert in group[:MOST_OF_A_KIND])
    reveal_by_alert([call for call in named if call])


def _lines(channel: Channel, agent: Agent, topic: Topic, alerts: Sequence[Alert]) -> Iterator[str]:
    yield printable(f"{agent}: {topic.label}")
    for alert in alerts[:MOST_OF_A_KIND]:
        yield f"- {printable(alert.text).strip()}\n  {link(channel, alert.path)}"
    if unnamed := alerts[MOST_OF_A_KIND:]:
        page = "calibration:misses" if topic == Topic.MISSED_CAP else "overview:index"
        yield f"- And {len(unnamed):,} more.\n  {link(channel, agent.page_url(page))}"
    if topic == Topic.CAPPED_CALL:
        yield "While capped calls keep coming, they join this list without another message:"
        yield f"  {link(channel, agent.page_url('calls:list', cap='any'))}"
