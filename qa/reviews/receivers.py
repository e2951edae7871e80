from collections.abc import Collection
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from qa.accounts.models import User
from qa.calls.signals import decided_calls_scored
from qa.reviews.audits import release_second_audits
from qa.reviews.call_columns import restate


@receiver(decided_calls_scored)
def _restate_rescored_calls(pks: Collection[int], **kwargs: Any) -> None:
    restate(pks)


@receiver(post_save, sender=User)
def _release_audits_of_a_leaver(instance: User, created: bool, **kwargs: Any) -> None:
    if not created and (instance.agent_ids or not instance.can_review):
        release_second_audits()
