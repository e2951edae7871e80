"""Calls stored before numbers were removed on arrival: counting them, and cleaning on request."""

from django.db import transaction
from django.db.models import Model

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.calls import rows, shared_texts
from qa.calls.models import Call, SourceEvent
from qa.gold.candidates import unlearn
from qa.ingest.removal import remove_secrets
from qa.ingest.silences import check_again
from qa.privacy import deletion
from qa.privacy.models import Inspection, UncleanCall
from qa.privacy.quotations import rewrite_quotations
from qa.scenarios.models import Promotion
from scoring import call as plain
from scoring.privacy.removal import Remover, call_without_secrets

BATCH = 200


@transaction.atomic
def inspect_batch() -> bool:
    """Note which of the next calls hold such a number, and say if any are left to look at."""
    inspection = Inspection.objects.select_for_update(skip_locked=True).first()
    if inspection is None:
        return False
    earlier = Call.objects.filter(pk__lte=inspection.next_call, expired_at=None)
    calls = list(earlier.exclude(kind=Call.Kind.SCENARIO_RUN).order_by("-pk")[:BATCH])
    conflicts = SourceEvent.objects.filter(call__in=calls, kind=SourceEvent.Kind.CONFLICT)
    copies = [
        *zip((call.pk for call in calls), rows.load_calls(calls), strict=True),
        *((event.call_id, plain.Call.model_validate(event.payload)) for event in conflicts),
    ]
    found = (UncleanCall(call_id=pk) for pk, one in copies if call_without_secrets(one) is not one)
    UncleanCall.objects.bulk_create(found, ignore_conflicts=True)
    if len(calls) < BATCH:
        inspection.delete()
        return False
    inspection.next_call = calls[-1].pk - 1
    inspection.save()
    return True


@transaction.atomic
def ask_for_cleaning(*, user: User) -> int:
    require_role(user, Role.ADMIN)
    count = UncleanCall.objects.update(is_to_be_cleaned=True)
    record_event(user=user, action="calls.cleaned", subject="all agents", calls=count)
    return count


def clean_batch() -> int:
    """Their scores, reviews and labels stay as they are."""
    wanted = UncleanCall.objects.filter(is_to_be_cleaned=True).values_list("pk", flat=True)
    found = list(wanted[:BATCH])
    for agent, pks in deletion.in_batches(found):
        with transaction.atomic():
            for call in Call.objects.filter(pk__in=deletion.lock_calls(agent, pks)):
                _clean(call)
            UncleanCall.objects.filter(pk__in=pks).delete()
    return len(found)


def _clean(row: Call) -> None:
    call = rows.load_call(row)
    remover = Remover.of(call)
    for event in row.source_events.all():
        remover.read(event.payload)
        _clean_field(event, "payload", remover)
    _save(row, remover.call(call))
    check_again(row)
    rewrite_quotations([row.pk], remover.text)
    for delivery in deletion.deliveries_of(deletion.ids_of([row.pk])):
        remove_secrets(delivery, call)
    for case in row.planted_cases.all():
        _clean_field(case, "copy", remover)
    for promotion in Promotion.objects.filter(call=row):
        _clean_field(promotion, "replacements", remover)
    _clean_examples(row.agent, call.id, remover)
    unlearn(call=row)


def _save(row: Call, call: plain.Call) -> None:
    for number, turn in call.numbered_turns():
        row.turns.filter(number=number).exclude(text=turn.text).update(text=turn.text)
    for number, tool in call.numbered_tool_calls():
        row.tool_calls.filter(number=number).update(arguments=tool.arguments, result=tool.result)
    rows.index_words({row.pk: call})
    texts = shared_texts.store_texts(row.agent_id, [call])[0]
    Call.objects.filter(pk=row.pk).update(**rows.call_fields(call), **texts)
    shared_texts.delete_unused({row.instructions_id})


def _clean_examples(agent: Agent, call_id: str, remover: Remover) -> None:
    shown = [{"call": {"id": call_id}}]
    for owner in Agent.objects.filter(pk=agent.pk, judge_examples__contains=shown):
        _clean_field(owner, "judge_examples", remover)
    for judge in agent.judge_versions.filter(examples__contains=shown):
        _clean_field(judge, "examples", remover)


def _clean_field(row: Model, name: str, remover: Remover) -> None:
    if (cleaned := remover.json(getattr(row, name))) != getattr(row, name):
        setattr(row, name, cleaned)
        row.save(update_fields=[name])
