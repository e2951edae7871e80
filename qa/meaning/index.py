"""Keeping the vectors of each agent's newest calls, and of no others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count, Min
from django.utils import timezone

from qa.agents.models import Agent
from qa.calls.models import Call, CallQuerySet, Turn
from qa.jobs.kinds import AT_ONCE, Attempt, job
from qa.jobs.models import Queue
from qa.meaning.models import CallVectors
from scoring.errors import InputError
from scoring.judges.local.model import SENTENCE_MODEL
from scoring.meaning.model import WHOLE_MODEL, encode
from scoring.pretrained_model import ModelUnavailableError

WINDOW = 5000
BATCH = 50
IMPORT_GOES_FIRST = timedelta(hours=1)


@dataclass(frozen=True)
class Reach:
    """How far a search by meaning sees."""

    indexed: int
    waiting: int
    since: datetime | None
    window: int = WINDOW


def window_of(agent_id: int) -> CallQuerySet:
    calls = Call.objects.live().filter(agent=agent_id).order_by("-occurred_at", "-pk")
    return Call.objects.filter(pk__in=calls.values("pk")[:WINDOW], expired_at=None)


def reach_of(agent_ids: Sequence[int]) -> Reach:
    counts = {"calls": Count("pk"), "indexed": Count("vectors"), "since": Min("occurred_at")}
    each = [window_of(pk).aggregate(**counts) for pk in agent_ids]
    return Reach(
        indexed=sum(one["indexed"] for one in each),
        waiting=sum(one["calls"] - one["indexed"] for one in each),
        since=min((one["since"] for one in each if one["since"]), default=None),
    )


@job("Index calls by meaning", Queue.BULK, every=timedelta(minutes=5))
def index_meanings(attempt: Attempt) -> timedelta | None:
    if not SENTENCE_MODEL.is_fetched or _is_scoring_an_import():
        return None
    try:
        taken = [index_batch(pk) for pk in Agent.objects.values_list("pk", flat=True)]
    except ModelUnavailableError as error:
        raise InputError(str(error)) from error
    return AT_ONCE if BATCH in taken else None


def _is_scoring_an_import() -> bool:
    """Calls that are held up, as by a spending limit, do not hold this up for long."""
    now = timezone.now()
    due = Call.objects.filter(scoring_is_bulk=True, scoring_due_at__gt=now - IMPORT_GOES_FIRST)
    return due.exists()


def index_batch(agent_id: int) -> int:
    """Index the newest calls that lack vectors, and say how many were taken."""
    window = window_of(agent_id)
    waiting = window.filter(vectors=None).order_by("-occurred_at", "-pk")
    if not (taken := dict(waiting.values_list("pk", "transcript_fingerprint")[:BATCH])):
        return 0
    WHOLE_MODEL.fetch()
    CallVectors.objects.filter(agent=agent_id).exclude(call__in=window).delete()
    rows = _vectors_of(agent_id, list(taken))
    with transaction.atomic():
        # A call that is being erased or corrected is either seen changed, or deletes this after.
        locked = Call.objects.filter(pk__in=taken).select_for_update(no_key=True, skip_locked=True)
        now = dict(locked.values_list("pk", "transcript_fingerprint"))
        unchanged = (row for row in rows if now.get(row.pk) == taken[row.pk])
        CallVectors.objects.bulk_create(unchanged, ignore_conflicts=True)
    return len(taken)


def _vectors_of(agent_id: int, pks: Sequence[int]) -> list[CallVectors]:
    from scoring.meaning.passages import pack, passages, unpack
    from scoring.meaning.topics import Topics, request_among

    turns = defaultdict(list)
    spoken = Turn.objects.filter(call__in=pks).values_list("call", "speaker", "number", "text")
    for pk, speaker, number, text in spoken:
        turns[pk, speaker].append((number, text))
    placed = CallVectors.objects.filter(agent=agent_id).values_list("topic", "request")
    topics = Topics((key, unpack(bytes(request))[0]) for key, request in placed if key)
    rows = []
    for pk in pks:
        caller, agent = passages(turns[pk, "caller"]), passages(turns[pk, "agent"])
        vectors = encode([passage.text for passage in caller + agent])
        row = CallVectors(
            call_id=pk,
            agent_id=agent_id,
            of_caller=pack(caller, vectors[: len(caller)]),
            of_agent=pack(agent, vectors[len(caller) :]),
        )
        if (at := request_among(caller)) is not None:
            row.request = pack([caller[at]], vectors[[at]])
            row.request_turn, row.request_place, _ = caller[at]
            row.topic, row.typicality = topics.place(vectors[at], new=pk)
        rows.append(row)
    return rows
