"""What has been kept for as long as an admin allows, and what they have exempted."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.calls.models import Call, CallQuerySet, SourceEvent
from qa.gold.models import GoldCall, PlantedCase
from qa.ingest.models import Delivery, Recording, Refusal, Upload
from qa.ingest.models.recording import RecordingQuerySet
from qa.insights.models import ChangedCall
from qa.privacy import deletion
from qa.privacy.expiry import expire_calls
from qa.privacy.models import Retention
from qa.scenarios.models import Scenario

BATCH = 200
REFUSAL_DAYS = 30
TIME_TO_SCORE = timedelta(days=1)
"""A call that is already old when it is imported has this long to get its score."""
PROCESSED = (Delivery.Status.READ, Delivery.Status.IGNORED)
_BEFORE_ANY_CALL = datetime.min.replace(tzinfo=UTC)

_EXEMPT_CALLS = {
    "spares_audits": Q(audits_due__gt=0),
    "spares_gold": Q(kind=Call.Kind.CHALLENGE)
    | Exists(GoldCall.objects.filter(call=OuterRef("pk")))
    | Exists(PlantedCase.objects.filter(source=OuterRef("pk"))),
    "spares_sources": Q(Exists(Scenario.objects.filter(source_call=OuterRef("pk")))),
}


@transaction.atomic
def set_retention(*, retention: Retention, user: User) -> None:
    require_role(user, Role.ADMIN)
    Retention.objects.update_or_create(defaults=retention.choices | {"is_decided": True})
    periods = {name: days or "for ever" for name, days in retention.periods.items()}
    record_event(
        user=user, action="retention.set", subject="all agents", **retention.choices | periods
    )


def expired_audio(retention: Retention) -> QuerySet[Recording]:
    old = _old_audio(retention)
    if not retention.spares_audits:
        return old
    to_audit = Recording.objects.of_calls(Call.objects.filter(audits_due__gt=0))
    return old.exclude(Exists(to_audit.filter(pk=OuterRef("pk"))))


def expired_deliveries(retention: Retention) -> QuerySet[Delivery]:
    """One that could not be read is the only copy of its call, so it lasts as a transcript does."""
    cutoff = _cutoff(retention.delivery_days)
    if retention.is_decided:
        cutoff = max(cutoff, _cutoff(retention.transcript_days))
    old = Delivery.objects.filter(received_at__lt=cutoff, status__in=PROCESSED)
    return old if retention.spares_unreadable else old | _old_unreadable(retention)


def expired_calls(retention: Retention) -> CallQuerySet:
    calls = _old_calls(retention)
    for name, is_exempt in _EXEMPT_CALLS.items():
        if getattr(retention, name):
            calls = calls.exclude(is_exempt)
    return calls


def spared(retention: Retention) -> Iterator[tuple[str, QuerySet[Any]]]:
    """Each exemption that is in force, with what it keeps past its period."""
    if retention.transcript_days:
        for name, is_exempt in _EXEMPT_CALLS.items():
            if getattr(retention, name):
                yield name, _old_calls(retention).filter(is_exempt)
        if retention.spares_unreadable:
            yield "spares_unreadable", _old_unreadable(retention)
    if retention.audio_days and retention.spares_audits:
        yield "spares_audits", _old_audio(retention).of_calls(Call.objects.filter(audits_due__gt=0))


def delete_expired() -> int:
    """Deal with one batch of each sort, and return how many things that was."""
    retention = Retention.current()
    cutoff = _cutoff(retention.transcript_days)
    old_audio = Q(has_recordings=True, created_at__lt=_cutoff(retention.audio_days))
    deletion.delete_failed_files(Upload.objects.filter(Q(created_at__lt=cutoff) | old_audio))
    # What was wrong with a file may quote it, or name a recording after its caller.
    Upload.objects.filter(created_at__lt=cutoff).exclude(problems=[]).update(problems=[])
    Refusal.objects.filter(last_at__lt=_cutoff(REFUSAL_DAYS)).delete()
    if retention.is_decided:
        _delete_upgrade_backups(cutoff)
    never_joined = SourceEvent.objects.filter(call=None, received_at__lt=cutoff)
    batches = (expired_audio(retention), expired_deliveries(retention), never_joined)
    return sum(map(_delete_batch, batches)) + _expire_batch(expired_calls(retention))


def _delete_upgrade_backups(cutoff: datetime) -> None:
    """Every call in one of these has by now expired. An admin's own backups are theirs to keep."""
    for path in settings.CALLQA_DATA_DIR.glob("backups/before-upgrade-*.zip"):
        if datetime.fromtimestamp(path.stat().st_mtime, UTC) < cutoff:
            path.unlink(missing_ok=True)


def _old_audio(retention: Retention) -> RecordingQuerySet:
    return Recording.objects.filter(created_at__lt=_cutoff(retention.audio_days))


def _old_unreadable(retention: Retention) -> QuerySet[Delivery]:
    cutoff = _cutoff(retention.transcript_days)
    return Delivery.objects.filter(received_at__lt=cutoff, status=Delivery.Status.UNREADABLE)


def _old_calls(retention: Retention) -> CallQuerySet:
    real = Call.objects.filter(expired_at=None).exclude(kind=Call.Kind.SCENARIO_RUN)
    return real.filter(occurred_at__lt=_cutoff(retention.transcript_days))


def _delete_batch(rows: QuerySet[Any]) -> int:
    return rows.filter(pk__in=list(rows.values_list("pk", flat=True)[:BATCH])).delete()[0]


def _expire_batch(expired: CallQuerySet) -> int:
    # Findings are grouped by their words, so a call that is not in the totals yet waits for them.
    ready = expired.exclude(Exists(ChangedCall.objects.filter(call_id=OuterRef("pk")))).exclude(
        scoring_due_at__isnull=False, arrived_at__gt=timezone.now() - TIME_TO_SCORE
    )
    found = list(ready.order_by("occurred_at").values_list("pk", flat=True)[:BATCH])
    for agent, pks in deletion.in_batches(found):
        expire_calls(agent, pks)
    return len(found)


def _cutoff(days: int | None) -> datetime:
    return timezone.now() - timedelta(days=days) if days else _BEFORE_ANY_CALL
