"""What the rows of many tables share."""

from django.db import models
from django.utils import timezone
from django.utils.text import capfirst


class Row(models.Model):
    """Named by its table and key, unless it is shown to people under a name of its own."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{capfirst(self._meta.verbose_name)} {self.pk}"


class Dated(Row):
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


def lock(row: models.Model) -> None:
    """Read the row afresh, and hold it until the transaction ends."""
    row.refresh_from_db(from_queryset=type(row)._default_manager.select_for_update(no_key=True))
