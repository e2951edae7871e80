"""Raw deliveries are a safety net, not an archive: the calls built from them are the record."""

from datetime import timedelta

from django.utils import timezone

from qa.ingest.models import Delivery, Refusal

KEPT_DAYS = 30
BATCH = 1000


def prune() -> bool:
    """Delete a batch, and say if there is more. What was never read stays until someone acts."""
    cutoff = timezone.now() - timedelta(days=KEPT_DAYS)
    Refusal.objects.filter(last_at__lt=cutoff).delete()
    settled = (Delivery.Status.READ, Delivery.Status.IGNORED)
    old = Delivery.objects.filter(received_at__lt=cutoff, status__in=settled).values("pk")[:BATCH]
    return Delivery.objects.filter(pk__in=old).only("file").delete()[0] == BATCH
