from django.db import models
from django.utils import timezone


class Erased(models.Model):
    """A caller or a call's id that was deleted on purpose, and must not be stored again."""

    digest = models.CharField(
        primary_key=True, max_length=32, help_text="Keyed with the server's secret key."
    )
    erased_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "erased"

    def __str__(self) -> str:
        return self.digest
