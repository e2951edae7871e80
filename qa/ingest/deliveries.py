"""What an admin can do about deliveries that went wrong."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.ingest.models import Delivery
from qa.ingest.reading import read_deliveries


@transaction.atomic
def replay_deliveries(*, agent: Agent, deliveries: QuerySet[Delivery], user: User) -> int:
    """Read them again, as after an upgrade. A call that is stored twice is still one call."""
    require_role(user, Role.ADMIN)
    count = (
        deliveries.filter(agent=agent)
        .exclude(status=Delivery.Status.READ, body=b"", file="")
        .update(status=Delivery.Status.WAITING, due_at=timezone.now(), attempts=0, cause="")
    )
    record_event(user=user, action="deliveries.replayed", subject=agent.slug, count=count)
    read_deliveries.enqueue()
    return count


@transaction.atomic
def discard_delivery(*, delivery: Delivery, user: User) -> None:
    require_role(user, Role.ADMIN)
    record_event(
        user=user, action="delivery.discarded", subject=delivery.agent.slug, id=delivery.pk
    )
    delivery.delete()


def clear_refusals(*, agent: Agent, sender: str, user: User) -> None:
    require_role(user, Role.ADMIN)
    agent.refusals.filter(sender=sender).delete()
