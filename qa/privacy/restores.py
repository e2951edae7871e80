"""Carrying an installation's erasures over a restore, and applying them to what it brings back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Self, TypeVar

from django.conf import settings
from django.db import connection
from pydantic import BaseModel

from qa.accounts.services import record_event
from qa.agents.cipher import decrypt, encrypt
from qa.agents.models import Agent
from qa.calls.callers import country_of
from qa.calls.erased_calls import Named, are_erased, current_key, key_of_first_release
from qa.calls.models import Erased, ErasureKey, SourceEvent
from qa.disk import flush_to_disk
from qa.privacy.erasure import erase
from qa.privacy.traces import traces_of
from scoring.fingerprint import fingerprint

T = TypeVar("T")
BATCH = 2000


class Ledger(BaseModel):
    """Waits in a file while the database is replaced, so an interrupted restore loses none."""

    keys: set[str] = set()
    erased_at: dict[str, datetime] = {}
    lacks_a_key: bool = False
    """The backup has one that is not ours, and that our secret key does not unlock."""

    @classmethod
    def load(cls) -> Self:
        return cls.model_validate_json(_file().read_bytes()) if _file().exists() else cls()

    def save(self) -> None:
        draft = _file().with_suffix(".part")
        draft.touch(mode=0o600)
        draft.write_text(self.model_dump_json())
        flush_to_disk([draft])
        draft.replace(_file())


def encrypted_keys() -> list[tuple[str, str]]:
    """For a backup: each erasure key's hash, by which a restore knows it, and the key encrypted."""
    if ErasureKey._meta.db_table not in connection.introspection.table_names():
        return []
    keys = ErasureKey.objects.values_list("key", flat=True)
    return [(fingerprint(key), encrypt(key)) for key in keys]


def set_erasures_aside(
    *, secret_key: str, backups_secret_key: str, backups_keys: Sequence[tuple[str, str]] = ()
) -> None:
    """Before the database is replaced. It may be empty, or still be that of release 0.1."""
    ledger, tables = Ledger.load(), connection.introspection.table_names()
    rows = Erased.objects.all()
    if ErasureKey._meta.db_table in tables:
        ledger.keys.update(ErasureKey.objects.values_list("key", flat=True))
        ledger.erased_at |= dict(rows.filter(has_expired=False).values_list("digest", "erased_at"))
    elif Erased._meta.db_table in tables:
        ledger.keys.add(key_of_first_release(secret_key))
        ledger.erased_at |= dict(rows.values_list("digest", "erased_at"))
    if backups_secret_key:
        ledger.keys.add(key_of_first_release(backups_secret_key))
    ledger.keys.update(filter(None, (decrypt(text) for _, text in backups_keys)))
    ledger.lacks_a_key = not {name for name, _ in backups_keys} <= set(
        map(fingerprint, ledger.keys)
    )
    ledger.save()


def erase_again() -> int:
    """After a restore, and its migrations. Returns how many calls were erased since the backup."""
    ledger, count = Ledger.load(), 0
    Erased.objects.bulk_create(
        (Erased(digest, at, has_expired=False) for digest, at in ledger.erased_at.items()),
        update_conflicts=True,
        update_fields=["erased_at", "has_expired"],
        unique_fields=["digest"],
        batch_size=BATCH,
    )
    if Erased.objects.exists():
        ErasureKey.objects.bulk_create(map(ErasureKey, ledger.keys), ignore_conflicts=True)
        current_key()  # With none, nothing would be looked up.
    if ledger.erased_at:
        count = sum(map(_erase_from, Agent.objects.all()))
    if count:
        record_event(user=None, action="caller.erased", subject="after a restore", calls=count)
    _file().unlink(missing_ok=True)
    return count


def _erase_from(agent: Agent) -> int:
    rows = agent.calls.values_list("pk", "external_id", "caller", "occurred_at").iterator()
    calls = _erased(agent, ((pk, Named([name], caller, at)) for pk, name, caller, at in rows))
    by_caller: dict[str, list[int]] = defaultdict(list)
    for pk, named in calls:
        # Only a caller who was erased as such is sought in text that names none of these calls.
        is_theirs = any(are_erased(agent, [named._replace(ids=[])]))
        by_caller[named.caller if is_theirs else ""].append(pk)
    countries = [country_of(agent)]
    for caller, pks in by_caller.items():
        erase(traces_of(caller, pks, (), countries))

    unjoined = SourceEvent.objects.filter(agent=agent, call=None)
    conflicts = SourceEvent.objects.filter(agent=agent, kind=SourceEvent.Kind.CONFLICT)
    events = _erased(
        agent,
        (
            (one, Named(one.call_ids, one.payload.get("caller") or "", one.received_at))
            for one in (unjoined | conflicts).iterator()
        ),
    )
    deliveries = _erased(
        agent,
        (
            (one, Named(one.call_ids, one.caller, one.received_at))
            for one in agent.deliveries.defer("body").iterator()
        ),
    )
    names = agent.recordings.values_list("external_id", flat=True).iterator()
    ids = [(agent.pk, name) for name, _ in _erased(agent, ((one, Named([one])) for one in names))]
    erase(traces_of("", (), ids, (), [one for one, _ in deliveries], [one for one, _ in events]))
    return len(calls)


def _erased(agent: Agent, items: Iterable[tuple[T, Named]]) -> list[tuple[T, Named]]:
    found = []
    for batch in _batches(iter(items)):
        answers = are_erased(agent, [named for _, named in batch], or_expired=False)
        found += [item for item, is_erased in zip(batch, answers, strict=True) if is_erased]
    return found


def _batches(items: Iterator[T]) -> Iterator[Sequence[T]]:
    while batch := list(islice(items, BATCH)):
        yield batch


def _file() -> Path:
    return Path(settings.CALLQA_DATA_DIR, "erasures-to-apply.json")
