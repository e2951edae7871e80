"""The worker's part in a backfill: one page of ElevenLabs' list, and the calls that we lack."""

import json
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from qa.agents.elevenlabs import elevenlabs_client
from qa.calls.erased_calls import Named, are_erased
from qa.calls.storing import store_calls
from qa.ingest.erased_deliveries import without_erased
from qa.ingest.models import Backfill, BackfillSchedule, Delivery, Sender
from qa.ingest.providers.elevenlabs import TRANSCRIPT
from qa.ingest.reading import interpret
from qa.jobs.kinds import AT_ONCE, Attempt, job
from qa.jobs.leases import minutes
from qa.jobs.models import Queue
from scoring.call import Call, Name
from scoring.errors import InputError
from scoring.formats.elevenlabs import UNFINISHED
from scoring.formats.payload import Moment, Payload
from scoring.vendors.client import VendorError, path
from scoring.vendors.elevenlabs import ElevenLabs

PAGE_SIZE = 100
RETRY_WAITS = minutes(1, 2, 5, 15, 30, 60)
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


def reopen_backfill(pk: int) -> None:
    failed = Backfill.objects.filter(pk=pk, status=Backfill.Status.FAILED)
    failed.update(status=Backfill.Status.RUNNING, cause="")


def fail_backfill(problem: str, pk: int) -> None:
    _running(pk).update(status=Backfill.Status.FAILED, cause=problem)


@job(
    "Fetch past calls",
    Queue.BULK,
    waits=RETRY_WAITS,
    on_stop=fail_backfill,
    on_retry=reopen_backfill,
)
def fetch_page(attempt: Attempt, pk: int) -> timedelta | None:
    if not (backfill := _running(pk).select_related("agent").first()):
        return None
    with elevenlabs_client(backfill.agent) as client:
        page = _list(client, backfill)
        known, unreadable = _fetch_missing(attempt, client, backfill, page)
    return AT_ONCE if _turn_page(backfill, page, known, unreadable) else None


@job("Start scheduled backfills", Queue.BULK, every=timedelta(minutes=5))
def start_scheduled_backfills(attempt: Attempt) -> None:
    now = timezone.now()
    for schedule in BackfillSchedule.objects.select_related("agent"):
        scheduled = schedule.agent.backfills.filter(is_scheduled=True)
        if scheduled.filter(until__gt=now - EVERY + timedelta(minutes=1)).exists():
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
        with suppress(IntegrityError), transaction.atomic():
            backfill.save()
            fetch_page.enqueue(backfill.pk)


def _running(pk: int) -> QuerySet[Backfill]:
    return Backfill.objects.filter(pk=pk, status=Backfill.Status.RUNNING)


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


def _fetch_missing(
    attempt: Attempt, client: ElevenLabs, backfill: Backfill, page: Page
) -> tuple[int, int]:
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
        attempt.report()
        unreadable += not _fetch(attempt, client, backfill, listed.conversation_id)
    return sum(arrived < backfill.until for arrived in arrivals.values()), unreadable


def _fetch(attempt: Attempt, client: ElevenLabs, backfill: Backfill, conversation_id: str) -> bool:
    try:
        conversation = client.request("GET", path("conversations", conversation_id))
    except VendorError as error:
        is_stuck = (error.status or 0) >= 500 and attempt.failures >= SKIP_AFTER_FAILURES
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
    is_ours = _running(backfill.pk).update(
        status=Backfill.Status.RUNNING if page.has_more else Backfill.Status.DONE,
        cursor=page.next_cursor,
        known=backfill.known + known,
        unreadable=backfill.unreadable + unreadable,
        unfinished_since=unfinished_since,
    )
    if is_ours and backfill.is_scheduled and not page.has_more:
        # The next pass begins early enough to meet the calls that were not over.
        covered = max(unfinished_since or backfill.until, backfill.until - LONGEST_CALL)
        BackfillSchedule.objects.filter(agent=backfill.agent).update(covered_until=covered)
    return bool(is_ours) and page.has_more
