"""What the user's own service reports: tool results and a call's final state."""

import hashlib
import json

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.calls.storing import store_evidence
from qa.ingest.models import Delivery, Sender
from scoring.errors import InputError
from scoring.evidence import read_evidence


def receive_record(*, agent: Agent, data: object, user: User | None) -> Call | None:
    """Add a decoded post to its call, which is None while the post waits for the transcript.

    One that is refused is kept too, since a service that reports in the background will not be
    looking at the answer. So do not call this inside a transaction.
    """
    if user is not None:
        require_role(user, Role.ADMIN)
    body = json.dumps(data).encode()
    delivery = Delivery(
        agent=agent,
        sender=Sender.SERVICE,
        digest=hashlib.sha256(body).hexdigest(),
        body=body,
        size=len(body),
        status=Delivery.Status.READ,
        due_at=None,
    )
    try:
        with transaction.atomic():
            evidence = read_evidence(data)
            delivery.call_ids = list(evidence.ids)
            return store_evidence(agent=agent, evidence=evidence)
    except InputError as error:
        delivery.status, delivery.cause = Delivery.Status.UNREADABLE, str(error)
        raise
    finally:
        Delivery.objects.bulk_create([delivery], ignore_conflicts=True)
