"""Which queues have a worker, on any machine. Each holds a lock that ends with its connection."""

import time
import zlib

from django.db import connection

from qa.jobs.models import Job, Queue

STARTS_WITHIN_S = 60

_HELD = """
    SELECT objid::bigint FROM pg_locks
    WHERE locktype = 'advisory' AND classid = 0 AND granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""

_expected_until = 0.0


def join(queue: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock_shared(%s)", [_key(queue)])


def expect_worker(*, within_s: float = STARTS_WITHIN_S) -> None:
    """This process is starting one, which takes a moment to join."""
    global _expected_until
    _expected_until = time.monotonic() + within_s


def unserved_queues() -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(_HELD)
        held = {key for (key,) in cursor.fetchall()}
    if time.monotonic() < _expected_until:
        return []
    unserved = [queue for queue in Queue.values if _key(queue) not in held]
    # An installation that transcribes nothing needs no worker for it.
    if Queue.AUDIO in unserved and not Job.objects.under_way().filter(queue=Queue.AUDIO).exists():
        unserved.remove(Queue.AUDIO)
    return unserved


def _key(queue: str) -> int:
    return zlib.crc32(f"callqa worker {queue}".encode())
