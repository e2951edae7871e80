"""What the user's own service reports: tool results and a call's final state."""

import json

from qa.accounts.models import Role, User
from qa.accounts.services import require_role_if_user
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.calls.storing import store_evidence
from qa.ingest.erased_deliveries import without_erased
from qa.ingest.models import Delivery, Sender
from qa.ingest.reading import interpret
from qa.ingest.removal import remove_secrets
from scoring.errors import InputError
from scoring.evidence import Evidence


def receive_record(*, agent: Agent, data: object, user: User | None) -> Call | None:
    """Add a decoded post to its call, which is None while the post waits for the transcript.

    One that is refused is kept too, since a service that reports in the background will not be
    looking at the answer. So do not call this inside a transaction.
    """
    require_role_if_user(user, Role.ADMIN)
    delivery = Delivery.of(agent, Sender.SERVICE, json.dumps(data).encode())
    evidence = interpret(delivery)
    if not without_erased(agent, [(delivery, evidence)]):
        return None
    remove_secrets(delivery, evidence)
    try:
        if not isinstance(evidence, Evidence):
            raise InputError(delivery.cause)
        call = store_evidence(agent=agent, evidence=evidence)
    except InputError as error:
        delivery.settle(Delivery.Status.UNREADABLE, str(error))
        delivery.keep()
        raise
    delivery.keep()
    return call
