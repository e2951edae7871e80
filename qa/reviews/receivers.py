from collections.abc import Collection
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from qa.accounts.models import User
from qa.calls.signals import decided_calls_scored
from qa.reviews.assignments import hand_back_calls_of
from qa.reviews.audits import release_second_audits
from qa.reviews.call_columns import restate
from qa.reviews.comments import announce_mentions
from qa.reviews.models import Audit
from qa.reviews.signals import audit_submitted


@receiver(decided_calls_scored)
def _restate_rescored_calls(pks: Collection[int], **kwargs: Any) -> None:
    restate(pks)


@receiver(post_save, sender=User)
def _release_work_of_a_leaver(
    instance: User, created: bool, update_fields: Any, **kwargs: Any
) -> None:
    if update_fields == {"last_login"}:
        return
    if not created and (instance.agent_ids or not instance.can_review):
        hand_back_calls_of(instance)
        release_second_audits()


@receiver(audit_submitted)
def _announce_what_waited(audit: Audit, **kwargs: Any) -> None:
    announce_mentions(audit.call)
