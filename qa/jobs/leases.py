"""Holding rows of a work list, and putting off those that fail."""

import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import timedelta
from typing import Generic, Self, TypeVar

from django.db import Error, connection, transaction
from django.db.models import F, Model, QuerySet
from django.utils import timezone

LEASE = timedelta(seconds=30)
BEATS_IN_A_LEASE = 6
MOST_ATTEMPTS = 3
"""Work that was cut short this often may be what stops the worker."""

M = TypeVar("M", bound=Model)


class Lease(Generic[M]):
    """Takes the rows that are due first, by putting off their due time and counting an attempt.

    Inside `with`, a heartbeat keeps putting it off, so they fall due again only if this process
    dies. Any other change of a row's due time ends the hold on it. `rows` are as they were found.
    """

    def __init__(
        self,
        rows: QuerySet[M],
        limit: int = 1,
        *,
        due: str = "due_at",
        attempts: str | None = "attempts",
    ) -> None:
        now = timezone.now()
        self._due, self._is_over, self.is_lost = due, threading.Event(), False
        # The last is the next beat's, so that a query built just before a beat holds after it.
        self._ends = [now + LEASE, now + LEASE + LEASE / BEATS_IN_A_LEASE]
        first = rows.filter(**{f"{due}__lte": now}).order_by(due)
        with transaction.atomic(savepoint=False):
            self.rows = list(first.select_for_update(skip_locked=True, no_key=True)[:limit])
            self._taken = rows.model._default_manager.filter(pk__in=[row.pk for row in self.rows])
            counted = {attempts: F(attempts) + 1} if attempts else {}
            self._taken.update(**{due: self._ends[0]}, **counted)

    def __enter__(self) -> Self:
        if self.rows:
            threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._is_over.set()

    def held(self) -> QuerySet[M]:
        """Those still ours: the due times that we set serve as the lease's token."""
        return self._taken.filter(**{f"{self._due}__in": self._ends})

    def _beat(self) -> None:
        while not self._is_over.wait(LEASE.total_seconds() / BEATS_IN_A_LEASE):
            # If the database is away, the next beat may still be in time.
            with suppress(Error), closing(connection), transaction.atomic():
                free = self.held().select_for_update(skip_locked=True, no_key=True)
                self._taken.filter(pk__in=free).update(**{self._due: self._ends[-1]})
                self.is_lost = not self.held().exists()
            self._ends.append(timezone.now() + LEASE + LEASE / BEATS_IN_A_LEASE)


def back_off(error: Exception, failures: int, waits: Sequence[timedelta]) -> timedelta | None:
    """The wait after one more failure, or None to give up. A vendor may ask for a longer one."""
    if failures >= len(waits):
        return None
    return max(waits[failures], timedelta(seconds=getattr(error, "retry_after_s", None) or 0))


def minutes(*counts: float) -> tuple[timedelta, ...]:
    return tuple(timedelta(minutes=count) for count in counts)
