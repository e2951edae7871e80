"""Keeping erased calls out, whichever way they come back, without keeping what names them.

An id is refused for good. A caller is refused only for calls from before the erasure, or of
unknown date: someone who rings again has made a new call.
"""

import hashlib
import hmac
import re
import secrets
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from qa.agents.models import Agent
from qa.calls.callers import country_of, phone_number
from qa.calls.models import Erased, ErasureKey
from scoring import call as plain
from scoring.phones import is_phone, national_digits, whole_number

# An id such as a platform makes cannot be guessed, so its digest needs no key. Its call then stays
# out even after a restore that could not unlock the keys.
_RANDOM_ID = re.compile(
    r"(?:conv_|call_)[0-9a-z]{24,}|CA[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)
_NO_KEY = ""


class Named(NamedTuple):
    """As much as is known of which call something is about."""

    ids: Sequence[str]
    caller: str = ""
    started_at: datetime | None = None

    @classmethod
    def of(cls, call: plain.Call) -> "Named":
        return cls((call.id, *call.aliases), call.caller or "", call.started_at)


def refuse_ids(ids: Iterable[tuple[int, str]], *, has_expired: bool = False) -> None:
    """Each id comes with its agent's key."""
    key = current_key()
    digests = {
        _digest(_NO_KEY if _RANDOM_ID.fullmatch(name) else key, _id(agent_id, name))
        for agent_id, name in ids
    }
    rows = [Erased(digest, has_expired=has_expired) for digest in digests]
    Erased.objects.bulk_create(
        rows, update_conflicts=True, update_fields=["has_expired"], unique_fields=["digest"]
    )


def refuse_caller(caller: str, countries: Iterable[str | None]) -> None:
    """`countries` are those in which a number with no country code may have been meant."""
    names = set()
    for country in countries:
        if whole := whole_number(caller, country):
            names |= {f"number {whole}", f"national {national_digits(whole)}"}
    key = current_key()
    for name in names or {_loosely(caller)}:
        Erased(_digest(key, name), has_expired=False).save()


def are_erased(agent: Agent, calls: Sequence[Named], *, or_expired: bool = True) -> list[bool]:
    keys = list(ErasureKey.objects.values_list("key", flat=True))
    if not keys:
        return [False] * len(calls)
    is_national = any(is_phone(caller) and "+" not in caller for _, caller, _ in calls)
    country = country_of(agent) if is_national else None

    def digests(names: Iterable[str]) -> set[str]:
        return {_digest(key, name) for name in names for key in (*keys, _NO_KEY)}

    ids = [digests(_id(agent.pk, name) for name in names) for names, _, _ in calls]
    callers = [digests(_names_of(caller, country)) for _, caller, _ in calls]
    rows = Erased.objects.all() if or_expired else Erased.objects.filter(has_expired=False)
    found = rows.in_bulk(set().union(*callers, *ids))
    return [
        any(name in found for name in names)
        or any(
            started_at is None or started_at <= found[name].erased_at
            for name in caller & found.keys()
        )
        for names, caller, (_, _, started_at) in zip(ids, callers, calls, strict=True)
    ]


def key_of_first_release(secret_key: str) -> str:
    """Release 0.1 keyed its digests with this hash, from which the secret key cannot be had."""
    return hashlib.sha256(f"erased{secret_key}".encode()).hexdigest()


def _id(agent_id: int, name: str) -> str:
    return f"call {agent_id} {name}"


def _names_of(caller: str, country: str | None) -> list[str]:
    if not is_phone(caller):
        return [_loosely(caller)] if caller else []
    whole = whole_number(caller, country)
    return [_loosely(caller), f"number {whole}" if whole else f"national {national_digits(caller)}"]


def _loosely(caller: str) -> str:
    """For a caller who is not a whole number, and for every caller that release 0.1 erased."""
    return f"caller {phone_number(caller) or caller}"


def current_key() -> str:
    return (ErasureKey.objects.first() or ErasureKey.objects.create(key=secrets.token_hex())).key


def _digest(key: str, text: str) -> str:
    return hmac.digest(bytes.fromhex(key), text.encode(), "sha256").hex()[:32]
