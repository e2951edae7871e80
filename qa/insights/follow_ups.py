"""Callers whose emergency was missed, or who were wrongly booked or misinformed."""

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.insights.models import Contact, CountedCall, Occurrence
from scoring.errors import InputError
from scoring.storable import storable

EMERGENCY = "missed_emergency"
HARMFUL = (EMERGENCY, "false_confirmation", "wrong_write", "duplicate_write", "invented_price")
IS_EMERGENCY = Exists(Occurrence.objects.filter(call=OuterRef("pk"), pattern__criterion=EMERGENCY))
MAX_NOTE_LENGTH = 500


def follow_ups(agent: Agent, user: User, *, contacted: bool = False) -> QuerySet[CountedCall]:
    """Call `totals.catch_up` first. A call that is blind to `user` joins after their audit."""
    is_contacted = Exists(Contact.objects.filter(call=OuterRef("pk")))
    # A value, not EXISTS, which PostgreSQL answers by first reading every call.
    own_call = Call.objects.filter(pk=OuterRef("pk")).with_blindness(user)
    listed = CountedCall.objects.filter(
        is_contacted if contacted else ~is_contacted, agent=agent, needs_follow_up=True
    ).alias(is_blind=Subquery(own_call.values(blind=F("is_blind"))))
    return listed.filter(Q(awaits_audit=False) | Q(is_blind=False)).order_by("-occurred_at")


@transaction.atomic
def mark_contacted(*, call: Call, user: User, note: str = "") -> Contact:
    """If two people do this at once, the first one's note stands."""
    require_role(user, Role.REVIEWER)
    note = storable(note).strip()
    if len(note) > MAX_NOTE_LENGTH:
        raise InputError(f"Shorten the note to {MAX_NOTE_LENGTH} characters.")
    # One answer for blind calls and for clean ones, so that asking reveals nothing.
    is_listed = CountedCall.objects.filter(call=call, needs_follow_up=True).exists()
    if not is_listed or call.is_blind_to(user):
        raise InputError("That call is not on your follow-up list.")
    contact, is_new = Contact.objects.get_or_create(
        call=call, defaults={"user": user, "note": note}
    )
    if is_new:
        record_event(user=user, action="follow_up.contacted", subject=f"call {call.pk}")
    return contact


@transaction.atomic
def reopen_follow_up(*, call: Call, user: User) -> None:
    require_role(user, Role.REVIEWER)
    if Contact.objects.filter(call=call).delete()[0]:
        record_event(user=user, action="follow_up.reopened", subject=f"call {call.pk}")
