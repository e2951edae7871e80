"""The worker's part in a webhook: turning stored deliveries into calls, evidence and audio."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from io import BytesIO

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Min, Q
from django.utils import timezone
from psycopg.types.json import Jsonb
from pydantic import ValidationError

from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.calls.storing import store_calls, store_evidence
from qa.ingest.erased_deliveries import without_erased
from qa.ingest.files import delete_on_commit
from qa.ingest.models import Delivery, Recording
from qa.ingest.providers import READERS
from qa.ingest.providers.base import Audio, Content, texts_at
from qa.ingest.recording_files import store_recording
from qa.ingest.removal import remove_secrets
from qa.jobs.kinds import AT_ONCE, Attempt, job
from qa.jobs.leases import Lease
from qa.jobs.models import Queue
from qa.jobs.runner import CUT_SHORT
from scoring.call import MAX_NAME_LENGTH, Call
from scoring.errors import InputError, explain
from scoring.evidence import Evidence
from scoring.formats import NotACallError
from scoring.phones import unpunctuated
from scoring.storable import TOO_DEEP, storable

logger = logging.getLogger(__name__)

BATCH, RETRY_WAIT, SWEPT_EVERY = 100, timedelta(minutes=1), timedelta(minutes=5)
MAX_ATTEMPTS = 5
CONFLICT = "A different call is already stored under this id. Both are kept."

# One statement for the batch: `bulk_update` would spend longer building its SQL than reading took.
_SAVE = """
    UPDATE ingest_delivery AS delivery
    SET status = new.status, cause = new.cause, due_at = new.due_at, event = new.event,
        call_ids = new.call_ids, caller = new.caller
    FROM jsonb_populate_recordset(NULL::ingest_delivery, %s) AS new
    WHERE delivery.id = new.id
"""


_quiet_until = 0.0


def wake_reader() -> None:
    """A burst of webhooks shares one job, which begins after the quiet time and finds them all."""
    global _quiet_until
    if (now := time.monotonic()) >= _quiet_until:
        read_deliveries.enqueue(after=timedelta(seconds=settings.CALLQA_WAKE_INTERVAL_S))
        _quiet_until = now + settings.CALLQA_WAKE_INTERVAL_S


@job("Read webhook deliveries", Queue.LIVE, every=SWEPT_EVERY, is_parallel=True)
def read_deliveries(attempt: Attempt) -> timedelta | None:
    """A large body, or one that a worker has died holding, goes alone and so harms no other."""
    for which, size in (Q(attempts=0, file=""), BATCH), (~Q(attempts=0, file=""), 1):
        with Lease(Delivery.objects.filter(which), size) as lease:
            _read(sorted(lease.rows, key=lambda delivery: delivery.pk))
    first = Delivery.objects.aggregate(first=Min("due_at"))["first"]
    return max(first - timezone.now(), AT_ONCE) if first else None


def _read(claimed: Sequence[Delivery]) -> None:
    by_agent: dict[int, list[Delivery]] = defaultdict(list)
    for delivery in claimed:
        if delivery.attempts >= MAX_ATTEMPTS:
            delivery.settle(Delivery.Status.UNREADABLE, CUT_SHORT)
            _save([delivery])
        else:
            by_agent[delivery.agent_id].append(delivery)
    for agent in Agent.objects.filter(pk__in=by_agent):
        _read_or_set_aside(agent, by_agent[agent.pk])


def interpret(delivery: Delivery) -> Content | None:
    """What a delivery holds. Its status, cause and subject are set, but not saved."""
    reader = READERS[delivery.sender]
    try:
        data = reader.decode(delivery.content())
        delivery.event = storable(next(iter(texts_at(data, reader.event_at)), "")[:60])
        delivery.call_ids = [storable(x[:MAX_NAME_LENGTH]) for x in texts_at(data, reader.ids_at)]
        numbers = map(unpunctuated, texts_at(data, reader.caller_at))
        delivery.caller = next(filter(None, numbers), "")
        content = reader.read(data)
    except NotACallError as error:
        delivery.settle(Delivery.Status.IGNORED, str(error))
    except InputError as error:
        delivery.settle(Delivery.Status.UNREADABLE, str(error))
    except ValidationError as error:
        delivery.settle(Delivery.Status.UNREADABLE, explain(error))
    except RecursionError:
        delivery.settle(Delivery.Status.UNREADABLE, TOO_DEEP)
    else:
        delivery.settle(Delivery.Status.READ)
        return content
    return None


def _read_or_set_aside(agent: Agent, deliveries: Sequence[Delivery]) -> None:
    try:
        read = [(delivery, interpret(delivery)) for delivery in deliveries]
        with transaction.atomic():
            for delivery, content in read:
                remove_secrets(delivery, content)
        _store(agent, read)
    except (OperationalError, InterfaceError):
        raise  # The database is away. The rows fall due again.
    except Exception as error:
        if len(deliveries) > 1:
            for delivery in deliveries:
                _read_or_set_aside(agent, [delivery])
            return
        (delivery,) = deliveries
        if isinstance(error, InputError):
            delivery.settle(Delivery.Status.UNREADABLE, str(error))
        else:
            logger.exception("Could not read delivery %s", delivery.pk)
            cause = f"callqa failed on it ({type(error).__name__}). See the worker’s log."
            delivery.settle(Delivery.Status.UNREADABLE, cause)
            if delivery.attempts + 1 < MAX_ATTEMPTS:
                delivery.status = Delivery.Status.WAITING
                delivery.due_at = timezone.now() + RETRY_WAIT
        _save([delivery])


@transaction.atomic
def _store(agent: Agent, read: Sequence[tuple[Delivery, Content | None]]) -> None:
    """Evidence goes first, so that a call in the same batch is built and scored once."""
    lock_agent(agent)
    read = without_erased(agent, read)
    for delivery, content in read:
        if isinstance(content, Evidence):
            store_evidence(agent=agent, evidence=content)
        elif isinstance(content, Audio):
            _store_audio(agent, delivery, content)
    if calls := [(delivery, call) for delivery, call in read if isinstance(call, Call)]:
        arrivals = store_calls(agent=agent, calls=[call for _, call in calls])
        conflicts = {arrival.call_id for arrival in arrivals if arrival.result == "conflict"}
        for delivery, call in calls:
            delivery.cause = CONFLICT if call.id in conflicts else ""
    _save([delivery for delivery, _ in read])


def _store_audio(agent: Agent, delivery: Delivery, audio: Audio) -> None:
    store_recording(
        agent=agent,
        external_id=audio.call_id,
        source=Recording.Source.ELEVENLABS,
        content=BytesIO(audio.mp3),
    )
    # A second copy would double the space, and outlive the recording's retention period.
    delete_on_commit(delivery.file)
    Delivery.objects.filter(pk=delivery.pk).update(body=b"", file="")


def _save(deliveries: Sequence[Delivery]) -> None:
    rows = [
        {
            name: getattr(one, name)
            for name in ("id", "status", "cause", "event", "call_ids", "caller")
        }
        | {"due_at": one.due_at and one.due_at.isoformat()}
        for one in deliveries
    ]
    with connection.cursor() as cursor:
        cursor.execute(_SAVE, [Jsonb(rows)])  # type: ignore[list-item]
