"""Wakes a worker's threads when jobs fall due. The rows say what to do; a message names a queue.

So a message that is lost, late or repeated costs nothing, on any broker.
"""

from collections.abc import Mapping
from datetime import timedelta

from celery import shared_task
from celery.worker import state
from django.db import InterfaceError, close_old_connections, connection
from django.db.models import Count, Min, Q
from django.utils import timezone

from qa.jobs.models import Job
from qa.jobs.runner import run_next

CHANNEL = "jobs"
"""A trigger notifies it of every job that begins to wait."""
LONGEST_SLEEP_S, BACKLOG_SLEEP_S = 20.0, 1.0


@shared_task
def work(queue: str) -> None:
    close_old_connections()
    while state.should_stop is None and run_next(Job.objects.filter(queue=queue)):
        pass


def listen() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"LISTEN {CHANNEL}")


def dispatch(threads_by_queue: Mapping[str, int]) -> None:
    """Send a message for each idle thread that has work, then sleep until there may be more."""
    if connection.connection is None:
        raise InterfaceError("Not listening")
    now, sleep_s = timezone.now(), LONGEST_SLEEP_S
    busy = [request.args for request in tuple(state.reserved_requests)]
    soon = Job.objects.unblocked().filter(due_at__lte=now + timedelta(seconds=sleep_s))
    queues = soon.filter(queue__in=threads_by_queue).values_list("queue")
    counted = queues.annotate(due=Count("pk", filter=Q(due_at__lte=now)), first=Min("due_at"))
    for queue, due, first in counted:
        for _ in range(min(due, threads_by_queue[queue] - busy.count([queue]))):
            work.apply_async((queue,), queue=queue)
        sleep_s = min(sleep_s, BACKLOG_SLEEP_S if due else (first - now).total_seconds())
    with connection.wrap_database_errors:
        list(connection.connection.notifies(timeout=sleep_s, stop_after=1))
