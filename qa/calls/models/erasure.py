from django.db import models
from django.utils import timezone

from qa.rows import Row


class Erased(Row):
    """A caller or a call's id that was deleted on purpose, and must not be stored again."""

    digest = models.CharField(primary_key=True, max_length=32, help_text="See ErasureKey.")
    erased_at = models.DateTimeField(default=timezone.now)
    has_expired = models.BooleanField(
        db_default=False, help_text="Only the call's words are gone, and its scores may stay."
    )

    class Meta:
        verbose_name_plural = "erased"


class ErasureKey(Row):
    """Keys the digests of `Erased`. A backup holds it only encrypted: it would test a guess.

    A restore can add another installation's key. Any one may then have made a digest.
    """

    key = models.CharField(primary_key=True, max_length=64, help_text="In hexadecimal.")

    class Meta:
        ordering = ["key"]
