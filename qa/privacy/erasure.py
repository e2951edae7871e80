"""Erasing one caller everywhere."""

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.calls.erased import refuse_caller
from qa.calls.models import SourceEvent
from qa.ingest.models import Delivery, Upload
from qa.privacy import deleting
from qa.privacy.traces import Traces, find_traces

ERASED = "[erased]"


@transaction.atomic
def erase_caller(*, caller: str, user: User | None) -> dict[str, int]:
    """Return what was deleted. With nothing to delete, their earlier calls are still kept out."""
    if user is not None:
        require_role(user, Role.ADMIN)
    deleting.lock_all_agents()
    traces = find_traces(caller)
    counts = traces.counts()
    refuse_caller(traces.caller)
    Delivery.objects.filter(pk__in=traces.deliveries).delete()
    SourceEvent.objects.filter(pk__in=traces.events).delete()
    _keep_only_approved_text(traces)
    deleting.delete_calls(traces.calls, traces.ids)
    _clear_uploads(traces)
    deleted = {name: count for name, count in counts.items() if count}
    record_event(user=user, action="caller.erased", subject="one caller", **deleted)
    return counts


def _keep_only_approved_text(traces: Traces) -> None:
    """Nobody has cleared any other text of the caller's details, nor the runs that played it."""
    traces.scenarios().filter(awaits_approval=True).delete()
    for scenario in traces.scenarios():
        scenario.versions.filter(approved_at=None).exclude(number=scenario.version).delete()
        scenario.runs.exclude(fingerprint__in=scenario.versions.values("fingerprint")).delete()


def _clear_uploads(traces: Traces) -> None:
    """An upload that is under way skips the caller's calls, and then deletes its own file."""
    deleting.delete_failed_files(Upload.objects.all())
    for upload in Upload.objects.iterator():
        name = ERASED if traces.mention.search(upload.name) else upload.name
        problems = [ERASED if traces.mention.search(line) else line for line in upload.problems]
        if (name, problems) != (upload.name, upload.problems):
            Upload.objects.filter(pk=upload.pk).update(name=name, problems=problems)
