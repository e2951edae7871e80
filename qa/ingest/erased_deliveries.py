"""What arrives about an erased call is not kept, not even as a raw delivery."""

from collections.abc import Sequence

from qa.agents.models import Agent
from qa.calls.erased_calls import Named, are_erased, refuse_ids
from qa.calls.storing import find_call
from qa.ingest.models import Delivery, Recording
from qa.ingest.providers.base import Content
from scoring.call import Call

Read = tuple[Delivery, Content | None]


def without_erased(agent: Agent, read: Sequence[Read]) -> list[Read]:
    """Delete the deliveries that are about erased calls, and return the others."""
    named = [
        Named.of(content)
        if isinstance(content, Call)
        else Named(delivery.call_ids, delivery.caller, delivery.received_at)
        for delivery, content in read
    ]
    kept = []
    for item, (ids, _, _), is_erased in zip(read, named, are_erased(agent, named), strict=True):
        if not is_erased:
            kept.append(item)
            continue
        Delivery.objects.filter(pk=item[0].pk).delete()
        if not find_call(agent, ids):
            # Only its caller was known. Its audio and its other events name it by id alone.
            refuse_ids((agent.pk, name) for name in ids)
            Recording.objects.filter(agent=agent, external_id__in=ids).delete()
    return kept
