"""An agent's keys for other services: encrypted at rest, and never shown again once saved.

A secret called `twilio_secret` falls back on the server's `CALLQA_TWILIO_SECRET`, and so on.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role_if_user
from qa.agents.cipher import decrypt, encrypt
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from scoring.errors import InputError

MAX_SECRET_LENGTH = 1000
ELEVENLABS_KEY = "elevenlabs_api_key"

# Every webhook runs this, and the ORM would spend far longer building it than it takes to run.
_IN_FORCE = """
    SELECT name, encrypted, created_at, expires_at FROM agents_secret
    WHERE agent_id = %s AND (expires_at IS NULL OR expires_at > %s)
    ORDER BY id DESC
"""


class _Stored(NamedTuple):
    name: str
    encrypted: str
    created_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True)
class SecretState:
    """All that a page may know about a secret."""

    name: str
    saved_at: datetime | None = None
    previous_until: datetime | None = None
    from_environment: bool = False
    is_unreadable: bool = False
    """It was saved under another CALLQA_SECRET_KEY."""

    @property
    def variable(self) -> str:
        return _variable(self.name)

    def __bool__(self) -> bool:
        return self.from_environment or (self.saved_at is not None and not self.is_unreadable)


@transaction.atomic
def set_secret(
    *, agent: Agent, name: str, value: str, user: User | None, overlap: timedelta = timedelta()
) -> None:
    """Save a secret. The one that it replaces is still accepted for `overlap`."""
    require_role_if_user(user, Role.ADMIN)
    value = value.strip()
    if not (0 < len(value) <= MAX_SECRET_LENGTH and value.isascii() and value.isprintable()):
        raise InputError(
            f"A secret is one line of up to {MAX_SECRET_LENGTH:,} plain characters. Copy it again."
        )
    lock_agent(agent)
    previous = get_secret(agent, name)
    rows = agent.secrets.filter(name=name)
    # Saving the same one twice, as a double click does, must not end the overlap.
    (rows.filter(expires_at=None) if previous == value and overlap else rows).delete()
    if previous not in ("", value) and overlap:
        until = timezone.now() + overlap
        agent.secrets.create(name=name, encrypted=encrypt(previous), expires_at=until)
    agent.secrets.create(name=name, encrypted=encrypt(value))
    record_event(user=user, action="secret.saved", subject=agent.slug, name=name)


@transaction.atomic
def remove_secret(*, agent: Agent, name: str, user: User | None, only_old: bool = False) -> None:
    """Forget a secret, or with `only_old` just end the overlap."""
    require_role_if_user(user, Role.ADMIN)
    rows = agent.secrets.filter(name=name)
    if (rows.exclude(expires_at=None) if only_old else rows).delete()[0]:
        action = "secret.overlap_ended" if only_old else "secret.removed"
        record_event(user=user, action=action, subject=agent.slug, name=name)


def get_secret(agent: Agent, name: str) -> str:
    """The one to send. Empty if there is none."""
    return next(iter(accepted_secrets(agent, name)), "")


def accepted_secrets(agent: Agent, name: str) -> list[str]:
    """Those that a sender may sign with, the current one first."""
    own = [decrypt(row.encrypted) for row in _in_force(agent) if row.name == name]
    return list(filter(None, own or [_fallback(name)]))


def secret_states(agent: Agent, names: Iterable[str]) -> dict[str, SecretState]:
    rows = _in_force(agent)
    return {name: _state(name, [row for row in rows if row.name == name]) for name in names}


def _state(name: str, rows: list[_Stored]) -> SecretState:
    if not rows:
        return SecretState(name, from_environment=bool(_fallback(name)))
    return SecretState(
        name,
        saved_at=rows[0].created_at,
        previous_until=rows[-1].expires_at,
        is_unreadable=not decrypt(rows[0].encrypted),
    )


def _in_force(agent: Agent) -> list[_Stored]:
    with connection.cursor() as cursor:
        cursor.execute(_IN_FORCE, [agent.pk, timezone.now()])
        return [_Stored(*row) for row in cursor.fetchall()]


def _variable(name: str) -> str:
    #: CALLQA_<PROVIDER>_SECRET: The webhook secret of agents that have none of their own, such as
    #  `CALLQA_TWILIO_SECRET`.
    #: CALLQA_ELEVENLABS_API_KEY, CALLQA_GITHUB_TOKEN: For agents that have none of their own.
    return f"CALLQA_{name.upper()}"


def _fallback(name: str) -> str:
    return os.environ.get(_variable(name), "").strip()
