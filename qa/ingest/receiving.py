"""A webhook's request: prove the sender, store the bytes, and leave the reading to a worker."""

import hashlib
from collections.abc import Callable, Mapping
from tempfile import SpooledTemporaryFile
from typing import IO

from django.db import connection
from django.db.models import F
from django.utils import timezone

from qa.agents.models import Agent
from qa.agents.secrets import accepted_secrets
from qa.ingest.files import save_durably
from qa.ingest.models import Delivery, Refusal
from qa.ingest.providers.base import BLOCK, Incoming, Provider, RefusedError
from qa.ingest.reading import wake_reader

MAX_INLINE_BYTES = 2**20
NO_SECRET = "No secret is saved for this sender, so nothing from it can be trusted yet."


def addressed_agent(slug: str) -> Agent | None:
    """With only its key loaded. Raw, because building the query costs more than running it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT id FROM agents_agent WHERE slug = %s", [slug])
        row = cursor.fetchone()
    return Agent.from_db(cursor.db.alias, ["id"], row) if row else None


def receive_webhook(
    *,
    agent: Agent,
    provider: Provider,
    url: str,
    headers: Mapping[str, str],
    read: Callable[[int], bytes],
) -> None:
    """Once this returns, the delivery survives a crash. Raises RefusedError otherwise."""
    with SpooledTemporaryFile(MAX_INLINE_BYTES) as body:
        try:
            if not (secrets := accepted_secrets(agent, provider.secret_name)):
                raise RefusedError(NO_SECRET)
            _copy(read, body, provider.max_bytes)
            size = body.tell()
            provider.verify(Incoming(url, headers, body), secrets)
        except RefusedError as refusal:
            _tally(agent, provider, str(refusal))
            raise
        body.seek(0)
        if size <= MAX_INLINE_BYTES:
            Delivery.of(agent, provider.sender, body.read()).keep()
        else:
            _keep_in_file(Delivery(agent=agent, sender=provider.sender, size=size), body)
    wake_reader()


def _copy(read: Callable[[int], bytes], body: IO[bytes], limit: int) -> None:
    while block := read(BLOCK):
        body.write(block)
        if body.tell() > limit:
            raise RefusedError(f"The body is over {limit / 10**6:.3g} MB, the limit.", status=413)


def _keep_in_file(delivery: Delivery, body: "SpooledTemporaryFile[bytes]") -> None:
    delivery.digest = hashlib.file_digest(body, "sha256").hexdigest()
    save_durably(delivery.file, body)
    delivery.keep()
    same = delivery.agent.deliveries.filter(sender=delivery.sender, digest=delivery.digest)
    if not same.filter(file=delivery.file.name).exists():
        delivery.file.delete(save=False)


def _tally(agent: Agent, provider: Provider, cause: str) -> None:
    key = {"agent": agent, "sender": provider.sender, "cause": cause}
    if not Refusal.objects.filter(**key).update(count=F("count") + 1, last_at=timezone.now()):
        Refusal.objects.bulk_create([Refusal(**key)], ignore_conflicts=True)
