from typing import Any

from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver

from qa.calls.models import Call
from qa.gold import labels
from qa.gold.candidates import forget_example
from qa.gold.models import GoldCall, PlantedCase
from qa.reviews.models import Audit, Review
from qa.reviews.signals import audit_submitted, review_undone


@receiver(audit_submitted)
def _label_audited_call(audit: Audit, **kwargs: Any) -> None:
    labels.label_audit(audit=audit)


@receiver(review_undone)
def _retract_promoted_review(review: Review, **kwargs: Any) -> None:
    labels.retract_review(review=review)


# Erasing a call must also reach the copies of its words that no foreign key leads to.


@receiver(pre_delete, sender=GoldCall)
def _forget_example(instance: GoldCall, **kwargs: Any) -> None:
    if instance.split == GoldCall.Split.EXAMPLES:
        forget_example(call=instance.call)


@receiver(post_delete, sender=PlantedCase)
def _delete_planted_call(instance: PlantedCase, **kwargs: Any) -> None:
    if instance.call_id:
        Call.objects.filter(pk=instance.call_id, kind=Call.Kind.CHALLENGE).delete()
