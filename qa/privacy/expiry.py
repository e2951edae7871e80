"""Taking from a call its words, audio and identifiers. Its scores, labels and counts stay."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from qa.agents.models import Agent
from qa.calls import shared_texts
from qa.calls.erased_calls import refuse_ids
from qa.calls.models import Alias, Call, SearchText, SourceEvent, ToolCall, Turn
from qa.gold.candidates import forget_example
from qa.gold.models import GoldCall, GoldLabel, PlantedCase, Revision
from qa.ingest.corrections import is_transcribed
from qa.ingest.models import Correction
from qa.insights.models import CountedCall
from qa.privacy import deletion
from qa.privacy.mentions import Mention
from qa.privacy.models import UncleanCall
from qa.privacy.quotations import forget_what_was_made_from, rewrite_quotations
from qa.reviews.models import Assignment, Audit, Comment
from qa.scenarios.models import Promotion

EXPIRED = "[expired]"
_IMPERSONAL = ("language", "direction", "telephony", "tool_calls_partial", "one_channel")


@transaction.atomic
def expire_calls(agent: Agent, pks: Collection[int]) -> None:
    planted = Call.objects.filter(planted__source__in=pks).values_list("pk", flat=True)
    pks = deletion.lock_calls(agent, [*pks, *planted])
    ids = deletion.ids_of(pks)
    refuse_ids(ids, has_expired=True)
    deletion.recordings_of(ids).delete()
    deletion.deliveries_of(ids).defer("body").delete()
    deletion.waiting_evidence_of(ids).delete()
    deletion.rename_uploads_of(pks, EXPIRED)
    _forget_copies(pks)
    _end_work(pks)
    Revision.advance(agent.pk)
    _remove_words(pks)


def _forget_copies(pks: Collection[int]) -> None:
    forget_what_was_made_from(pks)
    Promotion.objects.filter(call__in=pks).delete()
    for call in Call.objects.filter(pk__in=pks, gold__split__in=GoldCall.TEACHING):
        forget_example(call=call)
    cases = PlantedCase.objects.filter(source__in=pks)
    cases.filter(call=None).delete()
    for pk, name in cases.values_list("pk", "call__external_id"):
        cases.filter(pk=pk).update(copy={"id": name, "turns": []})
    Comment.objects.filter(call__in=pks).delete()
    rewrite_quotations(pks, lambda text: "")
    # Not blanked: an empty one means that the label was replaced rather than retracted.
    GoldLabel.objects.filter(call__in=pks).exclude(retraction="").update(retraction=EXPIRED)


def _end_work(pks: Collection[int]) -> None:
    """Nobody can now score, audit or ring back."""
    calls = Call.objects.filter(pk__in=pks)
    is_audited = Exists(Audit.objects.filter(call=OuterRef("pk")))
    calls.filter(audits_due__gt=0).update(audits_due=0, drawn_for_audit=is_audited)
    calls.filter(status=Call.Status.PENDING).update(status=Call.Status.NOT_SCORABLE)
    calls.update(expired_at=timezone.now(), scoring_due_at=None, revision=F("revision") + 1)
    Assignment.objects.open().filter(call__in=pks).delete()
    CountedCall.objects.filter(pk__in=pks).update(needs_follow_up=False)


def _remove_words(pks: Collection[int]) -> None:
    """Turns and tool calls keep their rows, which findings cite and timings are counted from."""
    Turn.objects.filter(call__in=pks).update(text=EXPIRED)
    ToolCall.objects.filter(call__in=pks).update(
        arguments=None, result=None, key="", external_id=""
    )
    for model in (SearchText, SourceEvent, Alias, UncleanCall, Correction):
        model.objects.filter(call__in=pks).delete()
    texts = shared_texts.texts_used_by(pks)
    for call in Call.objects.filter(pk__in=pks).only("external_id", "caller", "details"):
        kept = {key: call.details[key] for key in _IMPERSONAL if key in call.details}
        # A call that came from a file is often named for its caller.
        names_them = is_transcribed(call) or Mention(call.caller, [None]).is_in(call.external_id)
        Call.objects.filter(pk=call.pk).update(
            external_id=f"expired-{call.pk}" if names_them else call.external_id,
            caller="",
            details=kept | {"transcript_withheld": True},
            transcript_fingerprint="",
            instructions=None,
            tools=None,
        )
    shared_texts.delete_unused(texts)
