"""Erasing one caller everywhere, in steps so short that calls keep arriving meanwhile.

The calls go last, so an erasure that was interrupted finds the rest when it is asked for again.
"""

from urllib.parse import unquote_plus

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role_if_user
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.alerts.models import Message
from qa.calls.erased_calls import refuse_caller, refuse_ids
from qa.calls.models import SourceEvent
from qa.calls.storing import find_call
from qa.fixes.models import Fix
from qa.ingest.models import Delivery, Upload
from qa.privacy import deletion, waiting_uploads
from qa.privacy.quotations import ERASED, forget_what_was_made_from
from qa.privacy.traces import Traces, agents_countries, checked, find_traces, traces_of
from qa.reviews.models import Comment
from qa.worklists.models import SavedView


def erase_caller(*, caller: str, user: User | None) -> dict[str, int]:
    """Return what was deleted. With nothing to delete, their earlier calls are still kept out."""
    require_role_if_user(user, Role.ADMIN)
    refuse_caller(checked(caller), agents_countries().values())
    _wait_for_intake()
    traces = find_traces(caller)
    counts = traces.counts()
    erase(traces)
    deleted = {name: count for name, count in counts.items() if count}
    record_event(user=user, action="caller.erased", subject="one caller", **deleted)
    return counts


def erase(traces: Traces) -> None:
    refuse_ids(traces.ids)
    waiting = waiting_uploads.take_out(traces.mention, traces.ids)
    _wait_for_intake()
    if stored := {call.pk for pk, name in waiting if (call := find_call(Agent(pk=pk), [name]))}:
        # The worker may have got to one of them since the search.
        erase(traces_of(traces.caller, stored, ()))
    _clear_typed_text(traces)
    deletion.recordings_of(traces.ids).delete()
    Delivery.objects.filter(pk__in=traces.deliveries).defer("body").delete()
    deletion.deliveries_of(traces.ids).defer("body").delete()
    SourceEvent.objects.filter(pk__in=traces.events).delete()
    deletion.waiting_evidence_of(traces.ids).delete()
    for agent, pks in deletion.in_batches(traces.calls):
        with transaction.atomic():
            locked = deletion.lock_calls(agent, pks)
            forget_what_was_made_from(locked)
            deletion.rename_uploads_of(locked, ERASED)
            deletion.delete_calls(locked)


def _wait_for_intake() -> None:
    """Whatever was being stored before the refusal is there to be found once this returns."""
    for agent in Agent.objects.only("pk"):
        with transaction.atomic():
            lock_agent(agent)


def _clear_typed_text(traces: Traces) -> None:
    """An upload that is under way skips the caller's calls, and then deletes its own file."""

    def cleared(text: str) -> str:
        return ERASED if traces.mention.is_in(text) else text

    deletion.delete_failed_files(Upload.objects.all())
    for upload in Upload.objects.iterator():
        name, problems = cleared(upload.name), list(map(cleared, upload.problems))
        if (name, problems) != (upload.name, upload.problems):
            Upload.objects.filter(pk=upload.pk).update(name=name, problems=problems)
    for pk, hypothesis in Fix.objects.values_list("pk", "hypothesis"):
        if traces.mention.is_in(hypothesis):
            Fix.objects.filter(pk=pk).update(hypothesis=ERASED)
    for pk, text in Comment.objects.values_list("pk", "text").iterator():
        if traces.mention.is_in(text):
            Comment.objects.filter(pk=pk).update(text=ERASED)
    for view in SavedView.objects.all():
        if traces.mention.is_in(f"{view.name}\n{unquote_plus(view.query)}"):
            Message.objects.filter(subject__startswith=f"{view}: ").delete()
            # Kept, since a rule or an alert may rest on it, but it now matches nothing.
            view.name, view.query = ERASED, "until=1970-01-01"
            view.save()
