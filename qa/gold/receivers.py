from typing import Any

from django.db.models import Exists
from django.db.models.signals import post_delete, post_save, pre_delete
from django.dispatch import receiver

from qa.agents.models import Limit, RubricVersion
from qa.calls.models import Call
from qa.calls.signals import calls_scored, secrets_removed, words_withdrawn
from qa.gold import labels
from qa.gold.candidates import forget_example, unlearn
from qa.gold.models import GoldCall, PlantedCase, Revision, Rewording
from qa.gold.review_labels import follow_reviews
from qa.reviews.models import Audit
from qa.reviews.signals import audit_submitted, review_changed


@receiver(audit_submitted)
def _label_audited_call(audit: Audit, **kwargs: Any) -> None:
    labels.label_audit(audit=audit)


@receiver(review_changed)
def _relabel_reviewed_call(call: Call, **kwargs: Any) -> None:
    follow_reviews(call)


@receiver(calls_scored)
def _revise_for_verdicts(agent_id: int, pks: list[int], **kwargs: Any) -> None:
    Revision.advance(agent_id, when=Exists(GoldCall.objects.filter(call__in=pks)))


@receiver(post_save, sender=Limit)
@receiver(post_save, sender=Rewording)
@receiver(post_save, sender=RubricVersion)
@receiver(post_delete, sender=GoldCall)
def _revise(instance: Limit | Rewording | RubricVersion | GoldCall, **kwargs: Any) -> None:
    Revision.advance(instance.agent_id)


# Erasing a call must also reach the copies of its words that no foreign key leads to.


@receiver(pre_delete, sender=GoldCall)
def _forget_example(instance: GoldCall, **kwargs: Any) -> None:
    if instance.split in GoldCall.TEACHING:
        forget_example(call=instance.call)


@receiver(secrets_removed)
def _unlearn_earlier_words(call: Call, **kwargs: Any) -> None:
    unlearn(call=call)


@receiver(words_withdrawn)
def _forget_misheard_secret(call: Call, **kwargs: Any) -> None:
    forget_example(call=call)
    call.planted_cases.all().delete()


@receiver(post_delete, sender=PlantedCase)
def _delete_planted_call(instance: PlantedCase, **kwargs: Any) -> None:
    if instance.call_id:
        Call.objects.filter(pk=instance.call_id, kind=Call.Kind.CHALLENGE).delete()
