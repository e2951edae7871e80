"""How an agent's connections are doing. No query here grows with the number of calls."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from qa.agents.models import Agent
from qa.agents.secrets import SecretState, secret_states
from qa.calls.backlog import Count
from qa.calls.models import Call, SourceEvent
from qa.ingest.models import Delivery, Refusal, Sender
from qa.ingest.providers import PROVIDERS

STALLED_AFTER = timedelta(minutes=2)


@dataclass(frozen=True)
class Connection:
    sender: Sender
    secret: SecretState | None
    """None for the user's own service, which has an API token."""
    last: Delivery | None
    refusals: list[Refusal]

    @property
    def is_refusing(self) -> bool:
        """Whether the latest request was turned away."""
        if not self.refusals:
            return False
        return self.last is None or self.refusals[0].last_at > self.last.received_at


@dataclass(frozen=True)
class Status:
    connections: list[Connection]
    unread: Count
    unread_since: datetime | None
    unreadable: Count
    unscored: Count
    early_evidence: Count
    scored_call: Call | None

    @property
    def has_secret(self) -> bool:
        return any(connection.secret for connection in self.connections)

    @property
    def has_delivery(self) -> bool:
        return any(connection.last for connection in self.connections)

    @property
    def is_stalled(self) -> bool:
        return self.unread_since is not None and self.unread_since < timezone.now() - STALLED_AFTER


def status(agent: Agent) -> Status:
    waiting = agent.deliveries.filter(status=Delivery.Status.WAITING)
    return Status(
        connections=_connections(agent),
        unread=Count.of(waiting),
        unread_since=waiting.order_by("due_at").values_list("due_at", flat=True).first(),
        unreadable=Count.of(agent.deliveries.filter(status=Delivery.Status.UNREADABLE)),
        unscored=Count.of(agent.calls.filter(scoring_due_at__isnull=False)),
        early_evidence=Count.of(SourceEvent.objects.filter(agent=agent, call=None)),
        scored_call=next(iter(agent.calls.live().exclude(scorecard=None).only("agent")[:1]), None),
    )


def _connections(agent: Agent) -> list[Connection]:
    names = {sender: provider.secret_name for sender, provider in PROVIDERS.items()}
    secrets, refusals = secret_states(agent, names.values()), list(agent.refusals.all())
    newest = [
        agent.deliveries.filter(sender=one).defer("body").order_by("-pk")[:1] for one in Sender
    ]
    last = {delivery.sender: delivery for delivery in newest[0].union(*newest[1:], all=True)}
    return [
        Connection(
            sender=sender,
            secret=secrets[names[sender]] if sender in names else None,
            last=last.get(sender),
            refusals=[refusal for refusal in refusals if refusal.sender == sender],
        )
        for sender in Sender
    ]
