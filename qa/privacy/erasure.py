"""Erasing one caller everywhere."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.calls.erased import refuse_caller
from qa.calls.models import Call, SourceEvent
from qa.ingest.models import Delivery, Upload
from qa.insights.models import Draft, Occurrence, Pattern
from qa.insights.models.fixes import TARGET
from qa.privacy import deleting
from qa.privacy.traces import Traces, find_traces
from qa.releases.forgetting import forget_earlier_texts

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
    for scenario in traces.scenarios():
        forget_earlier_texts(scenario=scenario)
    _blank_drafts(traces)
    _blank_intents(traces)
    deleting.delete_calls(traces.calls, traces.ids)
    _clear_uploads(traces)
    deleted = {name: count for name, count in counts.items() if count}
    record_event(user=user, action="caller.erased", subject="one caller", **deleted)
    return counts


def _blank_drafts(traces: Traces) -> None:
    """What Claude wrote about a failure's findings may quote any of them."""
    failures = Occurrence.objects.filter(call__in=traces.calls)
    alike = {f"pattern__{name}": OuterRef(f"fix__pattern__{name}") for name in TARGET}
    drafts = Draft.objects.filter(Exists(failures.filter(**alike)) | Q(fix__calls__in=traces.calls))
    for field in ("rationale", "problem"):
        drafts.exclude(**{field: ""}).update(**{field: ERASED})


def _blank_intents(traces: Traces) -> None:
    """A pattern outlives its calls, and an intent that only these had may be about the caller."""
    theirs = Call.objects.filter(pk__in=traces.calls).exclude(intent="")
    others = Call.objects.exclude(pk__in=traces.calls).exclude(intent="")
    for call in theirs.distinct("agent_id", "intent"):
        alike = {"agent": call.agent, "intent": call.intent}
        is_known = call.intent in call.agent.current_rubric().rubric.intents
        if not is_known and not others.filter(**alike).exists():
            Pattern.objects.filter(**alike).update(intent=ERASED)


def _clear_uploads(traces: Traces) -> None:
    """An upload that is under way skips the caller's calls, and then deletes its own file."""
    deleting.delete_failed_files(Upload.objects.all())
    for upload in Upload.objects.iterator():
        name = ERASED if traces.mention.search(upload.name) else upload.name
        problems = [ERASED if traces.mention.search(line) else line for line in upload.problems]
        if (name, problems) != (upload.name, upload.problems):
            Upload.objects.filter(pk=upload.pk).update(name=name, problems=problems)
