"""The worker's part in a backfill: one page of ElevenLabs' list, and the calls that we lack."""

import json
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from qa.agents.elevenlabs import elevenlabs_client
from qa.calls.erased import Named, are_erased
from qa.calls.storage import store_calls
from qa.ingest.delivery_reader import interpret
from qa.ingest.erased import without_erased
from qa.ingest.models import Backfill, BackfillSchedule, Delivery, Sender
from qa.ingest.providers.elevenlabs import TRANSCRIPT
from scoring.call import Call, Name
from scoring.errors import InputError
from scoring.formats.elevenlabs import UNFINISHED
from scoring.formats.payload import Moment, Payload
from scoring.vendors.client import VendorError, path
from scoring.vendors.elevenlabs import ElevenLabs

PAGE_SIZE = 100
LEASE = timedelta(minutes=5)
RETRY_WAITS = tuple(timedelta(minutes=minutes) for minutes in (1, 2, 5, 15, 30, 60))
SKIP_AFTER_FAILURES = 3
"""Then a conversation that ElevenLabs keeps failing on no longer holds up the rest."""

EVERY, OVERLAP = timedelta(minutes=15), timedelta(minutes=10)
LONGEST_CALL = timedelta(days=1)
"""A conversation that is still not over after this long never will be."""


class Listed(Payload):
    conversation_id: Name
    status: str = "done"
    start_time_unix_secs: Moment | None = None


class Page(Payload):
    conversations: list[Listed]
    has_more: bool = False
    next_cursor: str = ""


def due_backfills() -> QuerySet[Backfill]:
    return Backfill.objects.filter(status=Backfill.Status.RUNNING, due_at__lte=timezone.now())


def fetch_page(pk: int) -> bool:
    """Say if the next page is due. Harmless twice: putting the due time off is the claim."""
    if not due_backfills().filter(pk=pk).update(due_at=timezone.now() + LEASE):
        return False
    backfill = Backfill.objects.select_related("agent").get(pk=pk)
    try:
        with elevenlabs_client(backfill.agent) as client:
            page = _list(client, backfill)
            known, unreadable = _fetch_missing(client, backfill, page)
    except InputError as error:
        _put_off(backfill, error)
        return False
    except KeyboardInterrupt:
        _running(backfill).update(due_at=timezone.now())
        raise
    return _turn_page(backfill, page, known, unreadable)


def start_scheduled_backfills() -> None:
    now = timezone.now()
    for schedule in BackfillSchedule.objects.select_related("agent"):
        scheduled = schedule.agent.backfills.filter(is_scheduled=True)
        if scheduled.filter(until__gt=now - EVERY).exists():
            continue
        # Only the passes that found something are worth listing afterwards.
        scheduled.filter(added=0, unreadable=0).exclude(status=Backfill.Status.RUNNING).delete()
        backfill = Backfill(
            agent=schedule.agent,
            is_scheduled=True,
            elevenlabs_agent_id=schedule.agent.elevenlabs_agent_id,
            since=schedule.covered_until - OVERLAP,
        )
        # It conflicts with one that is running, and then waits for the next sweep.
        Backfill.objects.bulk_create([backfill], ignore_conflicts=True)


def _running(backfill: Backfill) -> QuerySet[Backfill]:
    return Backfill.objects.filter(pk=backfill.pk, status=Backfill.Status.RUNNING)


def _list(client: ElevenLabs, backfill: Backfill) -> Page:
    query = {
        "agent_id": backfill.elevenlabs_agent_id,
        "call_start_after_unix": int(backfill.since.timestamp()),
        "call_start_before_unix": int(backfill.until.timestamp()),
        "page_size": PAGE_SIZE,
        "cursor": backfill.cursor or None,
    }
    page = client.fetch(Page, "GET", path("conversations"), params=query)
    if page.has_more and page.next_cursor in ("", backfill.cursor):
        raise InputError("ElevenLabs said that there are more calls, but gave no next page.")
    return page


def _fetch_missing(client: ElevenLabs, backfill: Backfill, page: Page) -> tuple[int, int]:
    """Each call is stored as it comes, so a page that is begun again costs no second request."""
    ids = [listed.conversation_id for listed in page.conversations]
    here = backfill.agent.calls.filter(external_id__in=ids)
    whole = here.exclude(details__contains={"transcript_withheld": True})
    arrivals: dict[str, datetime] = dict(whole.values_list("external_id", "arrived_at"))
    unreadable = 0
    erased = are_erased(backfill.agent, [Named([name]) for name in ids])
    for listed, is_erased in zip(page.conversations, erased, strict=True):
        if is_erased or listed.conversation_id in arrivals or listed.status in UNFINISHED:
            continue
        if not _running(backfill).update(due_at=timezone.now() + LEASE):
            break
        unreadable += not _fetch(client, backfill, listed.conversation_id)
    return sum(arrived < backfill.until for arrived in arrivals.values()), unreadable


def _fetch(client: ElevenLabs, backfill: Backfill, conversation_id: str) -> bool:
    try:
        conversation = client.request("GET", path("conversations", conversation_id))
    except VendorError as error:
        is_stuck = (error.status or 0) >= 500 and backfill.failures >= SKIP_AFTER_FAILURES
        if is_stuck or not (error.retryable or error.status in (401, 403)):
            return False
        raise
    # Read as its webhook would be, so that one we cannot read is kept and can be replayed.
    body = json.dumps({"type": TRANSCRIPT, "data": conversation}).encode()
    delivery = Delivery.of(backfill.agent, Sender.ELEVENLABS, body)
    call = interpret(delivery)
    if not without_erased(backfill.agent, [(delivery, call)]):
        return True
    try:
        if not isinstance(call, Call):
            raise InputError(delivery.cause)
        with transaction.atomic():
            arrivals = store_calls(agent=backfill.agent, calls=[call], bulk=True)
            added = sum(arrival.result in ("created", "updated") for arrival in arrivals)
            Backfill.objects.filter(pk=backfill.pk).update(added=F("added") + added)
    except InputError as error:
        delivery.settle(Delivery.Status.UNREADABLE, str(error))
        delivery.keep()
        return False
    return True


@transaction.atomic
def _turn_page(backfill: Backfill, page: Page, known: int, unreadable: int) -> bool:
    starts = [one.start_time_unix_secs for one in page.conversations if one.status in UNFINISHED]
    unfinished_since = min(filter(None, [*starts, backfill.unfinished_since]), default=None)
    is_ours = _running(backfill).update(
        status=Backfill.Status.RUNNING if page.has_more else Backfill.Status.DONE,
        due_at=timezone.now() if page.has_more else None,
        cursor=page.next_cursor,
        failures=0,
        cause="",
        known=backfill.known + known,
        unreadable=backfill.unreadable + unreadable,
        unfinished_since=unfinished_since,
    )
    if is_ours and backfill.is_scheduled and not page.has_more:
        # The next pass begins early enough to meet the calls that were not over.
        covered = max(unfinished_since or backfill.until, backfill.until - LONGEST_CALL)
        BackfillSchedule.objects.filter(agent=backfill.agent).update(covered_until=covered)
    return bool(is_ours) and page.has_more


def _put_off(backfill: Backfill, error: InputError) -> None:
    row = _running(backfill)
    if isinstance(error, VendorError) and error.retryable and backfill.failures < len(RETRY_WAITS):
        wait = max(RETRY_WAITS[backfill.failures], timedelta(seconds=error.retry_after_s or 0))
        row.update(due_at=timezone.now() + wait, failures=F("failures") + 1, cause=str(error))
    else:
        row.update(status=Backfill.Status.FAILED, due_at=None, cause=str(error))
