"""Keeping erased calls out, whichever way they come back, without keeping what names them.

An id is refused for good. A caller is refused only for calls from before the erasure, or of
unknown date: someone who rings again has made a new call.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.utils.crypto import salted_hmac

from qa.agents.models import Agent
from qa.calls.callers import phone_number
from qa.calls.models import Erased
from scoring import call as plain


class Named(NamedTuple):
    """As much as is known of which call something is about."""

    ids: Sequence[str]
    caller: str = ""
    started_at: datetime | None = None

    @classmethod
    def of(cls, call: plain.Call) -> "Named":
        return cls((call.id, *call.aliases), call.caller or "", call.started_at)


def refuse_ids(ids: Iterable[tuple[int, str]]) -> None:
    """Each id comes with its agent's key."""
    Erased.objects.bulk_create((Erased(_of_id(*pair)) for pair in ids), ignore_conflicts=True)


def refuse_caller(caller: str) -> None:
    Erased(_of_caller(caller)).save()


def are_erased(agent: Agent, calls: Sequence[Named]) -> list[bool]:
    if not Erased.objects.exists():
        return [False] * len(calls)
    ids = [{_of_id(agent.pk, name) for name in names} for names, _, _ in calls]
    callers = [_of_caller(caller) for _, caller, _ in calls]
    found = Erased.objects.in_bulk(set(callers).union(*ids))
    return [
        any(name in found for name in names)
        or (caller in found and (started_at is None or started_at <= found[caller].erased_at))
        for names, caller, (_, _, started_at) in zip(ids, callers, calls, strict=True)
    ]


def _of_id(agent_id: int, name: str) -> str:
    return _digest(f"call {agent_id} {name}")


def _of_caller(caller: str) -> str:
    return _digest(f"caller {phone_number(caller) or caller}")


def _digest(text: str) -> str:
    # Keyed, because there are few enough phone numbers to hash them all.
    return salted_hmac("erased", text, algorithm="sha256").hexdigest()[:32]
