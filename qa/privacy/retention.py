"""Deleting what has been kept for as long as an admin allows."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.calls.models import Call, CallQuerySet, SourceEvent
from qa.gold.models import GoldCall, PlantedCase
from qa.ingest.models import Delivery, Recording, Refusal, Upload
from qa.insights.models import ChangedCall, CountedCall
from qa.privacy import deleting
from qa.privacy.models import Retention
from qa.scenarios.models import Scenario

BATCH = 200
REFUSAL_DAYS = 30
PROCESSED = (Delivery.Status.READ, Delivery.Status.IGNORED)
_BEFORE_ANY_CALL = datetime.min.replace(tzinfo=UTC)


@transaction.atomic
def set_retention(*, retention: Retention, user: User) -> None:
    require_role(user, Role.ADMIN)
    Retention.objects.update_or_create(defaults=retention.periods)
    periods = {name: days or "for ever" for name, days in retention.periods.items()}
    record_event(user=user, action="retention.set", subject="all agents", **periods)


def expired_audio(retention: Retention) -> QuerySet[Recording]:
    to_audit = Recording.objects.of_calls(Call.objects.filter(audits_due__gt=0))
    old = Recording.objects.filter(created_at__lt=_cutoff(retention.audio_days))
    return old.exclude(Exists(to_audit.filter(pk=OuterRef("pk"))))


def expired_deliveries(retention: Retention) -> QuerySet[Delivery]:
    cutoff = _cutoff(retention.delivery_days)
    return Delivery.objects.filter(received_at__lt=cutoff, status__in=PROCESSED)


def expired_calls(retention: Retention) -> CallQuerySet:
    """Not those with work still to be done on them, nor those that other evidence rests on."""
    old = Call.objects.live().filter(occurred_at__lt=_cutoff(retention.transcript_days))
    return (
        old.filter(audits_due=0, scoring_due_at=None)
        .exclude(Exists(GoldCall.objects.filter(call=OuterRef("pk"))))
        .exclude(Exists(PlantedCase.objects.filter(source=OuterRef("pk"))))
        .exclude(Exists(Scenario.objects.filter(source_call=OuterRef("pk"))))
    )


def delete_expired() -> int:
    """Delete one batch of each sort, and return how many things that was."""
    retention = Retention.current()
    cutoff = _cutoff(retention.transcript_days)
    deleting.delete_failed_files(Upload.objects.filter(created_at__lt=cutoff))
    Refusal.objects.filter(last_at__lt=_cutoff(REFUSAL_DAYS)).delete()
    never_joined = SourceEvent.objects.filter(call=None, received_at__lt=cutoff)
    batches = (expired_audio(retention), expired_deliveries(retention), never_joined)
    return sum(map(_delete_batch, batches)) + _delete_calls(expired_calls(retention))


def _delete_batch(rows: QuerySet[Any]) -> int:
    return rows.filter(pk__in=list(rows.values_list("pk", flat=True)[:BATCH])).delete()[0]


@transaction.atomic
def _delete_calls(expired: CallQuerySet) -> int:
    # A call whose latest change is not in the totals yet waits for the next sweep.
    ready = expired.exclude(Exists(ChangedCall.objects.filter(call_id=OuterRef("pk"))))
    found = list(ready.order_by("occurred_at").values_list("pk", flat=True)[:BATCH])
    if not found:
        return 0
    deleting.lock_all_agents()
    pks = list(ready.filter(pk__in=found).select_for_update().values_list("pk", flat=True))
    ids = deleting.ids_of(pks)
    # With no record of what these calls added, nothing is taken off the days' totals.
    CountedCall.objects.filter(pk__in=pks).delete()
    deleting.deliveries_of(ids).filter(status__in=PROCESSED).delete()
    deleting.delete_calls(pks, ids)
    return len(pks)


def _cutoff(days: int | None) -> datetime:
    return timezone.now() - timedelta(days=days) if days else _BEFORE_ANY_CALL
