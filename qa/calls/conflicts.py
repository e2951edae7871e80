"""Settling a different call that came under an id that was taken."""

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.calls.models import SourceEvent
from qa.calls.storing import store_calls
from scoring import call as plain

_SUFFIX_LENGTH = 20


@transaction.atomic
def keep_both(*, conflict: SourceEvent, user: User) -> str:
    """Store the other call under an id of its own, and return that id."""
    require_role(user, Role.ADMIN)
    other = plain.Call.model_validate(conflict.payload)
    new_id = f"{other.id[: plain.MAX_NAME_LENGTH - _SUFFIX_LENGTH]}~{conflict.pk}"
    kind = conflict.call.kind if conflict.call else "live"
    store_calls(agent=conflict.agent, calls=[other.model_copy(update={"id": new_id})], kind=kind)
    _settle(conflict, user, "conflict.kept")
    return new_id


@transaction.atomic
def discard(*, conflict: SourceEvent, user: User) -> None:
    require_role(user, Role.ADMIN)
    _settle(conflict, user, "conflict.discarded")


def _settle(conflict: SourceEvent, user: User, action: str) -> None:
    record_event(user=user, action=action, subject=f"call {conflict.call_id}")
    conflict.delete()
