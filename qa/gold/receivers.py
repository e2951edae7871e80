from typing import Any

from django.dispatch import receiver

from qa.gold import labels
from qa.reviews.models import Audit, Review
from qa.reviews.signals import audit_submitted, review_undone


@receiver(audit_submitted)
def _label_audited_call(audit: Audit, **kwargs: Any) -> None:
    labels.label_audit(audit=audit)


@receiver(review_undone)
def _retract_promoted_review(review: Review, **kwargs: Any) -> None:
    labels.retract_review(review=review)
