"""Deleting calls with all that was kept of them, for good."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from django.db.models import Q, QuerySet

from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.calls import shared_texts
from qa.calls.models import Alias, Call, SourceEvent
from qa.ingest.files import delete_on_commit
from qa.ingest.models import Delivery, Recording, Upload

CALLS_A_LOCK = 25
UNIMPORTED = "It was deleted for privacy before it was imported."

CallId = tuple[int, str]
"""An agent's key, and an id or alias by which a source names one of its calls."""


def in_batches(pks: Collection[int]) -> Iterator[tuple[Agent, list[int]]]:
    """A few calls of one agent at a time: so few that intake does not notice the agent's lock."""
    for agent in Agent.objects.only("pk"):
        own = list(agent.calls.filter(pk__in=pks).order_by("pk").values_list("pk", flat=True))
        for start in range(0, len(own), CALLS_A_LOCK):
            yield agent, own[start : start + CALLS_A_LOCK]


def lock_calls(agent: Agent, pks: Collection[int]) -> list[int]:
    """Those that still exist. None is rebuilt or scored until the transaction ends."""
    lock_agent(agent)
    locked = Call.objects.filter(pk__in=pks).order_by("pk").select_for_update()
    return list(locked.values_list("pk", flat=True))


def ids_of(pks: Collection[int]) -> set[CallId]:
    return {
        *Call.objects.filter(pk__in=pks).values_list("agent", "external_id"),
        *Alias.objects.filter(call__in=pks).values_list("agent", "name"),
    }


def deliveries_of(ids: Collection[CallId]) -> QuerySet[Delivery]:
    # Leaving out the empty ones is how PostgreSQL knows that the partial index serves.
    return Delivery.objects.filter(_naming(ids, "call_ids__overlap")).exclude(call_ids=[])


def recordings_of(ids: Collection[CallId]) -> QuerySet[Recording]:
    return Recording.objects.filter(_naming(ids, "external_id__in"))


def waiting_evidence_of(ids: Collection[CallId]) -> QuerySet[SourceEvent]:
    return SourceEvent.objects.filter(_naming(ids, "call_ids__overlap"), call=None)


def delete_calls(pks: Collection[int]) -> None:
    """Through the ORM, so that other apps hear of it and delete their copies of the words."""
    texts = shared_texts.texts_used_by(pks)
    Call.objects.filter(pk__in=pks).delete()
    shared_texts.delete_unused(texts)


def rename_uploads_of(pks: Collection[int], name: str) -> None:
    """A recording's file is often named for its caller."""
    files = Call.objects.filter(pk__in=pks).values_list("details__metadata__file", flat=True)
    done = Upload.objects.filter(has_recordings=True, status=Upload.Status.DONE)
    done.filter(name__in=[str(file) for file in files if file]).update(name=name)


def delete_failed_files(uploads: QuerySet[Upload]) -> None:
    """A file that could not be imported, or that nobody said to import, could hold anyone."""
    uploads.filter(status=Upload.Status.HELD).update(
        status=Upload.Status.FAILED, summary=UNIMPORTED
    )
    for upload in uploads.filter(status=Upload.Status.FAILED).exclude(file=""):
        delete_on_commit(upload.file)
        uploads.filter(pk=upload.pk).update(file="")


def _naming(ids: Collection[CallId], lookup: str) -> Q:
    names = defaultdict(list)
    for agent_id, name in ids:
        names[agent_id].append(name)
    found = Q(pk__in=[])
    for agent_id, some in names.items():
        found |= Q(agent=agent_id, **{lookup: some})
    return found
